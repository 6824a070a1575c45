//! A scenario's `[map]`.

use std::collections::BTreeMap;

use er_lanes::setting::BadSetting;
use er_physics::amount::Length;
use serde::Deserialize;

use super::Override;
use super::document::Document;
use crate::{Error, Map};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MapSection {
    pub file: String,
    pub scale: Option<Length>,
}

impl MapSection {
    /// `document` with a stand-in for the arena, if its map is going to give one.
    pub(super) fn leave_room_for_arena(document: &Document) -> Result<Document, Error> {
        let mut document = document.clone();
        let has_arena =
            document.tables.get("world").is_some_and(|world| world.get("arena").is_some());
        if document.tables.get("map").is_some() {
            if has_arena {
                return Err(document.blame(BadSetting::new(
                    "world.arena",
                    "the map gives the arena, so leave this out",
                )));
            }
            document.set(&Override::new("world.arena.width", 1))?;
        }
        Ok(document)
    }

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
