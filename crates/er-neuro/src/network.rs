//! Networks to run: one alone, or sixteen in lanes.

use er_lanes::setting::{BadSetting, require};
use er_lanes::{Controller, Lanes, Simd, Wide, dispatch};

use crate::Architecture;
use crate::forward::Cells;

/// One network with its weights. It gives the same bits as a lane of [`Networks`].
#[derive(Clone, Debug)]
pub struct Network(Cells<f32>);

impl Network {
    /// The network of this shape with these `weights`, in the order that [`Architecture`] gives.
    pub fn new(architecture: Architecture, weights: &[f32]) -> Result<Self, BadSetting> {
        architecture.check()?;
        let (needed, given) = (architecture.weight_count(), weights.len());
        require(needed == given, "weights", format!("the network needs {needed}, not {given}"))?;
        let mut cells = Cells::new(architecture);
        cells.weights.copy_from_slice(weights);
        Ok(Self(cells))
    }

    /// The outputs for one step.
    ///
    /// # Panics
    /// If the number of inputs is not the architecture's.
    pub fn step(&mut self, inputs: &[f32]) -> &[f32] {
        self.0.step::<f32>((), inputs)
    }

    /// Forgets earlier steps.
    pub fn reset(&mut self) {
        self.0.context().fill(0.0);
    }
}

/// Sixteen networks of one shape, each with its own weights: a [`Controller`].
#[derive(Clone, Debug)]
pub struct Networks(Cells<Lanes>);

impl Networks {
    /// Networks of this shape, with every weight zero.
    pub fn new(architecture: Architecture) -> Result<Self, BadSetting> {
        architecture.check()?;
        Ok(Self(Cells::new(architecture)))
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, inputs: &[Lanes]) -> &[Lanes] {
        self.0.step::<Wide<S>>(simd, inputs)
    }
}

impl Controller for Networks {
    type Genome = [f32];

    fn load(&mut self, lane: usize, weights: &[f32]) {
        assert_eq!(weights.len(), self.0.weights.len(), "wrong number of weights for this network");
        for (cell, &weight) in self.0.weights.iter_mut().zip(weights) {
            cell[lane] = weight;
        }
    }

    fn reset(&mut self, lane: usize) {
        self.0.context().iter_mut().for_each(|cell| cell[lane] = 0.0);
    }

    fn act(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        dispatch!(simd => self.step(simd, inputs))
    }
}
