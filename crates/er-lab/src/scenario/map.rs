//! A scenario's `[map]`.

use std::collections::BTreeMap;

use er_lanes::setting::BadSetting;
use er_physics::amount::Length;
use schemars::JsonSchema;
use serde::Deserialize;

use super::document::Document;
use crate::{Error, Map};

/// A map, which takes the place of `world.arena` and adds its walls to the world's.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MapSection {
    /// Its path, from the folder of the scenario file. That holds for a `--set` too.
    pub file: String,
    /// The length of one pixel, cell or unit. The default depends on the format. It cannot be a range.
    pub scale: Option<Length>,
}

impl MapSection {
    /// The map: from those `saved` in a run folder's scenario, or else from its file.
    pub(super) fn load(
        &self,
        saved: &BTreeMap<String, Map>,
        document: &Document,
    ) -> Result<Map, Error> {
        let load = || {
            self.scale.map_or(Ok(()), |scale| scale.check_exact("map.scale", 1e-6..=200.0))?;
            let read = || document.map(&self.file);
            saved
                .get(&self.file)
                .cloned()
                .map_or_else(read, Ok)
                .map_err(|error| BadSetting::new("map.file", error))
        };
        load().map_err(|fault| document.blame(fault))
    }
}
