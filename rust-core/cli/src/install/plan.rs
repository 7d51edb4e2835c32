//! Changes to files, shown first and then made so that no file is ever half-written.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use crate::terminal;

/// The changes, in an order that leaves the daemons able to start after any of them.
pub struct Plan {
    changes: Vec<Change>,
    /// Files that an interrupted run may have left.
    drafts: Vec<PathBuf>,
}

struct Change {
    file: PathBuf,
    /// None removes the file.
    contents: Option<Vec<u8>>,
    details: Vec<String>,
}

impl Plan {
    /// An empty plan, given every file that any run may change.
    pub fn over(files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { changes: Vec::new(), drafts: files.into_iter().map(|it| draft_of(&it)).collect() }
    }

    /// Adds a change, unless the file is already so.
    pub fn put(&mut self, file: PathBuf, contents: Option<Vec<u8>>, details: Vec<String>) {
        let is_so = match &contents {
            Some(contents) => fs::read(&file).is_ok_and(|it| it == *contents),
            None => file.symlink_metadata().is_err(),
        };
        if !is_so {
            self.changes.push(Change { file, contents, details });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn describe(&self) -> String {
        let lines = self.changes.iter().flat_map(|Change { file, contents, details }| {
            let verb = match contents {
                Some(_) if file.exists() => "change",
                Some(_) => "create",
                None => "remove",
            };
            let details = details.iter().map(|detail| format!("         {detail}"));
            [format!("{verb} {}", file.display())].into_iter().chain(details)
        });
        lines.map(|line| terminal::plain(&line) + "\n").collect()
    }

    /// Writes every new file beside its place, and only then renames them into place.
    pub fn carry_out(&self) -> Result<(), String> {
        self.discard_drafts();
        let outcome = self
            .for_each("Nothing was changed", Change::write_draft)
            .and_then(|()| self.for_each("Run the command again to finish", Change::commit));
        self.discard_drafts();
        outcome
    }

    fn for_each(&self, otherwise: &str, step: fn(&Change) -> io::Result<()>) -> Result<(), String> {
        self.changes.iter().try_for_each(|change| {
            step(change).map_err(|error| format!("{}: {error}. {otherwise}", change.file.display()))
        })
    }

    fn discard_drafts(&self) {
        self.drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
    }
}

impl Change {
    /// For a removal the draft is empty, and shows that the folder can be written to.
    fn write_draft(&self) -> io::Result<()> {
        let mut draft = File::create_new(draft_of(&self.file))?;
        let Some(contents) = &self.contents else {
            return Ok(());
        };
        match fs::metadata(&self.file) {
            Ok(old) => {
                fchown(&draft, Some(old.uid()), Some(old.gid()))?;
                draft.set_permissions(old.permissions())?;
            }
            // The daemons may run as another user, whatever this one's umask.
            Err(_) => draft.set_permissions(Permissions::from_mode(0o644))?,
        }
        draft.write_all(contents)?;
        draft.sync_all()
    }

    fn commit(&self) -> io::Result<()> {
        match self.contents {
            Some(_) => fs::rename(draft_of(&self.file), &self.file)?,
            None => fs::remove_file(&self.file)?,
        }
        // The order must hold through a power cut too.
        self.file.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
    }
}

/// A name that neither a class path's `*` nor Hadoop picks up.
fn draft_of(file: &Path) -> PathBuf {
    file.with_file_name(format!(".{}.draft", file.file_name().unwrap_or_default().display()))
}
