//! Where a Hadoop installation keeps its jars, libraries and configuration.

use std::path::{Path, PathBuf};
use std::{env, fs};

pub const JAR: &str = "frugal-yarn.jar";
pub const LIBRARY: &str = "libfrugal.so";
pub const TESTED: [&str; 3] = ["3.3.6", "3.4.2", "3.5.0"];

/// Each layout's name, and from `HADOOP_HOME` the folders of Hadoop Common's jar, YARN's libraries
/// and the configuration.
const LAYOUTS: [[&str; 4]; 2] = [
    ["Apache", "share/hadoop/common", "share/hadoop/yarn/lib", "etc/hadoop"],
    ["Bigtop", "", "../hadoop-yarn/lib", "../../../etc/hadoop/conf"],
];

pub struct Layout {
    pub name: &'static str,
    pub home: PathBuf,
    pub version: Option<String>,
    /// It need not exist.
    pub conf: PathBuf,
    /// The folders on the daemons' class path that the jar may be in. YARN's own is first.
    pub jar_folders: [PathBuf; 2],
}

impl Layout {
    pub fn of(home: &Path) -> Result<Self, String> {
        let found = LAYOUTS.iter().find_map(|&[name, common, yarn, conf]| {
            let real = |folder| home.join(folder).canonicalize().ok().filter(|it| it.is_dir());
            let (home, common, yarn) = (real("")?, real(common)?, real(yarn)?);
            let version = version(&common);
            // Every one of Bigtop's folders is beside hadoop-yarn.
            (common != home || version.is_some()).then(|| Self {
                name,
                version,
                conf: real(conf).unwrap_or(home.join("etc/hadoop")),
                home,
                jar_folders: [yarn, common.join("lib")],
            })
        });
        found.ok_or_else(|| {
            format!(
                "{} is not a Hadoop installation. Name the folder that holds share/hadoop/yarn/lib \
                 or, with Bigtop's packages, /usr/lib/hadoop",
                home.display()
            )
        })
    }

    /// The installation whose own configuration this is.
    pub fn around(conf: &Path) -> Option<Self> {
        let conf = conf.canonicalize().ok()?;
        let homes = conf.ancestors().flat_map(|it| [it.to_owned(), it.join("usr/lib/hadoop")]);
        homes.filter_map(|home| Self::of(&home).ok()).find(|it| it.conf == conf)
    }

    /// The copies of Frugal's jar that are there.
    pub fn jars(&self) -> Vec<PathBuf> {
        let jars = self.jar_folders.iter().map(|folder| folder.join(JAR));
        jars.filter(|it| it.symlink_metadata().is_ok()).collect()
    }

    pub fn native_folder(&self) -> PathBuf {
        self.home.join("lib/native")
    }

    /// A sentence, if the release is known and is not one that Frugal is tested on.
    pub fn caution(&self) -> Option<String> {
        let version = self.version.as_deref().filter(|it| !TESTED.contains(it))?;
        Some(format!("This is Hadoop {version}, and Frugal is tested on {}", TESTED.join(", ")))
    }
}

/// Whether a configuration folder came from another machine, as far as can be told: it is of no
/// installation here, and is not the one that Hadoop's commands would use.
pub fn is_copy(conf: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().ok();
    let of_home = env::var_os("HADOOP_HOME").map(|home| Path::new(&home).join("etc/hadoop"));
    let mut own = env::var_os("HADOOP_CONF_DIR").map(PathBuf::from).into_iter().chain(of_home);
    Layout::around(conf).is_none() && !own.any(|it| real(&it) == real(conf))
}

fn version(common: &Path) -> Option<String> {
    let names =
        fs::read_dir(common).ok()?.flatten().filter_map(|it| it.file_name().into_string().ok());
    let versions = names.filter_map(|name| {
        Some(name.strip_prefix("hadoop-common-")?.strip_suffix(".jar")?.to_owned())
    });
    versions.filter(|it| it.starts_with(|c: char| c.is_ascii_digit())).min_by_key(String::len)
}
