//! The keys of a `controller` that is one layered network or several.

use er_lanes::setting::{BadSetting, require};
use er_neuro::{Architecture, Coordination, Module, Wiring};
use er_physics::check_name;
use schemars::JsonSchema;
use serde::Deserialize;

use super::ControllerSection;
use crate::scenario::words::find_words;
use crate::{Form, Interface};

/// A feed-forward network for one behaviour.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ModuleSection {
    /// What `active`, `search.evolve` and overrides call it.
    name: String,
    /// The inputs, or groups of them, that it reads. Without this, all.
    reads: Option<Vec<String>>,
    /// The size of each hidden layer.
    #[serde(default)]
    hidden: Vec<usize>,
}

/// A feed-forward network with an output for each module. That with the highest drives.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CoordinatorSection {
    /// The inputs, or groups of them, that it reads. Without this, all.
    reads: Option<Vec<String>>,
    /// The size of each hidden layer.
    hidden: Vec<usize>,
}

impl ControllerSection {
    fn gains(&self, interface: &Interface) -> Result<Vec<f32>, BadSetting> {
        let inputs = interface.inputs.len();
        let gains = self.gains.clone().unwrap_or_else(|| vec![1.0; inputs]);
        require(
            gains.len() == inputs,
            "gains",
            format!("needs one number for each of the {inputs} inputs"),
        )
        .map(|()| gains)
    }

    pub(super) fn network(
        &self,
        interface: &Interface,
        wiring: Wiring,
    ) -> Result<Form, BadSetting> {
        let (gains, outputs) = (self.gains(interface)?, interface.outputs.len());
        Ok(Form::Network(Architecture { gains, hidden: self.hidden.clone(), outputs, wiring }))
    }

    pub(super) fn coordination(&self, interface: &Interface) -> Result<Coordination, BadSetting> {
        let gains = self.gains(interface)?;
        let network = |key: &str, name: &str, reads: &Option<Vec<_>>, hidden: &[usize], outputs| {
            check_name(&format!("{key}.name"), name)?;
            require(
                name != "body",
                format!("{key}.name"),
                "the genes of the robot's body have this name",
            )?;
            let reads =
                find_words(&format!("{key}.reads"), reads.as_deref(), &[], &interface.inputs)?;
            let (gains, hidden) =
                (reads.iter().map(|&input| gains[input]).collect(), hidden.to_vec());
            let architecture = Architecture { gains, hidden, outputs, wiring: Wiring::FeedForward };
            Ok::<_, BadSetting>(Module { name: name.to_owned(), reads, architecture })
        };
        let module = |(index, it): (usize, &ModuleSection)| {
            network(
                &format!("module.{index}"),
                &it.name,
                &it.reads,
                &it.hidden,
                interface.outputs.len(),
            )
        };
        let CoordinatorSection { reads, hidden } = &self.coordinator;
        self.active()?;
        Ok(Coordination {
            inputs: gains.len(),
            modules: self.module.iter().enumerate().map(module).collect::<Result<_, _>>()?,
            coordinator: network("coordinator", "coordinator", reads, hidden, self.module.len())?,
        })
    }

    /// The indices of the modules that can drive.
    pub fn active(&self) -> Result<Vec<usize>, BadSetting> {
        let names = || self.module.iter().map(|it| &it.name);
        let Some(active) = &self.active else { return Ok((0..self.module.len()).collect()) };
        require(!active.is_empty(), "active", "name at least one module")?;
        match active.iter().find(|&name| names().all(|own| own != name)) {
            Some(name) => Err(BadSetting::unknown("active", "module", name, names())),
            None => Ok((0..self.module.len())
                .filter(|&at| active.contains(&self.module[at].name))
                .collect()),
        }
    }
}
