//! Writing a file whole or not at all, and keeping other processes out of a folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::Error;

const DRAFT: &str = "part";
pub(crate) const LOCK: &str = ".lock";

/// A file that is safely on the disk, but not yet under its name.
///
/// A draft's own name is fixed, since its writer holds a lock. So a killed process leaves no litter
/// that the next one does not reuse.
pub(crate) struct Draft {
    draft: PathBuf,
    path: PathBuf,
}

impl Draft {
    pub fn new(path: &Path, contents: &[u8]) -> Result<Self, Error> {
        let draft = path.with_added_extension(DRAFT);
        let written = File::create(&draft)
            .and_then(|mut file| file.write_all(contents).and_then(|()| file.sync_data()));
        if let Err(cause) = written {
            // It is of no use, and the disk may be full.
            let _ = fs::remove_file(&draft);
            return Err(unwritable(path)(cause));
        }
        Ok(Self { draft, path: path.to_owned() })
    }

    pub fn commit(self) -> Result<(), Error> {
        fs::rename(&self.draft, &self.path).map_err(unwritable(&self.path))
    }
}

/// Replaces the file at `path`. If that fails, or the process dies, the old one is still there.
pub fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    Draft::new(path, contents.as_ref())?.commit()
}

pub(crate) fn to_json(contents: &impl Serialize) -> String {
    serde_json::to_string_pretty(contents).expect("results are plain data") + "\n"
}

pub(crate) fn to_csv(rows: &[impl Serialize]) -> Vec<u8> {
    let mut table = csv::Writer::from_writer(Vec::new());
    rows.iter().for_each(|row| table.serialize(row).expect("results are plain data"));
    table.into_inner().expect("memory cannot fill up")
}

pub(crate) fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Unwritable { path: path.to_owned(), cause }
}

/// Makes the folder at `path` if there is none, and returns the names in it, less locks and drafts.
pub(crate) fn make_folder(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let list = || {
        if path.is_file() {
            return Err(io::Error::other("it is a file"));
        }
        fs::create_dir_all(path)?;
        fs::read_dir(path)?.map(|entry| Ok(PathBuf::from(entry?.file_name()))).collect()
    };
    let mut names: Vec<_> =
        list().map_err(|cause| Error::CannotMake { path: path.to_owned(), cause })?;
    names.retain(|name| {
        !name.to_string_lossy().starts_with(LOCK) && name.extension() != Some(DRAFT.as_ref())
    });
    Ok(names)
}

/// The right to write, until it is dropped or the process ends in any way.
#[derive(Debug)]
pub(crate) struct Lock(File);

impl Lock {
    /// Takes the lock called `name` in `folder`, or fails if another process has it.
    pub fn take(folder: &Path, name: &str) -> Result<Self, Error> {
        let lock = Self::open(folder, name)?;
        match lock.0.try_lock() {
            Ok(()) => Ok(lock),
            Err(TryLockError::WouldBlock) => Err(Error::Busy(folder.to_owned())),
            Err(TryLockError::Error(cause)) => Err(unwritable(&folder.join(name))(cause)),
        }
    }

    /// The same, but waits its turn.
    pub fn wait_for(folder: &Path, name: &str) -> Result<Self, Error> {
        let lock = Self::open(folder, name)?;
        lock.0.lock().map_err(unwritable(&folder.join(name)))?;
        Ok(lock)
    }

    fn open(folder: &Path, name: &str) -> Result<Self, Error> {
        let file = File::options().create(true).append(true).read(true).open(folder.join(name));
        file.map(Self).map_err(|cause| Error::CannotMake { path: folder.join(name), cause })
    }
}
