//! The settings of searches in which more than one thing evolves.

use std::collections::BTreeMap;

use er_evo::Opponents;
use er_lanes::setting::{BadSetting, require, require_within};
use er_neuro::Plasticity;
use er_physics::amount::Length;
use er_tasks::formula::Formula;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SearchKind;
use super::section::{Combine, SearchSection, Shaping};
use crate::Design;
use crate::scenario::check_trials;
use crate::scenario::sections::Sections;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Coevolution {
    /// They are one genome.
    None,
    /// Each has a pool, and is tried with members of the others.
    Cooperative,
    /// Each of two teams has a pool. The first wants the fitness high, and the second wants it low.
    Competitive,
}

/// [Cooperative co-evolution](coevolution.md#cooperation).
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CooperationSection {
    /// With how many random sets of partners each member is tried.
    pub teams: usize,
    /// For a pool, the term that is its members' contribution. A pool that has none here gets the
    /// whole fitness.
    pub contribution: BTreeMap<String, String>,
}

/// [Competitive co-evolution](coevolution.md#competition).
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CompetitionSection {
    /// Whom each member plays.
    pub opponents: Opponents,
    /// How many of them, in `search.trials` trials each.
    pub count: usize,
    /// The most champions of each side in the master tournament. They are evenly spread over the stage.
    pub entrants: usize,
    /// For each pair of those.
    pub trials: usize,
}

/// How [environments evolve](shaping.md#environments-that-evolve).
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EnvironmentsSection {
    /// The chance that a parameter moves to a neighbouring value.
    pub mutation: f64,
    /// How many co-evolve.
    pub population: usize,
    /// They are selected for making this share of trials fail.
    pub virulence: f64,
}

/// [Embodied evolution](coevolution.md#embodied-evolution).
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EmbodiedSection {
    /// What a step adds to a robot's energy, which is at most 1. It reads that robot's own signals.
    pub reward: Option<Formula>,
    /// The chance that a robot with full energy broadcasts a gene in a step.
    pub rate: f64,
    /// The energy that this takes.
    pub cost: f64,
    /// How far a broadcast carries, between centres. Without this, to all. It cannot be a range.
    pub range: Option<Length>,
}

impl Default for CooperationSection {
    fn default() -> Self {
        Self { teams: 3, contribution: BTreeMap::new() }
    }
}

impl Default for CompetitionSection {
    fn default() -> Self {
        Self { opponents: Opponents::HallOfFame, count: 10, entrants: 40, trials: 16 }
    }
}

impl Default for EnvironmentsSection {
    fn default() -> Self {
        Self { mutation: 0.2, population: 8, virulence: 0.75 }
    }
}

impl Default for EmbodiedSection {
    fn default() -> Self {
        Self { reward: None, rate: 0.01, cost: 0.2, range: None }
    }
}

impl SearchSection {
    pub(super) fn check_coevolution(
        &self,
        sections: &Sections,
        designs: &[Design],
    ) -> Result<(), BadSetting> {
        let Self { cooperation, competition, environments, embodied, .. } = self;
        require_within("cooperation.teams", cooperation.teams, 1..=1000)?;
        require_within("competition.count", competition.count, 1..=1000)?;
        require_within("competition.entrants", competition.entrants, 1..=200)?;
        check_trials("competition.trials", competition.trials, competition.entrants)?;
        require_within("environments.population", environments.population, 2..=1000)?;
        require_within("environments.mutation", environments.mutation, 0.0..=1.0)?;
        require_within("environments.virulence", environments.virulence, 0.0..=1.0)?;
        require_within("embodied.rate", embodied.rate, 0.0..=1.0)?;
        require_within("embodied.cost", embodied.cost, 0.0..=1.0)?;
        embodied.range.unwrap_or_default().check_exact("embodied.range", 0.0..=1000.0)?;

        let pools = self.pools(designs)?;
        match self.coevolution {
            Coevolution::None => {}
            Coevolution::Cooperative => {
                require(
                    pools.len() > 1,
                    "coevolution",
                    "cooperation needs two or more teams or modules that evolve",
                )?;
                self.evolved(designs)?
                    .named("cooperation.contribution", cooperation.contribution.keys())?;
                let terms = &sections.trial.terms;
                if let Some((pool, term)) =
                    cooperation.contribution.iter().find(|(_, term)| !terms.contains_key(*term))
                {
                    return Err(BadSetting::unknown(
                        format!("cooperation.contribution.{pool}"),
                        "term",
                        term,
                        terms.keys(),
                    ));
                }
            }
            Coevolution::Competitive => {
                require(pools.len() == 2, "coevolution", "a competition needs exactly two teams")?;
                require(
                    self.populations == 1,
                    "populations",
                    "a competition has one for each side, so this must be 1",
                )?;
                let cause = "would favour one side of a competition";
                require(self.caution == 0.0, "caution", cause)?;
                require(self.combine == Combine::Mean, "combine", cause)?;
            }
        }
        if self.shaping != Shaping::Stages {
            let cause = r#"cannot be combined with `search.coevolution` or `kind = "embodied"`"#;
            require(
                self.coevolution == Coevolution::None && self.kind != SearchKind::Embodied,
                "shaping",
                cause,
            )?;
            let has_values = !sections.parameter.is_empty()
                && sections.parameter.iter().all(|it| !it.values.is_empty());
            require(has_values, "shaping", "needs a `[[parameter]]`, and `values` for each")?;
            let can_fail = self.shaping == Shaping::SelfTuned || sections.trial.success.is_some();
            require(
                can_fail,
                "shaping",
                "environments co-evolve on failures, so this needs a `trial.success`",
            )?;
        }
        if self.kind == SearchKind::Embodied {
            let is_a_swarm = matches!(&sections.robot[..], [team] if team.count > 1)
                && designs[0].form.weights() > 0;
            require(
                is_a_swarm,
                "kind",
                "embodied evolution needs one team, of two or more robots with networks",
            )?;
            let cause =
                "in embodied evolution the robots keep their bodies, so they can have no `genes`";
            require(designs[0].body.is_empty(), "kind", cause)?;
            let is_fixed =
                designs[0].form.dynamics().is_none_or(|it| it.plasticity == Plasticity::None);
            require(
                is_fixed,
                "kind",
                "genes that arrive during a trial would undo its learning, so there can be no `plasticity`",
            )?;
            let is_whole = self.coevolution == Coevolution::None && self.evolve.is_none();
            require(
                is_whole,
                "kind",
                "embodied evolution cannot be combined with `evolve` or `coevolution`",
            )?;
            require(
                embodied.reward.is_some(),
                "embodied.reward",
                "embodied evolution needs this formula",
            )?;
        }
        Ok(())
    }
}
