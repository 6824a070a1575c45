//! The controller that a run leaves behind.

use std::path::Path;

use er_lanes::setting::BadSetting;
use er_neuro::Circuit;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::scenario::read_text_within;
use crate::{Design, Error, Experiment, Genome, Mind, Plan, Program};

/// A team's controller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brain {
    /// What it is for, and its shape.
    #[serde(flatten)]
    pub design: Design,
    /// Its genes.
    #[serde(flatten)]
    pub mind: Mind,
}

impl Brain {
    /// Its neurons and links, if it is a continuous-time network.
    pub fn circuit(&self) -> Option<Circuit> {
        self.design.form.dynamics()?;
        let program = self.design.parse(&self.mind.text.join("\n")).ok()?;
        self.design.circuit(&self.mind.weights, program.as_ref())
    }

    /// Its text, if it has one. That of a CTRNN is a circuit's.
    pub fn text(&self) -> Option<String> {
        if self.design.form.is_program() && self.mind.policy.is_none() && self.mind.stack.is_none()
        {
            return Some(self.mind.text.iter().map(|line| format!("{line}\n")).collect());
        }
        self.circuit().map(|circuit| self.design.print(&Program::Circuit(circuit)))
    }
}

/// The contents of `champion.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Champion {
    /// The version of this format.
    pub version: u32,
    /// The scenario that it evolved in.
    pub scenario: String,
    /// The seed of its run.
    pub seed: u64,
    /// The generation that it led.
    pub generation: u64,
    /// One for each team.
    pub controllers: Vec<Brain>,
    /// The routine that its run asked for, if any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub target: Vec<String>,
}

impl Champion {
    const VERSION: u32 = 1;
    /// Above what the largest policy needs.
    const MOST_BYTES: u64 = 4 << 30;

    /// The `genome` that led this `generation` of a run of `plan`.
    pub(crate) fn new(plan: &Plan, generation: u64, genome: &Genome) -> Self {
        Self {
            version: Self::VERSION,
            scenario: plan.scenario.name().to_owned(),
            seed: plan.scenario.seed(),
            generation,
            controllers: Self::brains(plan.test.designs(), genome),
            target: plan.test.target().to_vec(),
        }
    }

    /// The champion in a `champion.json`.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_json(&read_text_within(path, Self::MOST_BYTES)?)
            .map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })
    }

    /// The champion in the text of a `champion.json`, or why there is none.
    pub fn from_json(text: &str) -> Result<Self, String> {
        let champion: Self = from_versioned_json(text, "champions", Self::VERSION)?;
        champion.genome().map_err(|bad| bad.to_string())?;
        Ok(champion)
    }

    /// Shares a `genome` out among `designs`.
    pub(crate) fn brains(designs: &[Design], genome: &Genome) -> Vec<Brain> {
        let brains = designs.iter().cloned().zip(genome.minds(designs));
        brains.map(|(design, mind)| Brain { design, mind }).collect()
    }

    /// All its genes.
    pub fn genome(&self) -> Result<Genome, BadSetting> {
        Genome::of(self.controllers.iter().map(|brain| (&brain.design, &brain.mind)))
    }

    /// The same, if they fit the robots of `experiment`.
    pub fn genome_for(&self, experiment: &Experiment) -> Result<Genome, Error> {
        let designs: Vec<_> = self.controllers.iter().map(|brain| brain.design.clone()).collect();
        match Design::difference(&designs, experiment.designs()) {
            Some(difference) => Err(Error::Misfit(difference)),
            None => self.genome().map_err(|bad| Error::Misfit(bad.to_string())),
        }
    }

    /// The text of those of its controllers that have one, each under a comment that names its team.
    pub fn text(&self) -> Option<String> {
        let text = |brain: &Brain| {
            let Design { form, robot, .. } = &brain.design;
            Some(format!("# The {} of `{robot}`\n{}", form.noun(), brain.text()?))
        };
        self.controllers.iter().filter_map(text).reduce(|all, next| all + "\n" + &next)
    }
}

/// The `T` in `text`, unless that is not of the `known` version of such `files`.
pub(crate) fn from_versioned_json<T: DeserializeOwned>(
    text: &str,
    files: &str,
    known: u32,
) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }

    let Header { version } = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if version != known {
        return Err(format!("this er reads {files} of version {known}, not {version}"));
    }
    serde_json::from_str(text).map_err(|error| error.to_string())
}
