//! Users' recordings of a distance sensor, read into a response curve.

mod sample;
mod table;

use std::path::Path;

use er_physics::Response;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::scenario::read_text;

/// What a real sensor read at each of several distances.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    /// What was found in the file, in words.
    pub description: String,
    /// The readings, divided by the largest.
    pub response: Response,
}

impl Recording {
    /// Reads an Evorobot `.sample`, or else a calibration table.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let recording = match ending.as_str() {
            "sample" | "sam" => Self::from_sample(&read_text(path)?),
            "xlsx" | "xls" | "ods" => Err("a spreadsheet must be saved as CSV".to_owned()),
            _ => Self::from_table(&read_text(path)?),
        };
        recording.map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })
    }

    fn new(description: String, mut response: Response) -> Result<Self, String> {
        response.check().map_err(|bad| format!("a recording {}", bad.cause))?;
        let all = response.readings.iter().flatten();
        let largest = all.fold(0.0_f32, |largest, reading| largest.max(reading.abs()));
        if largest == 0.0 {
            return Err("it reads zero at every distance".to_owned());
        }
        response.readings.iter_mut().flatten().for_each(|reading| *reading /= largest);
        Ok(Self { description, response })
    }
}
