//! `checkpoint.bin`: eight bytes of magic, a version, the state in bincode, and a CRC-32 of all that.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Mark;
use crate::run::Finalist;
use crate::run::Times;

const MAGIC: &[u8; 8] = b"er check";
/// bincode names no fields, so any change to what is saved needs a new version and a migration.
const VERSION: u32 = 1;
/// Above what the largest generation needs. It stops a false length from claiming all memory.
const MOST_BYTES: usize = usize::MAX >> (usize::BITS / 2 - 2);

/// A run between two units of work.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    /// The text of its `scenario.toml`.
    pub scenario: String,
    /// How much of `progress.csv` had been written.
    pub log: Mark,
    pub times: Times,
    pub generation: u64,
    /// The leaders of some earlier generations.
    pub gallery: Vec<Finalist>,
    /// What its [`Method`](crate::run::Method) saved.
    #[serde(with = "serde_bytes")]
    pub method: Vec<u8>,
}

/// Why bytes are not a [`Checkpoint`].
pub(crate) enum Flaw {
    Damaged,
    /// It is whole, but of this other version.
    Version(u32),
}

impl Checkpoint {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &encode(self)].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Flaw> {
        let checked = bytes
            .split_last_chunk()
            .filter(|&(rest, &sum)| crc32fast::hash(rest) == u32::from_le_bytes(sum));
        let framed = checked.and_then(|(rest, _)| rest.strip_prefix(MAGIC)?.split_first_chunk());
        let (&version, state) = framed.ok_or(Flaw::Damaged)?;
        match u32::from_le_bytes(version) {
            VERSION => decode(state).ok_or(Flaw::Damaged),
            other => Err(Flaw::Version(other)),
        }
    }
}

impl std::fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Damaged => formatter.write_str("it is cut short or damaged"),
            Self::Version(other) => {
                write!(formatter, "this er reads checkpoints of version {VERSION}, not {other}")
            }
        }
    }
}

pub(crate) fn encode(state: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(state, bincode::config::standard()).expect("state is plain data")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let config = bincode::config::standard().with_limit::<MOST_BYTES>();
    let (state, length) = bincode::serde::decode_from_slice(bytes, config).ok()?;
    (length == bytes.len()).then_some(state)
}
