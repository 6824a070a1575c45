//! A scenario's `[embedded]`.

use er_lanes::setting::{BadSetting, require, require_within};
use er_physics::EngineKind;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::evolution::{Coevolution, SearchKind};
use crate::scenario::check_trials;
use crate::scenario::sections::Sections;
use crate::{Design, Override};

/// [Continuous and embedded learning](embedded.md).
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EmbeddedSection {
    /// What runs the robot. The model runs on `search.engine`.
    pub engine: EngineKind,
    /// How many the robot has after each generation.
    pub trials: usize,
    /// How many of each population's first members challenge the robot's controller at a validation.
    /// Those are its `search.ga.elites` best, and then new children.
    pub contenders: usize,
    /// Whether the model follows what the monitor infers.
    pub monitor: bool,
    /// Whether a restart draws on the controllers of earlier situations.
    pub cases: bool,
}

impl Default for EmbeddedSection {
    fn default() -> Self {
        Self { engine: EngineKind::Rigid, trials: 20, contenders: 4, monitor: true, cases: true }
    }
}

impl EmbeddedSection {
    pub fn check(&self, scenario: &Sections, designs: &[Design]) -> Result<(), BadSetting> {
        require_within("embedded.trials", self.trials, 1..=10_000)?;
        require_within("embedded.contenders", self.contenders, 1..=1000)?;
        let entrants = 2 + self.contenders * scenario.search.populations;
        check_trials("validation.trials", scenario.validation.trials, entrants)?;
        let search = &scenario.search;
        let cause = "cannot be combined with a competition, embodied evolution or `search.evolve`";
        let is_whole =
            search.coevolution != Coevolution::Competitive && search.kind != SearchKind::Embodied;
        require(is_whole && search.evolve.is_none(), "embedded", cause)?;
        let is_given = designs.iter().all(|design| design.body.is_empty());
        require(is_given, "embedded", "the robot already has its body, so it can have no `genes`")?;
        for (index, stage) in scenario.stage.iter().enumerate() {
            let cause = "with `embedded`, a stage is what happens to the robot, and the search is not told of it";
            require(stage.until.is_none(), format!("stage.{index}.until"), cause)?;
            require(stage.back.is_none(), format!("stage.{index}.back"), cause)?;
            for key in Override::list(&stage.set).iter().map(|change| change.key().join(".")) {
                let is_of_search = key.starts_with("validation") || key.starts_with("search");
                require(
                    !is_of_search || key == "search.generations",
                    format!("stage.{index}.set.{key}"),
                    cause,
                )?;
            }
        }
        Ok(())
    }
}
