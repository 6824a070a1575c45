//! The genomes that a run starts from, when it carries another on.

use std::path::Path;

use er_lanes::setting::require;
use serde::{Deserialize, Serialize};

use super::kind::Keeps;
use crate::champion::from_versioned_json;
use crate::run::method;
use crate::scenario::read_text;
use crate::{Champion, Design, Error, Experiment, Genome, Mind, RunFolder};

const VERSION: u32 = 1;

/// The contents of `founders.json`, which keeps a run folder whole when the earlier one is gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Founders {
    version: u32,
    /// Where they came from, in words.
    pub origin: String,
    designs: Vec<Design>,
    /// The routine that their run asked for, if any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) target: Vec<String>,
    /// Each population's members with the best first, and each of those team by team.
    populations: Vec<Vec<Vec<Mind>>>,
    /// The same, once they have been read.
    #[serde(skip)]
    pub(crate) genomes: Vec<Vec<Genome>>,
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
        } else if path.extension().is_some_and(|ending| ending == "txt") {
            return Err(refuse(
                "give the run's folder or its champion.json, or paste this into `controller.text`"
                    .to_owned(),
            ));
        } else {
            let champion = Champion::read(path)?;
            let origin =
                format!("the champion of {} with seed {}", champion.scenario, champion.seed);
            Self::new(
                origin,
                stage.designs(),
                &champion.target,
                &[vec![champion.genome_for(stage)?]],
            )
        };
        if let Some(difference) = Design::difference(&founders.designs, stage.designs()) {
            return Err(Error::Misfit(difference));
        }
        let search = &stage.sections.search;
        founders.populations.truncate(search.populations);
        if search.kind.keeps() != Some(Keeps::Grid) {
            founders.populations.iter_mut().for_each(|members| members.truncate(search.population));
        }
        let genome = |minds: &Vec<Mind>| {
            require(
                minds.len() == stage.designs().len(),
                "populations",
                "each member needs genes for each team",
            )?;
            Genome::of(stage.designs().iter().zip(minds))
        };
        let genomes =
            founders.populations.iter().map(|members| members.iter().map(genome).collect());
        founders.genomes =
            genomes.collect::<Result<_, _>>().map_err(|bad| refuse(bad.to_string()))?;
        Ok(founders)
    }

    fn new(origin: String, designs: &[Design], target: &[String], genomes: &[Vec<Genome>]) -> Self {
        let minds =
            |members: &Vec<Genome>| members.iter().map(|genome| genome.minds(designs)).collect();
        let populations = genomes.iter().map(minds).collect();
        Self {
            version: VERSION,
            origin,
            designs: designs.to_vec(),
            target: target.to_vec(),
            populations,
            genomes: Vec::new(),
        }
    }

    fn of_run(folder: &RunFolder) -> Result<Self, Error> {
        let cause = "it has no checkpoint to take a population from".to_owned();
        let checkpoint = folder
            .checkpoint()?
            .ok_or(Error::Unreadable { path: folder.path().to_owned(), cause })?;
        let plan = folder.scenario()?.plan()?;
        let (name, seed, generation) =
            (plan.scenario.name(), plan.scenario.seed(), checkpoint.generation);
        let origin =
            format!("the population of {name} with seed {seed}, after generation {generation}");
        Ok(Self::new(
            origin,
            plan.test.designs(),
            plan.test.target(),
            &method::start(&plan, Some(&checkpoint.method))?.populations(),
        ))
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("founders are plain data") + "\n"
    }
}
