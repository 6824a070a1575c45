//! The keys of a `controller` that is a classifier system.

use er_lanes::setting::{BadSetting, require};
use er_rules::{Behaviour, Composition};
use er_tasks::formula::Formula;
use schemars::JsonSchema;
use serde::Deserialize;

use super::ControllerSection;
use crate::Interface;
use crate::scenario::words::{find_words, vocabulary};

/// How many steps a word has unless it says. A classifier system tries actions at random, so it does
/// better with few.
const STEPS: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Joining {
    /// An output is the mean of the behaviours that set it.
    Flat,
    /// The `switch` chooses one behaviour.
    Switched,
}

/// A population of classifiers, and its trainer.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BehaviourSection {
    /// What the text and overrides call it.
    name: String,
    /// The words, or groups of inputs, that it reads. Without this, all.
    reads: Option<Vec<String>>,
    /// The same for the outputs that it sets.
    sets: Option<Vec<String>>,
    /// What it gets after each step in which it acts.
    pub reward: Formula,
}

/// One more population of classifiers, whose output `choice` names a behaviour.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SwitchSection {
    /// The words, or groups of inputs, that it reads. Without this, all.
    reads: Option<Vec<String>>,
    /// What it gets after each step.
    pub reward: Formula,
}

impl ControllerSection {
    pub(super) fn composition(&self, interface: &Interface) -> Result<Composition, BadSetting> {
        let lacks_switch = self.composition == Some(Joining::Switched) && self.switch.is_none();
        require(!lacks_switch, "composition", "a switched system needs a `switch`")?;
        let vocabulary = vocabulary(&self.words, interface, STEPS)?;
        let inputs = |key: &str, names: &Option<Vec<_>>| {
            find_words(key, names.as_deref(), &vocabulary.inputs, &interface.inputs)
        };
        let behaviour = |(index, section): (usize, &BehaviourSection)| {
            let key = format!("behaviour.{index}");
            let sets = find_words(
                &format!("{key}.sets"),
                section.sets.as_deref(),
                &vocabulary.outputs,
                &interface.outputs,
            )?;
            Ok(Behaviour {
                name: section.name.clone(),
                reads: inputs(&format!("{key}.reads"), &section.reads)?,
                sets,
            })
        };
        Ok(Composition {
            behaviours: self
                .behaviour
                .iter()
                .enumerate()
                .map(behaviour)
                .collect::<Result<_, _>>()?,
            switch: self
                .switch()
                .map(|switch| inputs("switch.reads", &switch.reads))
                .transpose()?,
            vocabulary,
        })
    }

    pub(super) fn switch(&self) -> Option<&SwitchSection> {
        self.switch.as_ref().filter(|_| self.composition != Some(Joining::Flat))
    }
}
