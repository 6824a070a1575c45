//! New scenario files, for a user to edit.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use er_lanes::setting::BadSetting;

use crate::{Error, Map};

/// What a new scenario file starts as.
#[derive(Clone, Copy, Debug)]
pub enum Starter<'a> {
    /// A small experiment, with its choices explained.
    Blank,
    /// A copy of this built-in scenario.
    From(&'a str),
    /// Finding the goal in this map.
    Map(&'a Path),
}

impl Starter<'_> {
    /// Writes the scenario to a file that does not yet exist.
    pub fn write(self, path: &Path) -> Result<(), Error> {
        let refuse = |cause: io::Error| match cause.kind() {
            io::ErrorKind::AlreadyExists => Error::Exists(path.to_owned()),
            _ => Error::CannotMake { path: path.to_owned(), cause },
        };
        let text = match self {
            Self::Blank => er_scenarios::STARTER.to_owned(),
            Self::From(name) => {
                let names = er_scenarios::ALL.iter().map(|&(name, _)| name);
                let unknown =
                    || Error::NoSuchName(BadSetting::unknown("", "built-in scenario", name, names));
                er_scenarios::text(name).ok_or_else(unknown)?.to_owned()
            }
            Self::Map(map) => navigation(&Map::read(map)?, &seen_from(path, map).map_err(refuse)?),
        };
        File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())).map_err(refuse)
    }
}

/// The path to `map` from the folder of `scenario`.
fn seen_from(scenario: &Path, map: &Path) -> io::Result<String> {
    let folder = std::path::absolute(scenario)?.with_file_name("").canonicalize()?;
    let map = map.canonicalize()?;
    let path = pathdiff::diff_paths(&map, folder).unwrap_or(map);
    Ok(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

fn navigation(map: &Map, file: &str) -> String {
    // A surveyed building gets a robot the size of a TurtleBot, and anything else a Khepera.
    let (model, speed, sight, goal) =
        if map.is_metric { ("custom", 0.22, 0.5, 0.2) } else { ("khepera", 0.144, 0.1, 0.04) };
    let [width, height] = map.extent();
    let steps = (2.0 * (width + height) / (speed * 0.1)).clamp(200.0, 5000.0) as u32;
    let blanks = [
        ("DESCRIPTION", map.description.clone()),
        ("SCALE", map.scale.to_string()),
        ("MODEL", model.to_owned()),
        ("SIGHT", sight.to_string()),
        ("GOAL", goal.to_string()),
        ("CLEARANCE", if map.goal.is_some() { 0.0 } else { goal }.to_string()),
        ("STEPS", steps.next_multiple_of(100).to_string()),
        // Last, so that nothing in the user's path is taken for a blank.
        ("FILE", toml::Value::from(file).to_string()),
    ];
    let fill =
        |text: String, (blank, value): (&str, String)| text.replace(&format!("<{blank}>"), &value);
    blanks.into_iter().fold(er_scenarios::NAVIGATION.to_owned(), fill)
}
