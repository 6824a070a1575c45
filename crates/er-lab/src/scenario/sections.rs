//! The sections of a scenario file. Those of the world and the trial belong to their own crates.

use std::collections::BTreeMap;

use er_evo::{EsSettings, GaSettings};
use er_lanes::setting::{BadSetting, require, require_within};
use er_physics::{EngineKind, World};
use er_tasks::formula::Formula;
use er_tasks::{Rule, Trial};
use serde::Deserialize;
use toml::Table;

use super::Override;
use super::document::Document;
use super::map::MapSection;
use super::robot::RobotSection;
use crate::{Error, Map};

const MOST_TRIALS: usize = 1_000_000;
/// Bounds the memory for one generation's outcomes.
const MOST_TRIALS_AT_ONCE: usize = 10_000_000;
/// Bounds the memory for one generation's genomes.
const MOST_GENES_AT_ONCE: usize = 250_000_000;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sections {
    #[serde(default, rename = "version")]
    _version: u32,
    pub name: Option<String>,
    #[serde(default)]
    pub title: String,
    #[serde(default = "first_seed")]
    pub seed: u64,
    #[serde(default)]
    pub every_stage: Vec<Override>,
    pub map: Option<MapSection>,
    #[serde(default)]
    pub saved_maps: BTreeMap<String, Map>,
    pub world: World,
    pub robot: Vec<RobotSection>,
    pub trial: Trial,
    #[serde(default)]
    pub rule: Vec<Rule>,
    #[serde(default)]
    pub search: Search,
    #[serde(default)]
    pub validation: Validation,
    #[serde(default)]
    pub stage: Vec<StageSection>,
    #[serde(default)]
    pub finals: Finals,
    #[serde(default)]
    pub test: Test,
}

fn first_seed() -> u64 {
    1
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Search {
    pub kind: SearchKind,
    pub engine: EngineKind,
    pub generations: u64,
    pub populations: usize,
    pub population: usize,
    pub trials: usize,
    pub combine: Combine,
    pub caution: f64,
    pub genome: Genome,
    pub ga: GaSettings,
    pub es: EsSettings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Combine {
    Mean,
    Worst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SearchKind {
    Ga,
    Es,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Genome {
    pub kind: GenomeKind,
    pub range: f32,
    pub mutation: f64,
    pub sigma: f32,
    pub bits: u32,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum GenomeKind {
    Reals,
    Bits,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Validation {
    pub trials: usize,
    pub every: u64,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct StageSection {
    pub name: String,
    pub until: Option<Formula>,
    pub set: Table,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Finals {
    pub finalists: usize,
    pub trials: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Test {
    pub engine: EngineKind,
    pub trials: usize,
    pub set: Table,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            kind: SearchKind::Ga,
            engine: EngineKind::Fast,
            generations: 100,
            populations: 1,
            population: 100,
            trials: 8,
            combine: Combine::Mean,
            caution: 0.0,
            genome: Genome::default(),
            ga: GaSettings::default(),
            es: EsSettings::default(),
        }
    }
}

impl Default for Genome {
    fn default() -> Self {
        Self { kind: GenomeKind::Reals, range: 5.0, mutation: 0.1, sigma: 1.0, bits: 8 }
    }
}

impl Default for Validation {
    fn default() -> Self {
        Self { trials: 100, every: 10 }
    }
}

impl Default for Finals {
    fn default() -> Self {
        Self { finalists: 4, trials: 100 }
    }
}

impl Default for Test {
    fn default() -> Self {
        Self { engine: EngineKind::Rigid, trials: 200, set: Table::new() }
    }
}

impl Sections {
    pub(super) fn read(document: &Document) -> Result<Self, Error> {
        MapSection::leave_room_for_arena(document)?.read()
    }

    /// Checks the sections that are this crate's own, for a controller of this many `genes`.
    pub fn check(&self, genes: usize) -> Result<(), BadSetting> {
        let Self { search, validation, finals, test, .. } = self;
        let is_a_path =
            self.name.as_ref().is_some_and(|name| name.contains(std::path::is_separator));
        require(!is_a_path, "name", "names the run folder, so it cannot have a slash")?;
        search.check(genes).map_err(|bad| bad.under("search"))?;
        require(validation.every > 0, "validation.every", "must be at least 1")?;
        check_trials("validation.trials", validation.trials, search.populations)?;
        require_within("finals.finalists", finals.finalists, 1..=1000)?;
        check_trials("finals.trials", finals.trials, finals.finalists)?;
        check_trials("test.trials", test.trials, 1)
    }
}

fn check_trials(key: &str, trials: usize, genomes: usize) -> Result<(), BadSetting> {
    require_within(key, trials, 1..=MOST_TRIALS)?;
    let cause = format!(
        "{genomes} genomes with {trials} trials each pass the limit of {MOST_TRIALS_AT_ONCE} at once"
    );
    require(genomes * trials <= MOST_TRIALS_AT_ONCE, key, cause)
}

impl Search {
    /// How many genomes a generation has, over all populations.
    pub fn genomes(&self) -> usize {
        self.populations * self.population
    }

    fn check(&self, genes: usize) -> Result<(), BadSetting> {
        require_within("generations", self.generations, 1..=1_000_000_000)?;
        require_within("populations", self.populations, 1..=10_000)?;
        require_within("population", self.population, 2..=1_000_000)?;
        let genomes = self.genomes();
        let cause = format!(
            "{genomes} genomes of {genes} genes pass the limit of {MOST_GENES_AT_ONCE} genes"
        );
        require(genomes * genes <= MOST_GENES_AT_ONCE, "population", cause)?;
        check_trials("trials", self.trials, genomes)?;

        require_within("caution", self.caution, -100.0..=100.0)?;
        require_within("genome.range", self.genome.range, 1e-6..=1e6)?;
        require_within("genome.mutation", self.genome.mutation, 0.0..=1.0)?;
        require_within("genome.sigma", self.genome.sigma, 0.0..=1e6)?;
        require_within("genome.bits", self.genome.bits, 1..=16)?;
        self.es.check().map_err(|bad| bad.under("es"))?;
        match self.kind {
            SearchKind::Ga => self.ga.check(self.population).map_err(|bad| bad.under("ga")),
            SearchKind::Es => EsSettings::check_population(self.population),
        }
    }
}
