//! Behaviour modules under a coordinator (Urzelai, Floreano, Dorigo and Colombetti, 1998).
//!
//! Each module is a network with inputs of its own. One more network, the coordinator, has an output
//! for each module, and the module with the highest drives. The first wins a tie.

use er_lanes::setting::{BadSetting, require, require_within};
use er_lanes::{Controller, LANES, Lanes, Seed};
use serde::{Deserialize, Serialize};

use crate::{Architecture, Networks};

/// A network that reads some of a controller's inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Module {
    /// What it is called.
    pub name: String,
    /// The indices of those inputs.
    pub reads: Vec<usize>,
    /// Its shape.
    pub architecture: Architecture,
}

/// The shape of a controller of modules. Its weights are those of each of its
/// [`networks`](Self::networks) in turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Coordination {
    /// How many inputs the whole has.
    pub inputs: usize,
    /// Each gives all its outputs.
    pub modules: Vec<Module>,
    /// It chooses between them.
    pub coordinator: Module,
}

impl Coordination {
    /// The modules, and then the coordinator.
    pub fn networks(&self) -> impl Iterator<Item = &Module> {
        self.modules.iter().chain([&self.coordinator])
    }

    /// Refuses a shape whose parts do not fit together.
    pub fn check(&self) -> Result<(), BadSetting> {
        require_within("module", self.modules.len(), 1..=64)?;
        for (index, Module { name, reads, architecture }) in self.networks().enumerate() {
            let (key, outputs) = match self.modules.get(index) {
                Some(_) => (format!("module.{index}"), self.modules[0].architecture.outputs),
                None => ("coordinator".to_owned(), self.modules.len()),
            };
            architecture.check().map_err(|bad| bad.under(&key))?;
            let fits = architecture.inputs() == reads.len() && architecture.outputs == outputs;
            require(
                fits && reads.iter().all(|&input| input < self.inputs),
                &key,
                "its inputs or outputs do not fit",
            )?;
            let is_new = self.networks().skip(index + 1).all(|later| later.name != *name);
            require(is_new, format!("{key}.name"), format!("`{name}` is taken"))?;
        }
        Ok(())
    }
}

/// Sixteen such controllers: a [`Controller`]. Inspecting one gives the index of the module that drove
/// its first member.
#[derive(Clone, Debug)]
pub struct Coordinated {
    shape: Coordination,
    /// One for each of the shape's.
    networks: Vec<Networks>,
    active: Vec<usize>,
    members: usize,
    seen: Vec<Lanes>,
    /// For each member, the highest bid so far and its module.
    winners: Vec<[Lanes; 2]>,
    outputs: Vec<Lanes>,
}

impl Coordinated {
    /// For teams with this many `members`. Only the modules with the `active` indices can drive.
    pub fn new(
        shape: Coordination,
        active: Vec<usize>,
        members: usize,
    ) -> Result<Self, BadSetting> {
        shape.check()?;
        let exist = active.iter().all(|&module| module < shape.modules.len());
        require(exist && !active.is_empty(), "active", "name at least one module")?;
        let networks =
            shape.networks().map(|it| Networks::for_team(it.architecture.clone(), members));
        Ok(Self {
            networks: networks.collect::<Result<_, _>>()?,
            outputs: vec![Lanes::ZERO; shape.modules[0].architecture.outputs * members],
            winners: vec![[Lanes::ZERO; 2]; members],
            seen: Vec::new(),
            shape,
            active,
            members,
        })
    }
}

/// Makes `target` `value` in the lanes where `wins`.
#[inline(always)]
fn replace(target: &mut Lanes, value: Lanes, wins: [bool; LANES]) {
    target.0 = std::array::from_fn(|lane| if wins[lane] { value[lane] } else { target[lane] });
}

impl Controller for Coordinated {
    type Genome = [f32];

    fn load(&mut self, lane: usize, mut weights: &[f32]) {
        for (network, module) in self.networks.iter_mut().zip(self.shape.networks()) {
            network.load(
                lane,
                weights.split_off(..module.architecture.weight_count()).unwrap_or_default(),
            );
        }
    }

    fn reset(&mut self, lane: usize, seed: Seed) {
        self.networks.iter_mut().for_each(|network| network.reset(lane, seed));
    }

    fn act(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        let Self { shape, networks, active, members, seen, winners, outputs } = self;
        let gather = |seen: &mut Vec<Lanes>, module: &Module| {
            seen.clear();
            for member in 0..*members {
                seen.extend(module.reads.iter().map(|input| inputs[member * shape.inputs + input]));
            }
        };
        let (modules, coordinator) = networks.split_at_mut(shape.modules.len());
        gather(seen, &shape.coordinator);
        let (bids, each) = (coordinator[0].act(seen), outputs.len() / *members);
        for (order, &module) in active.iter().enumerate() {
            gather(seen, &shape.modules[module]);
            let proposals =
                modules[module].act(seen).chunks(each).zip(bids.chunks(shape.modules.len()));
            for ((proposal, bids), (outputs, [highest, winner])) in
                proposals.zip(outputs.chunks_mut(each).zip(&mut *winners))
            {
                let wins =
                    std::array::from_fn(|lane| order == 0 || bids[module][lane] > highest[lane]);
                replace(highest, bids[module], wins);
                replace(winner, Lanes::splat(module as f32), wins);
                outputs
                    .iter_mut()
                    .zip(proposal)
                    .for_each(|(output, &value)| replace(output, value, wins));
            }
        }
        outputs
    }

    fn inspect(&self, lane: usize, values: &mut Vec<f32>) {
        values.push(self.winners[0][1][lane]);
    }
}
