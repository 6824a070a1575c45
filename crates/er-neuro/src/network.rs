//! Networks to run: one alone, or sixteen in lanes.

use er_lanes::setting::{BadSetting, require};
use er_lanes::{Controller, Lanes, Seed, Simd, Wide, dispatch};

use crate::Architecture;
use crate::forward::Cells;
use crate::tiles::LaneWeights;

/// One network with its weights. It gives the same bits as a lane of [`Networks`].
#[derive(Clone, Debug)]
pub struct Network {
    cells: Cells<f32>,
    weights: Vec<f32>,
}

impl Network {
    /// The network of this shape with these `weights`, in the order that [`Architecture`] gives.
    pub fn new(architecture: Architecture, weights: &[f32]) -> Result<Self, BadSetting> {
        architecture.check()?;
        let (needed, given) = (architecture.weight_count(), weights.len());
        require(needed == given, "weights", format!("the network needs {needed}, not {given}"))?;
        Ok(Self { cells: Cells::new(architecture), weights: weights.to_vec() })
    }

    /// The outputs for one step.
    ///
    /// # Panics
    /// If the number of inputs is not the architecture's.
    pub fn step(&mut self, inputs: &[f32]) -> &[f32] {
        self.cells.step::<f32>((), &mut &self.weights[..], inputs)
    }

    /// Forgets earlier steps.
    pub fn reset(&mut self) {
        self.cells.context().fill(0.0);
    }
}

/// Sixteen networks of one shape, each with its own weights: a [`Controller`].
///
/// Each may drive a team. Its members share the weights and have a memory each; inputs and outputs
/// are then listed member by member.
///
/// Inspecting one gives, for the first member, the activity of each unit past the first of its
/// [`layers`](Architecture::layers) unless it is gated, and then each of its
/// [`choices`](Architecture::choices).
#[derive(Clone, Debug)]
pub struct Networks {
    /// Its memory is the first member's.
    cells: Cells<Lanes>,
    weights: LaneWeights,
    inputs: usize,
    /// Those of the other members.
    memories: Vec<Vec<Lanes>>,
    outputs: Vec<Lanes>,
}

impl Networks {
    /// Networks of this shape, with every weight zero.
    pub fn new(architecture: Architecture) -> Result<Self, BadSetting> {
        Self::for_team(architecture, 1)
    }

    /// The same for teams with this many `members`.
    pub fn for_team(architecture: Architecture, members: usize) -> Result<Self, BadSetting> {
        architecture.check()?;
        require(members > 0, "members", "a team needs at least one")?;
        Ok(Self {
            inputs: architecture.inputs(),
            memories: vec![vec![Lanes::ZERO; architecture.memory()]; members - 1],
            outputs: vec![Lanes::ZERO; architecture.outputs * members],
            weights: LaneWeights::new(&architecture),
            cells: Cells::new(architecture),
        })
    }

    fn act_once(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        dispatch!(simd => self.step(simd, inputs))
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, inputs: &[Lanes]) -> &[Lanes] {
        self.cells.step::<Wide<S>>(simd, &mut self.weights.unused(), inputs)
    }

    #[inline(never)]
    fn act_in_turn(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        let (members, width) = (self.memories.len() + 1, self.inputs);
        assert_eq!(inputs.len(), members * width, "wrong number of inputs for this team");
        let mut all = std::mem::take(&mut self.outputs);
        let each = all.len() / members;
        // Backwards, so that the activity which is left to inspect is the first member's.
        for (member, outputs) in all.chunks_mut(each).enumerate().rev() {
            self.swap_memory(member);
            outputs.copy_from_slice(self.act_once(&inputs[member * width..][..width]));
            self.swap_memory(member);
        }
        self.outputs = all;
        &self.outputs
    }

    fn swap_memory(&mut self, member: usize) {
        if let Some(other) = member.checked_sub(1) {
            self.cells.context().swap_with_slice(&mut self.memories[other]);
        }
    }
}

impl Controller for Networks {
    type Genome = [f32];

    fn load(&mut self, lane: usize, weights: &[f32]) {
        self.weights.load(lane, weights);
    }

    fn reset(&mut self, lane: usize, _seed: Seed) {
        let others = self.memories.iter_mut().flatten();
        self.cells.context().iter_mut().chain(others).for_each(|cell| cell[lane] = 0.0);
    }

    fn act(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        if self.memories.is_empty() { self.act_once(inputs) } else { self.act_in_turn(inputs) }
    }

    fn inspect(&self, lane: usize, values: &mut Vec<f32>) {
        self.cells.inspect(lane, values);
    }
}
