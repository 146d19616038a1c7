//! Output files, which appear whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::Input;

/// A file that is written under another name, and takes the place of the old one only when it is complete.
pub struct Output(PathBuf);

impl Output {
    /// Finds out whether the file can be written before any work is spent on it.
    pub fn new(path: &Path, input: &Input) -> Result<Self> {
        // A link is written through, as it would be by any other program.
        let output = Self(path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        for (file, role) in [(Some(&input.file), "input"), (input.snapshot.level.as_ref(), "level's")] {
            if file.is_some_and(|file| file.canonicalize().is_ok_and(|file| file == output.0)) {
                crate::wrong_usage(format_args!("the output is the {role} file; choose another name"));
            }
        }
        // The file that tests for access is deleted at once, so that an interrupted run leaves nothing behind.
        output.temporary_file().with_context(|| output.failure())?;
        Ok(output)
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let write = || -> io::Result<()> {
            let mut temporary_file = self.temporary_file()?;
            temporary_file.write_all(bytes)?;
            temporary_file.as_file().sync_all()?;
            Ok(temporary_file.persist(&self.0).map(drop)?)
        };
        write().with_context(|| self.failure())
    }

    fn temporary_file(&self) -> io::Result<NamedTempFile> {
        let existing = self.0.metadata().ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let mut builder = tempfile::Builder::new();
        // A temporary file is readable only by its owner, but the output should have ordinary permissions.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let folder = self.0.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let temporary_file = builder.prefix(".drystone-").tempfile_in(folder)?;
        existing.map_or(Ok(()), |existing| temporary_file.as_file().set_permissions(existing.permissions()))?;
        Ok(temporary_file)
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.0.display())
    }
}

/// Which of the known extensions a path has. Any other is wrong usage.
pub fn extension<'a>(path: &Path, known: &[&'a str]) -> &'a str {
    let found = known.iter().find(|known| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(known)));
    found.unwrap_or_else(|| crate::wrong_usage(format_args!("the output's name must end in .{}", known.join(" or ."))))
}
