//! A scenario's `[search]`.

use er_evo::{
    CmaSettings, EsSettings, GaSettings, MapElitesSettings, MicrobialSettings, NeatSettings,
    NoveltySettings, PolicyGradientSettings,
};
use er_lanes::setting::{BadSetting, require, require_within};
use er_neuro::{CircuitSettings, GrowthSettings};
use er_physics::EngineKind;
use er_rl::StackSettings;
use er_rules::{ClassifierSettings, RuleSettings, TreeSettings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SearchKind;
use super::coevolution::{
    Coevolution, CompetitionSection, CooperationSection, EmbodiedSection, EnvironmentsSection,
};
use crate::Design;
use crate::controllers::{Breeder, Parts};
use crate::scenario::check_trials;
use crate::scenario::sections::Sections;
use crate::stacks::Inheritance;

/// Bounds the memory for one generation's genomes.
const MOST_GENES_AT_ONCE: usize = 250_000_000;

/// Evolution.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SearchSection {
    /// The optimiser.
    pub kind: SearchKind,
    /// What the optimiser is told to seek.
    pub objective: Objective,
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
    /// The teams, modules, behaviours' tables, `body` or `routine` whose genes are varied. Without this, all. The others are frozen
    /// as they are in the leader of the stage before.
    pub evolve: Option<Vec<String>>,
    /// Whether those have pools of their own.
    pub coevolution: Coevolution,
    /// What sets the scenario's `parameter`s in training trials.
    pub shaping: Shaping,
    /// How weights are encoded and mutated.
    pub genome: GenomeSection,
    /// For the genetic algorithm.
    pub ga: GaSettings,
    /// For the evolution strategy.
    pub es: EsSettings,
    /// For the microbial genetic algorithm.
    pub microbial: MicrobialSettings,
    /// For the policy gradient.
    pub policy_gradient: PolicyGradientSettings,
    /// For CMA-ES.
    pub cma: CmaSettings,
    /// For NEAT's species.
    pub neat: NeatSettings,
    /// For its circuits.
    pub growth: GrowthSettings,
    /// For MAP-Elites.
    pub map_elites: MapElitesSettings,
    /// For NSGA-II: the `trial.terms` that it maximises. It crosses at `ga.crossover_rate`.
    pub objectives: Vec<String>,
    /// For novelty search.
    pub novelty: NoveltySettings,
    /// For circuits, under any other optimiser.
    pub circuit: CircuitSettings,
    /// For rule sets.
    pub rules: RuleSettings,
    /// For trees.
    pub tree: TreeSettings,
    /// For classifier systems.
    pub classifiers: ClassifierSettings,
    /// For stacks of behaviours.
    pub stack: StackSettings,
    /// For those, if they evolve.
    pub inheritance: Inheritance,
    /// For cooperative co-evolution.
    pub cooperation: CooperationSection,
    /// For competitive co-evolution.
    pub competition: CompetitionSection,
    /// For environments that are self-tuned or co-evolved.
    pub environments: EnvironmentsSection,
    /// For embodied evolution.
    pub embodied: EmbodiedSection,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Shaping {
    /// Only the stages do.
    Stages,
    /// Each genome has genes for them, and is tried in its own environment.
    SelfTuned,
    /// A population of environments evolves against the genomes, which have their `trials` in each.
    CoEvolved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Combine {
    /// Their mean.
    Mean,
    /// The worst.
    Worst,
    /// The mean of the last half, for a genome that learns in them.
    Late,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Objective {
    /// The fitness.
    Fitness,
    /// Novelty in the descriptors of `trial.behaviour`. The champion is still the fittest that is found.
    Novelty,
}

/// The genes that are numbers: those of networks, foot paths and bodies.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GenomeSection {
    /// What a gene is. The strategies and the gradient always use reals.
    pub kind: GenomeKind,
    /// Genes start from -`range` to `range`, and a genetic algorithm keeps them there. For a number that has a
    /// range of its own, these stand for its ends.
    pub range: f32,
    /// The chance that a real is moved, or that a bit is redrawn.
    pub mutation: f64,
    /// The standard deviation of a real's move.
    pub sigma: f32,
    /// The bits in a gene, from 1 to 16.
    pub bits: u32,
    /// The chance that a gene of a routine, or an entry of a behaviour's table, changes.
    pub redraw: f64,
    /// Whether a random CTRNN or circuit has each bias at its centre crossing.
    pub centre_crossing: bool,
    /// The chance that a mutation duplicates a module of an emergent-modular network. If there is any, a
    /// random network has only one module for each output.
    pub duplication: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum GenomeKind {
    Reals,
    Bits,
}

impl Default for SearchSection {
    fn default() -> Self {
        Self {
            kind: SearchKind::Ga,
            objective: Objective::Fitness,
            cma: CmaSettings::default(),
            neat: NeatSettings::default(),
            growth: GrowthSettings::default(),
            map_elites: MapElitesSettings::default(),
            objectives: Vec::new(),
            novelty: NoveltySettings::default(),
            engine: EngineKind::Fast,
            generations: 100,
            populations: 1,
            population: 100,
            trials: 8,
            combine: Combine::Mean,
            caution: 0.0,
            evolve: None,
            coevolution: Coevolution::None,
            shaping: Shaping::Stages,
            genome: GenomeSection::default(),
            ga: GaSettings::default(),
            es: EsSettings::default(),
            microbial: MicrobialSettings::default(),
            policy_gradient: PolicyGradientSettings::default(),
            circuit: CircuitSettings::default(),
            rules: RuleSettings::default(),
            tree: TreeSettings::default(),
            classifiers: ClassifierSettings::default(),
            stack: StackSettings::default(),
            inheritance: Inheritance::default(),
            cooperation: CooperationSection::default(),
            competition: CompetitionSection::default(),
            environments: EnvironmentsSection::default(),
            embodied: EmbodiedSection::default(),
        }
    }
}

impl Default for GenomeSection {
    fn default() -> Self {
        Self {
            kind: GenomeKind::Reals,
            range: 5.0,
            mutation: 0.1,
            sigma: 1.0,
            bits: 8,
            redraw: 0.1,
            centre_crossing: false,
            duplication: 0.0,
        }
    }
}

impl SearchSection {
    /// The most genomes that a generation tries, over all populations. A team or a game counts as one.
    pub fn genomes(&self) -> usize {
        let outings = match self.coevolution {
            Coevolution::None => 1,
            Coevolution::Cooperative => self.cooperation.teams,
            Coevolution::Competitive => 2 * self.competition.count,
        };
        self.populations * self.most_members() * outings
    }

    /// How many trials each of those has.
    pub fn trials_each(&self) -> usize {
        self.trials
            * if self.shaping == Shaping::CoEvolved { self.environments.population } else { 1 }
    }

    /// The parts that it varies.
    pub fn evolved(&self, designs: &[Design]) -> Result<Parts, BadSetting> {
        let all = Parts::all(designs);
        let Some(names) = &self.evolve else { return Ok(all) };
        require(!names.is_empty(), "evolve", "name at least one part, such as a team or a module")?;
        all.named("evolve", names.iter())
    }

    /// The same, pool by pool.
    pub fn pools(&self, designs: &[Design]) -> Result<Vec<Parts>, BadSetting> {
        let parts = self.evolved(designs)?;
        Ok(match self.coevolution {
            Coevolution::None => vec![parts],
            Coevolution::Cooperative => parts.0.into_iter().map(|part| Parts(vec![part])).collect(),
            Coevolution::Competitive => {
                (0..designs.len()).map(|team| parts.only(|part| part.team == team)).collect()
            }
        })
    }

    /// About how many numbers a genome can come to hold.
    pub fn genome_size(&self, designs: &[Design]) -> usize {
        designs.iter().map(|design| design.form.most_genes(self) + design.body.len()).sum()
    }

    pub fn check(&self, sections: &Sections, designs: &[Design]) -> Result<(), BadSetting> {
        self.rules.check().map_err(|bad| bad.under("rules"))?;
        self.tree.check().map_err(|bad| bad.under("tree"))?;
        self.classifiers.check().map_err(|bad| bad.under("classifiers"))?;
        self.circuit.check().map_err(|bad| bad.under("circuit"))?;
        self.stack.check().map_err(|bad| bad.under("stack"))?;
        require_within("inheritance.bias", self.inheritance.bias, 0.0..=1e9)?;
        Breeder::new(sections, designs)?;
        self.check_coevolution(sections, designs)?;
        require_within("generations", self.generations, 1..=1_000_000_000)?;
        require_within("populations", self.populations, 1..=10_000)?;
        require_within("population", self.population, 2..=1_000_000)?;
        let (genomes, genes) = (self.genomes(), self.genome_size(designs));
        let cause = format!(
            "{genomes} genomes of {genes} genes pass the limit of {MOST_GENES_AT_ONCE} genes"
        );
        require(genomes * genes <= MOST_GENES_AT_ONCE, "population", cause)?;
        check_trials("trials", self.trials, 1)?;
        check_trials("trials", self.trials_each(), genomes)?;

        require_within("caution", self.caution, -100.0..=100.0)?;
        require_within("genome.range", self.genome.range, 1e-6..=1e6)?;
        require_within("genome.mutation", self.genome.mutation, 0.0..=1.0)?;
        require_within("genome.sigma", self.genome.sigma, 0.0..=1e6)?;
        require_within("genome.bits", self.genome.bits, 1..=16)?;
        require_within("genome.redraw", self.genome.redraw, 0.0..=1.0)?;
        require_within("genome.duplication", self.genome.duplication, 0.0..=1.0)?;
        self.check_optimiser(sections, designs)
    }
}
