//! Pictures of a floor, in which dark is wall.

use std::path::Path;

use image::{ImageReader, Limits};

use super::Map;
use super::outline::{PIXEL_TOLERANCE, Raster};

const LONGEST_SIDE: u32 = 10_000;
const USUAL_SCALE: f32 = 0.005;

/// A picture's width, and the brightness of each pixel from 0 to 1; `None` if it is transparent.
pub(super) fn brightness(
    path: &Path,
) -> Result<(usize, impl Iterator<Item = Option<f64>> + use<>), String> {
    let decode = || {
        let mut reader = ImageReader::open(path)?.with_guessed_format()?;
        let mut limits = Limits::default();
        (limits.max_image_width, limits.max_image_height) =
            (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
        reader.limits(limits);
        reader.decode()
    };
    let picture = decode().map_err(|error| match error {
        image::ImageError::Limits(_) => {
            format!("a picture may be at most {LONGEST_SIDE} pixels each way")
        }
        error => error.to_string(),
    })?;
    let (width, bytes) = (picture.width() as usize, picture.into_rgba8().into_raw());
    let pixel = move |index: usize| {
        let [red, green, blue, opacity] = bytes.as_chunks().0.get(index)?.map(f64::from);
        Some((opacity >= 128.0).then_some((red + green + blue) / 3.0 / 255.0))
    };
    Ok((width, (0..).map_while(pixel)))
}

pub(super) fn read(path: &Path) -> Result<Map, String> {
    let (columns, pixels) = brightness(path)?;
    let is_free: Vec<_> =
        pixels.map(|pixel| pixel.is_none_or(|brightness| brightness >= 0.5)).collect();
    let (rows, dark) =
        (is_free.len() / columns.max(1), is_free.iter().filter(|&&free| !free).count());
    let description = format!("a bitmap of {columns} x {rows} pixels, {dark} of them dark");
    Raster { columns, is_free }.trace(PIXEL_TOLERANCE, [None; 2], description, USUAL_SCALE)
}
