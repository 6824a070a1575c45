//! The maps of ROS's map server: a YAML file that names a picture. Unknown floor is solid.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::outline::{PIXEL_TOLERANCE, Raster};
use super::{Map, bitmap};

#[derive(Deserialize)]
struct Header {
    image: PathBuf,
    resolution: f32,
    negate: Option<Flag>,
    occupied_thresh: f64,
    free_thresh: f64,
    mode: Option<Mode>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "negate must be 0, 1, true or false")]
enum Flag {
    Truth(bool),
    Number(f64),
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Trinary,
    Scale,
    /// A pixel is a percentage, and above 100 is unknown.
    Raw,
}

pub(super) fn read(text: &str, folder: &Path) -> Result<Map, String> {
    let header: Header =
        serde_saphyr::from_str(text).map_err(|error| error.without_snippet().to_string())?;
    if !(1e-6..=200.0).contains(&header.resolution) {
        return Err(format!(
            "its resolution is {}, and must be a positive number of metres",
            header.resolution
        ));
    }
    if ![0.0, header.free_thresh, header.occupied_thresh, 1.0].is_sorted() {
        return Err("its thresholds must run from 0 to 1, with free_thresh the lower".to_owned());
    }
    let is_negated = matches!(header.negate, Some(Flag::Truth(true) | Flag::Number(0.5..)));
    let occupancy = |brightness: f64| match header.mode {
        Some(Mode::Raw) => Some((brightness * 255.0).round() / 100.0).filter(|&share| share <= 1.0),
        _ => Some(if is_negated { brightness } else { 1.0 - brightness }),
    };

    let picture = folder.join(&header.image);
    let (columns, pixels) = bitmap::brightness(&picture)
        .map_err(|cause| format!("its image {}: {cause}", picture.display()))?;
    let (mut occupied, mut free, mut is_free) = (0, 0, Vec::new());
    for share in pixels.map(|pixel| pixel.and_then(occupancy)) {
        let is_occupied = share.is_some_and(|share| share > header.occupied_thresh);
        let is_floor = !is_occupied && share.is_some_and(|share| share < header.free_thresh);
        (occupied, free) = (occupied + usize::from(is_occupied), free + usize::from(is_floor));
        is_free.push(is_floor);
    }
    let (rows, unknown) = (is_free.len() / columns.max(1), is_free.len() - occupied - free);
    let description = format!(
        "a ROS map of {columns} x {rows} pixels: {occupied} occupied, {free} free, {unknown} unknown"
    );
    let map = Raster { columns, is_free }.trace(
        PIXEL_TOLERANCE,
        [None; 2],
        description,
        header.resolution,
    )?;
    Ok(Map { is_metric: true, ..map })
}
