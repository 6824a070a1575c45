//! One step of each kind of network, written on a tape. Each gives the bits of a lane.

use er_lanes::Real;
use er_lanes::maths::logistic;
use er_lanes::tape::{Tape, Taped, Term};

use crate::forward::Cells;
use crate::{Architecture, Circuit, Coordination, Dynamics, Source};

impl Architecture {
    /// The outputs for these `inputs`, with these `weights`.
    pub fn record(&self, tape: &Tape, weights: &[f32], inputs: &[Term]) -> Vec<Term> {
        let mut cells = Cells::new(self.clone());
        let weights: Vec<_> = weights.iter().copied().map(Term::Constant).collect();
        cells.context().fill_with(|| tape.cell(0.0));
        let (memory, outputs) = (
            cells.context().to_vec(),
            cells.step::<Taped>(tape, &mut &weights[..], inputs).to_vec(),
        );
        memory
            .into_iter()
            .zip(cells.context())
            .for_each(|(cell, value)| tape.remember(cell, *value));
        outputs
    }
}

impl Coordination {
    /// The same, if only the modules with the `active` indices can drive.
    pub fn record(
        &self,
        tape: &Tape,
        mut weights: &[f32],
        active: &[usize],
        inputs: &[Term],
    ) -> Vec<Term> {
        let each = self.networks().map(|module| {
            let own = weights.split_off(..module.architecture.weight_count()).unwrap_or_default();
            let outputs = module.architecture.record(
                tape,
                own,
                &module.reads.iter().map(|&at| inputs[at]).collect::<Vec<_>>(),
            );
            outputs.iter().map(|output| Taped::read(tape, output)).collect()
        });
        let all: Vec<Vec<_>> = each.collect();
        let bids = &all[self.modules.len()];
        let (mut highest, mut outputs) = (bids[active[0]], all[active[0]].clone());
        for &module in &active[1..] {
            let wins = highest.below(bids[module]);
            highest = Taped::select(wins, bids[module], highest);
            outputs
                .iter_mut()
                .zip(&all[module])
                .for_each(|(output, &own)| *output = Taped::select(wins, own, *output));
        }
        outputs.into_iter().map(|output| output.term).collect()
    }
}

impl Circuit {
    /// The same, with these `dynamics`, no noise and no plasticity.
    pub fn record(&self, tape: &Tape, dynamics: &Dynamics, inputs: &[Term]) -> Vec<Term> {
        let (read, dt) =
            (|term: Term| Taped::read(tape, &term), dynamics.step / dynamics.substeps as f32);
        let column = |source| match source {
            Source::Input(input) => usize::from(input),
            Source::Neuron(neuron) => inputs.len() + usize::from(neuron),
        };
        // For each source, its values from the newest back. A neuron's newest is remembered, and an input's is not.
        let mut depths = vec![0; inputs.len() + self.neurons.len()];
        self.links
            .iter()
            .for_each(|link| depths[column(link.from)] = depths[column(link.from)].max(link.delay));
        let firsts = inputs
            .iter()
            .map(|_| (0.0, 0))
            .chain(self.neurons.iter().map(|it| (logistic(it.gain * it.bias), 1)));
        let cells: Vec<Vec<_>> = firsts
            .zip(depths)
            .map(|((first, newest), depth)| (0..depth + newest).map(|_| tape.cell(first)).collect())
            .collect();
        let potential_cells: Vec<_> = self.neurons.iter().map(|_| tape.cell(0.0)).collect();
        let (mut history, mut potentials) = (cells.clone(), potential_cells.clone());
        for _ in 0..dynamics.substeps {
            history.iter_mut().zip(inputs).for_each(|(own, &input)| own.insert(0, input));
            for ((neuron, potential), index) in self.neurons.iter().zip(&mut potentials).zip(0..) {
                let terms = self.links_to(index).iter().map(|link| {
                    read(history[column(link.from)][usize::from(link.delay)]) * link.weight
                });
                let drive = terms.fold(read(Term::default()), |sum, term| sum + term);
                *potential = (read(*potential)
                    + (drive - read(*potential)) * (dt / neuron.tau).min(1.0))
                .term;
            }
            for ((neuron, &potential), own) in
                self.neurons.iter().zip(&potentials).zip(&mut history[inputs.len()..])
            {
                own.insert(0, logistic((read(potential) + neuron.bias) * neuron.gain).term);
            }
            history.iter_mut().for_each(|own| own.truncate(own.len() - 1));
        }
        let all = cells
            .concat()
            .into_iter()
            .zip(history.concat())
            .chain(potential_cells.into_iter().zip(potentials));
        all.for_each(|(cell, value)| tape.remember(cell, value));
        history[inputs.len()..][..dynamics.outputs].iter().map(|own| own[0]).collect()
    }
}
