//! A team whose members each run a copy of one circuit.

use er_lanes::setting::BadSetting;
use er_lanes::{Controller, Lanes, Seed};
use er_neuro::{Circuit, Circuits, Dynamics, Plasticity};

/// Inspecting it gives the activities of its first member.
pub(super) struct CircuitTeam {
    members: Vec<Circuits>,
    is_homeostatic: bool,
    outputs: Vec<Lanes>,
}

impl CircuitTeam {
    pub fn new(dynamics: Dynamics, noise: f32, members: usize) -> Result<Self, BadSetting> {
        Ok(Self {
            members: vec![Circuits::new(dynamics, noise)?; members],
            is_homeostatic: dynamics.plasticity == Plasticity::Homeostatic,
            outputs: Vec::new(),
        })
    }

    /// That of each member, if they are homeostatic.
    pub fn homeostasis(&self) -> impl Iterator<Item = Lanes> {
        self.members.iter().filter(|_| self.is_homeostatic).map(Circuits::homeostasis)
    }
}

impl Controller for CircuitTeam {
    type Genome = Circuit;

    fn load(&mut self, lane: usize, circuit: &Circuit) {
        self.members.iter_mut().for_each(|member| member.load(lane, circuit));
    }

    fn reset(&mut self, lane: usize, seed: Seed) {
        self.members
            .iter_mut()
            .zip(0..)
            .for_each(|(member, index)| member.reset(lane, seed.child(index)));
    }

    fn act(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        if self.members.len() == 1 {
            return self.members[0].act(inputs);
        }
        let width = inputs.len() / self.members.len();
        self.outputs.clear();
        for (index, member) in self.members.iter_mut().enumerate() {
            self.outputs.extend_from_slice(member.act(&inputs[index * width..][..width]));
        }
        &self.outputs
    }

    fn has_diverged(&self, lane: usize) -> bool {
        self.members.iter().any(|member| member.has_diverged(lane))
    }

    fn inspect(&self, lane: usize, values: &mut Vec<f32>) {
        self.members[0].inspect(lane, values);
    }
}
