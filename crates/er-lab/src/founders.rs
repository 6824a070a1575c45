//! The genomes that a run starts from, when it carries another on.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::champion::from_versioned_json;
use crate::scenario::read_text;
use crate::{Champion, Design, Error, Experiment, RunFolder, method};

const VERSION: u32 = 1;

/// The contents of `founders.json`, which keeps a run folder whole when the earlier one is gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Founders {
    version: u32,
    /// Where they came from, in words.
    pub origin: String,
    designs: Vec<Design>,
    /// Each population's genomes, with the best first.
    pub(crate) populations: Vec<Vec<Vec<f32>>>,
}

impl Founders {
    pub(crate) const FILE: &str = "founders.json";

    /// Those for the first `stage`, from a run folder, a champion or a file of founders.
    pub(crate) fn read(path: &Path, stage: &Experiment) -> Result<Self, Error> {
        let refuse = |cause| Error::Unreadable { path: path.to_owned(), cause };
        let mut founders = if path.is_dir() {
            Self::of_run(&RunFolder::open(path)?)?
        } else if path.ends_with(Self::FILE) {
            from_versioned_json(&read_text(path)?, "founders", VERSION).map_err(refuse)?
        } else {
            let champion = Champion::read(path)?;
            let origin =
                format!("the champion of {} with seed {}", champion.scenario, champion.seed);
            let populations = vec![vec![champion.genome_for(stage)?]];
            Self { version: VERSION, origin, designs: stage.designs().to_vec(), populations }
        };
        if let Some(difference) = Design::difference(&founders.designs, stage.designs()) {
            return Err(Error::Misfit(difference));
        }
        if founders.populations.iter().flatten().any(|genome| genome.len() != stage.genes()) {
            return Err(refuse(format!("each genome needs {} genes", stage.genes())));
        }
        let search = &stage.sections.search;
        founders.populations.truncate(search.populations);
        founders.populations.iter_mut().for_each(|members| members.truncate(search.population));
        Ok(founders)
    }

    fn of_run(folder: &RunFolder) -> Result<Self, Error> {
        let cause = "it has no checkpoint to take a population from".to_owned();
        let checkpoint = folder
            .checkpoint()?
            .ok_or(Error::Unreadable { path: folder.path().to_owned(), cause })?;
        let plan = folder.scenario()?.plan()?;
        let (name, seed, generation) =
            (plan.scenario.name(), plan.scenario.seed(), checkpoint.generation);
        Ok(Self {
            version: VERSION,
            origin: format!(
                "the population of {name} with seed {seed}, after generation {generation}"
            ),
            designs: plan.test.designs().to_vec(),
            populations: method::start(&plan, Some(&checkpoint.method))?.populations(),
        })
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("founders are plain data") + "\n"
    }
}
