//! The sections of a scenario file. Those of the world and the trial belong to their own crates.

use std::collections::BTreeMap;

use er_evo::{EsSettings, GaSettings};
use er_lanes::setting::{BadSetting, require, require_at_most, require_within};
use er_physics::{EngineKind, World, check_name};
use er_rules::{ClassifierSettings, RuleSettings, TreeSettings};
use er_tasks::formula::Formula;
use er_tasks::{Rule, Trial};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Table;

use super::Override;
use super::document::Document;
use super::map::MapSection;
use super::robot::RobotSection;
use crate::controllers::Breeder;
use crate::embedded::EmbeddedSection;
use crate::{Design, Error, Form, Map, Recording};

const MOST_TRIALS: usize = 1_000_000;
/// Bounds the memory for one generation's outcomes.
const MOST_TRIALS_AT_ONCE: usize = 10_000_000;
/// Bounds the memory for one generation's genomes.
const MOST_GENES_AT_ONCE: usize = 250_000_000;

/// An experiment for er.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Scenario", extend("required" = ["robot", "trial"]))]
pub(crate) struct Sections {
    /// The version of this format.
    #[serde(default = "one", rename = "version")]
    _version: u64,
    /// Names the run folder. Without this, the file's name does.
    pub name: Option<String>,
    /// What it is about, in a line.
    #[serde(default)]
    pub title: String,
    /// Names the result.
    #[serde(default = "one")]
    pub seed: u64,
    /// Overrides, as `KEY=VALUE`, that are made again after each stage's own. A run folder's
    /// scenario keeps its `--set`s here.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub every_stage: Vec<Override>,
    /// A floor plan in another file.
    pub map: Option<MapSection>,
    /// In a run folder's scenario, what its maps held. Delete it to read the files again.
    #[serde(default)]
    #[schemars(with = "Anything")]
    pub saved_maps: BTreeMap<String, Map>,
    /// The same for its recordings.
    #[serde(default)]
    #[schemars(with = "Anything")]
    pub saved_recordings: BTreeMap<String, Recording>,
    /// Everything but the robots.
    pub world: World,
    /// The teams of robots.
    pub robot: Vec<RobotSection>,
    /// How a trial is run and judged.
    pub trial: Trial,
    /// What happens to the world during a trial.
    #[serde(default)]
    pub rule: Vec<Rule>,
    /// Starts the search from the populations of this run folder, or from this `champion.json`. The
    /// path is from the folder of the scenario file, and `{seed}` in it stands for the seed.
    pub start: Option<String>,
    /// Ends the search with the generation that reaches this many control steps. The last stage
    /// goes on until then, whatever its `search.generations`.
    pub budget: Option<f64>,
    /// How controllers are evolved.
    #[serde(default)]
    pub search: Search,
    /// How the leaders are compared along the way.
    #[serde(default)]
    pub validation: Validation,
    /// The stages of the search, in order. Without any, there is one with no changes.
    #[serde(default)]
    pub stage: Vec<StageSection>,
    /// Makes the search go on in a model, beside a robot that uses what it finds. The stages are then
    /// what happens to that robot, and the search is not told of them.
    pub embedded: Option<EmbeddedSection>,
    /// How the champion is chosen.
    #[serde(default)]
    pub finals: Finals,
    /// How it is scored.
    #[serde(default)]
    pub test: Test,
    /// Further scores: under other conditions, or of an earlier generation.
    #[serde(default)]
    pub extra_test: Vec<ExtraTestSection>,
    /// An observer's names for parts of the behaviour. The report sets them against the modules that
    /// are in control. A step is in the first whose condition holds after it.
    #[serde(default)]
    pub phase: Vec<Phase>,
}

/// For the schema: a table with any keys.
type Anything = serde_json::Map<String, serde_json::Value>;

fn one() -> u64 {
    1
}

/// Evolution.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Search {
    /// The optimiser.
    pub kind: SearchKind,
    /// What runs its trials.
    pub engine: EngineKind,
    /// The most in each stage.
    pub generations: u64,
    /// How many separate searches race.
    pub populations: usize,
    /// The genomes in each. For `"es"` it must be even.
    pub population: usize,
    /// For each genome in each generation.
    pub trials: usize,
    /// How a genome's training trials make its score. Validation, finals and tests always use the
    /// mean.
    pub combine: Combine,
    /// This many standard deviations of those trials are taken off that score. It may be negative.
    pub caution: f64,
    /// How weights are encoded and mutated.
    pub genome: GenomeSection,
    /// For the genetic algorithm.
    pub ga: GaSettings,
    /// For the evolution strategy.
    pub es: EsSettings,
    /// For rule sets.
    pub rules: RuleSettings,
    /// For trees.
    pub tree: TreeSettings,
    /// For classifier systems.
    pub classifiers: ClassifierSettings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Combine {
    Mean,
    Worst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SearchKind {
    /// A generational genetic algorithm.
    Ga,
    /// An evolution strategy with mirrored samples, ranks and Adam. It varies only networks.
    Es,
    /// No breeding: each of the `populations` is one controller, which keeps what it learns in its
    /// trials.
    Lifetime,
}

/// The genes of all teams' networks.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GenomeSection {
    /// What a gene is. The strategy always uses reals.
    pub kind: GenomeKind,
    /// Genes start from -`range` to `range`, and the genetic algorithm keeps them there.
    pub range: f32,
    /// The chance that a real is moved, or that a bit is redrawn.
    pub mutation: f64,
    /// The standard deviation of a real's move.
    pub sigma: f32,
    /// The bits in a gene, from 1 to 16.
    pub bits: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum GenomeKind {
    Reals,
    Bits,
}

/// Trials that selection never sees, on the search's engine and under the stage's conditions.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Validation {
    /// For each population's leader.
    pub trials: usize,
    /// The generations between validations. A stage's last generation is always validated.
    pub every: u64,
}

/// A part of the search, with changes of its own.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct StageSection {
    /// What progress and overrides call it.
    pub name: String,
    /// Ends it before its `search.generations` are up.
    pub until: Option<Formula>,
    /// Overrides of `map`, `world`, `robot`, `trial`, `rule`, `search` and `validation`.
    #[schemars(with = "Anything")]
    pub set: Table,
}

/// Trials under the test's conditions and on its engine, but not the test's own.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Finals {
    /// How many validated leaders of the last stage meet.
    pub finalists: usize,
    /// For each of them.
    pub trials: usize,
}

/// Trials that have no part in choosing the champion.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Test {
    /// What runs the finals and the test.
    pub engine: EngineKind,
    /// How many there are.
    pub trials: usize,
    /// Overrides of `map`, `world`, `robot`, `trial` and `rule`, for the finals and the test.
    #[schemars(with = "Anything")]
    pub set: Table,
}

/// A further test, on the same seeds as the main one. It changes nothing else in the run.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExtraTestSection {
    /// What the summary and a study's columns call it.
    pub name: String,
    /// Tests the leader of this generation, and not the champion. If the search ends sooner, there
    /// is no score.
    pub generation: Option<u64>,
    /// Without this, the main test's.
    pub engine: Option<EngineKind>,
    /// Without this, the main test's.
    pub trials: Option<usize>,
    /// Overrides in place of the main test's. With `{}`, the scenario is tested as it is written.
    #[schemars(with = "Option<Anything>")]
    pub set: Option<Table>,
}

/// A part of the behaviour. It is worked out only for a report.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Phase {
    /// What the observer calls it.
    pub name: String,
    /// Its condition.
    pub when: Formula,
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
            genome: GenomeSection::default(),
            ga: GaSettings::default(),
            es: EsSettings::default(),
            rules: RuleSettings::default(),
            tree: TreeSettings::default(),
            classifiers: ClassifierSettings::default(),
        }
    }
}

impl Default for GenomeSection {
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
        super::defaults::fill_in(document)?.read()
    }

    /// Checks the sections that are this crate's own, for controllers of these `designs`.
    pub fn check(&self, designs: &[Design]) -> Result<(), BadSetting> {
        let Self { search, validation, finals, test, .. } = self;
        let is_a_path =
            self.name.as_ref().is_some_and(|name| name.contains(std::path::is_separator));
        require(!is_a_path, "name", "names the run folder, so it cannot have a slash")?;
        search.check(designs).map_err(|bad| bad.under("search"))?;
        self.embedded.map_or(Ok(()), |embedded| embedded.check(self))?;
        require(validation.every > 0, "validation.every", "must be at least 1")?;
        check_trials("validation.trials", validation.trials, search.populations)?;
        require_within("finals.finalists", finals.finalists, 1..=1000)?;
        check_trials("finals.trials", finals.trials, finals.finalists)?;
        require_within("budget", self.budget.unwrap_or(1.0), 1.0..=1e18)?;
        require_at_most("phase", self.phase.len(), 20)?;
        require_at_most("extra_test", self.extra_test.len(), 100)?;
        for (index, extra) in self.extra_test.iter().enumerate() {
            let key = |key: &str| format!("extra_test.{index}.{key}");
            check_name(&key("name"), &extra.name)?;
            let mut earlier =
                self.extra_test[..index].iter().map(|other| other.name.as_str()).chain(["test"]);
            require(
                earlier.all(|name| name != extra.name),
                key("name"),
                "another test has this name",
            )?;
            require(
                extra.generation != Some(0),
                key("generation"),
                "generations are counted from 1",
            )?;
            check_trials(&key("trials"), extra.trials.unwrap_or(1), 1)?;
        }
        check_trials("test.trials", test.trials, 1)
    }
}

pub(crate) fn check_trials(key: &str, trials: usize, genomes: usize) -> Result<(), BadSetting> {
    require_within(key, trials, 1..=MOST_TRIALS)?;
    let cause = format!(
        "{genomes} genomes with {trials} trials each pass the limit of {MOST_TRIALS_AT_ONCE} at once"
    );
    require(genomes * trials <= MOST_TRIALS_AT_ONCE, key, cause)
}

impl Search {
    /// How many genomes a generation has, over all populations.
    pub fn genomes(&self) -> usize {
        self.populations * if self.kind == SearchKind::Lifetime { 1 } else { self.population }
    }

    /// About how many numbers a genome can come to hold.
    pub fn genome_size(&self, designs: &[Design]) -> usize {
        const RULE: usize = 40;
        let size = |design: &Design| match &design.form {
            Form::Network(architecture) => architecture.weight_count(),
            Form::Rules(_) => RULE * self.rules.most,
            Form::Tree(_) => 2 * self.tree.most_nodes,
            Form::Classifiers(parts) => RULE * self.classifiers.most * parts.populations().len(),
        };
        designs.iter().map(size).sum()
    }

    fn check(&self, designs: &[Design]) -> Result<(), BadSetting> {
        self.rules.check().map_err(|bad| bad.under("rules"))?;
        self.tree.check().map_err(|bad| bad.under("tree"))?;
        self.classifiers.check().map_err(|bad| bad.under("classifiers"))?;
        Breeder::new(self, designs)?;
        require_within("generations", self.generations, 1..=1_000_000_000)?;
        require_within("populations", self.populations, 1..=10_000)?;
        require_within("population", self.population, 2..=1_000_000)?;
        let (genomes, genes) = (self.genomes(), self.genome_size(designs));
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
            SearchKind::Es => {
                let cause = r#"the evolution strategy varies only networks; use "ga""#;
                require(
                    designs.iter().all(|design| design.form.network().is_some()),
                    "kind",
                    cause,
                )?;
                EsSettings::check_population(self.population)
            }
            SearchKind::Lifetime => Ok(()),
        }
    }
}
