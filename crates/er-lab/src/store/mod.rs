//! What runs keep on disk. A process may be killed at any moment, and leave nothing half written.

mod checkpoint;
pub(crate) mod files;
mod folder;
mod log;
mod recovery;

pub(crate) use self::checkpoint::{Checkpoint, decode, encode};
pub use self::folder::RunFolder;
pub(crate) use self::log::{Log, Mark, header, row};
