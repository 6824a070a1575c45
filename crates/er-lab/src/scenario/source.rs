//! A scenario's text, and where in it each key is.

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use er_lanes::setting::BadSetting;
use toml::de::{DeTable, DeValue};

use super::overrides::split;
use crate::{Error, Origin};

const MOST_BYTES: u64 = 64 << 20;

/// Reads a file that a user may have edited: UTF-8, or UTF-16 with a byte order mark.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    read_text_within(path, MOST_BYTES)
}

/// The same, if it has at `most` this many bytes.
pub(crate) fn read_text_within(path: &Path, most: u64) -> Result<String, Error> {
    let refuse = |cause: String| Error::Unreadable { path: path.to_owned(), cause };
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes));
    if read.map_err(|error| refuse(error.to_string()))? as u64 > most {
        return Err(refuse(format!("it is larger than the limit of {} MB", most >> 20)));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(refuse("it is not UTF-8 text; save it as UTF-8".to_owned())),
    }
}

#[derive(Debug)]
pub(crate) struct Source {
    /// What the scenario is called.
    pub name: String,
    /// What the file is called.
    pub path: String,
    pub text: String,
}

impl Source {
    /// The `built_in` such `thing` of this name, or else the file at this path.
    pub fn find(wanted: &Path, thing: &str, built_in: &[(&str, &str)]) -> Result<Self, Error> {
        let shown = wanted.display().to_string();
        if let Some(&(_, text)) = built_in.iter().find(|(name, _)| *name == shown) {
            return Ok(Self { path: format!("{shown}.toml"), name: shown, text: text.to_owned() });
        }
        if !wanted.exists() && wanted.extension().is_none() && wanted.components().count() <= 1 {
            let file = wanted.with_extension("toml");
            let names = built_in
                .iter()
                .map(|(name, _)| *name)
                .chain(file.to_str().filter(|_| file.exists()));
            return Err(Error::NoSuchName(BadSetting::unknown("", thing, &shown, names)));
        }
        let name = wanted.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, path: shown, text: read_text(wanted)? })
    }

    /// Where paths in the text start from.
    pub fn folder(&self) -> &Path {
        Path::new(&self.path).parent().unwrap_or(Path::new(""))
    }

    pub fn origin(&self, span: Range<usize>) -> Origin {
        Origin::File { name: self.path.clone(), text: self.text.clone(), span }
    }

    /// The span of as much of `key` as the text has, and whether that is all of it.
    pub fn locate(&self, key: &[String]) -> (Range<usize>, bool) {
        let Ok(root) = DeTable::parse(&self.text) else { return (0..0, false) };
        let (mut value, mut rest, mut span) = (&DeValue::Table(root.into_inner()), key, 0..0);
        while let Some(step) = rest.first() {
            let found = match value {
                DeValue::Table(table) => table.iter().find_map(|(name, inner)| {
                    let below = rest.strip_prefix(&split(name.get_ref())[..])?;
                    let is_leaf =
                        !inner.get_ref().is_table() && inner.span().start > name.span().start;
                    let end = if is_leaf { inner.span().end } else { name.span().end };
                    Some((inner.get_ref(), below, name.span().start..end))
                }),
                DeValue::Array(list) => {
                    let element = step.parse().ok().and_then(|index: usize| list.get(index));
                    element.map(|inner| (inner.get_ref(), &rest[1..], inner.span()))
                }
                _ => None,
            };
            let Some(found) = found else { break };
            (value, rest, span) = found;
        }
        (span, rest.is_empty())
    }
}
