//! The certificates that vouch for a ResourceManager: the system's, and those in Hadoop's own
//! trust store.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustls::CertificateError;
use ureq::tls::{self, Certificate, PemItem, RootCerts};

use crate::site::{Reader, Site};

const STORE: &str = "ssl.client.truststore";
const PASSWORD_VARIABLE: &str = "FRUGAL_STORE_PASSWORD";

#[derive(Default)]
pub struct Trust {
    certificates: Vec<Certificate<'static>>,
    /// Why Hadoop's store is not among them. It matters only if the system's do not suffice.
    store_failure: Option<String>,
}

impl Trust {
    pub fn gather(conf_dir: Option<&Path>) -> Self {
        let system = rustls_native_certs::load_native_certs().certs;
        let mut trust = Self::default();
        trust.certificates.extend(system.iter().map(|it| Certificate::from_der(it).to_owned()));
        match conf_dir.map_or(Ok(Vec::new()), hadoops) {
            Ok(certificates) => trust.certificates.extend(certificates),
            Err(why) => trust.store_failure = Some(why.to_string()),
        }
        trust
    }

    pub fn roots(&self) -> RootCerts {
        RootCerts::new_with_certs(&self.certificates)
    }

    /// Continues a sentence about the ResourceManager.
    pub fn explain(&self, fault: &CertificateError) -> String {
        let advice = match (fault, &self.store_failure) {
            (CertificateError::NotValidForNameContext { .. }, _) => {
                "It must have the host as a subject alternative name".into()
            }
            (_, Some(why)) => format!("Hadoop's trust store was not read: {why}"),
            _ => format!(
                "Its issuer must be in the system's store, in SSL_CERT_FILE, or in the \
                 {STORE}.location of HADOOP_CONF_DIR's ssl-client.xml"
            ),
        };
        format!("has a certificate that is not trusted ({fault}). {advice}")
    }
}

/// The store is in one of Java's formats, so the `keytool` of Hadoop's Java reads it.
fn hadoops(conf_dir: &Path) -> Result<Vec<Certificate<'static>>, Box<dyn Error>> {
    let name = Site::read(conf_dir, Reader::Node)?.get("hadoop.ssl.client.conf");
    let client = Site::of(conf_dir, &[name.as_deref().unwrap_or("ssl-client.xml")])?;
    let get = |part| client.get(&format!("{STORE}.{part}"));
    let Some(location) = get("location") else {
        return Ok(Vec::new());
    };
    let java = env::var_os("JAVA_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    let mut keytool = Command::new(java.map_or("keytool".into(), |it| it.join("bin/keytool")));
    keytool.args(["-J-XX:TieredStopAtLevel=1", "-list", "-rfc", "-keystore", &location]);
    keytool.args(["-storetype", get("type").as_deref().unwrap_or("jks")]);
    if let Some(password) = client.untrimmed(&format!("{STORE}.password")) {
        keytool.args(["-storepass:env", PASSWORD_VARIABLE]).env(PASSWORD_VARIABLE, password);
    }
    let output = keytool.output().map_err(|error| format!("cannot run keytool ({error})"))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stdout);
        return Err(format!("{location}: {}", said.lines().next().unwrap_or_default()).into());
    }
    let certificates = tls::parse_pem(&output.stdout).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    Ok(certificates.collect())
}
