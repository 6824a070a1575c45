//! Whether two scenario files mean the same.

use std::path::Path;

use toml::Value;

use crate::Error;

/// Fails, naming the first key that differs, unless the work in `folder` that began under the `old`
/// TOML can go on under the `new`. Comments, order and the title do not count.
pub(crate) fn require_same(old: &str, new: &str, folder: &Path) -> Result<(), Error> {
    let parse = |text: &str| {
        let mut tables = text.parse::<toml::Table>().ok()?;
        tables.remove("title");
        Some(Value::Table(tables))
    };
    match (old != new).then(|| differing(parse(old).as_ref(), parse(new).as_ref())).flatten() {
        Some(key) => Err(Error::Changed { path: folder.to_owned(), key: key.join(".") }),
        None => Ok(()),
    }
}

fn differing(old: Option<&Value>, new: Option<&Value>) -> Option<Vec<String>> {
    let inside = |step: String, old, new| Some([vec![step], differing(old, new)?].concat());
    let number =
        |value: Option<&Value>| value?.as_float().or(value?.as_integer().map(|whole| whole as f64));
    match (old, new) {
        (Some(Value::Table(old)), Some(Value::Table(new))) => old
            .keys()
            .chain(new.keys())
            .find_map(|key| inside(key.clone(), old.get(key), new.get(key))),
        (Some(Value::Array(old)), Some(Value::Array(new))) => (0..old.len().max(new.len()))
            .find_map(|at| inside(at.to_string(), old.get(at), new.get(at))),
        (Some(Value::Integer(_)), Some(Value::Float(_)))
        | (Some(Value::Float(_)), Some(Value::Integer(_))) => {
            (number(old) != number(new)).then(Vec::new)
        }
        _ => (old != new).then(Vec::new),
    }
}
