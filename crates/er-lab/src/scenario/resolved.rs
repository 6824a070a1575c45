//! A plan written back as a scenario file, for its run folder.

use std::collections::BTreeMap;

use toml::Table;

use super::{Experiment, Override, Plan, Scenario, VERSION};
use crate::Founders;

impl Plan {
    /// A scenario file that gives this plan, and needs no other file but its founders'.
    pub fn to_toml(&self) -> String {
        self.tables().to_string()
    }

    /// The same with no seed, which all the runs of a study's condition share.
    pub(crate) fn settings(&self) -> String {
        let mut tables = self.tables();
        tables.remove("seed");
        let routine =
            tables.get_mut("trial").and_then(|trial| trial.get_mut("routine")?.as_table_mut());
        routine
            .filter(|_| self.scenario.starts_by_seed())
            .and_then(|routine| routine.remove("target"));
        tables.to_string()
    }

    fn tables(&self) -> Table {
        let experiments = self
            .stages
            .iter()
            .map(|stage| &stage.experiment)
            .chain(self.extra_tests.iter().map(|extra| &extra.experiment))
            .chain([&self.scenario.base, &self.test]);
        let maps: BTreeMap<_, _> = experiments.clone().filter_map(Experiment::map).collect();
        let texts: BTreeMap<_, _> = experiments.clone().filter_map(Experiment::file).collect();
        let recordings: BTreeMap<_, _> = experiments.flat_map(Experiment::recordings).collect();
        let mut tables = self.scenario.resolved();
        if self.founders.is_some() {
            tables.insert("start".to_owned(), Founders::FILE.into());
        }
        for (key, files) in [
            ("saved_files", Table::try_from(texts)),
            ("saved_maps", Table::try_from(maps)),
            ("saved_recordings", Table::try_from(recordings)),
        ] {
            let files = files.expect("maps and recordings are plain data");
            if !files.is_empty() {
                tables.insert(key.to_owned(), files.into());
            }
        }
        tables
    }
}

impl Scenario {
    /// Its tables, with its overrides, name, seed and version written in.
    fn resolved(&self) -> Table {
        let mut tables = Table::new();
        tables.insert("version".to_owned(), VERSION.into());
        tables.insert("name".to_owned(), self.name().into());
        tables.insert("seed".to_owned(), (self.seed() as i64).into());
        tables.extend(self.base.document.tables.as_table().cloned().unwrap_or_default());
        if !self.every_stage.is_empty() {
            let changes: Vec<_> = self.every_stage.iter().map(Override::to_string).collect();
            tables.insert("every_stage".to_owned(), changes.into());
        }
        tables
    }
}
