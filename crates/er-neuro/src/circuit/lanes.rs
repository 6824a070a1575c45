//! Running sixteen circuits at once, whatever their shapes.
//!
//! A neuron has a term for each source and delay that any lane links to it. A lane that lacks the link
//! has a weight of zero there. Every source is kept finite, so that adds exactly nothing, and terms are
//! in the order of every circuit's own links, so no lane's sum depends on its neighbours. Related
//! circuits share most of their terms.

use er_lanes::maths::logistic;
use er_lanes::setting::{BadSetting, require_within};
use er_lanes::{Controller, LANES, LaneSet, Lanes, Noise, Real, Seed, Simd, Wide, dispatch};

use super::plasticity::{Synapse, unrest};
use super::{Circuit, Dynamics, Link, Plasticity, Source};

/// An input is held within this.
const LARGEST_INPUT: f32 = 1e30;

/// Sixteen circuits: a [`Controller`]. Inspecting one gives the activity of each of its neurons.
///
/// A lane with plastic links must be reset after it is loaded, which gives them their first weights.
///
/// # Panics
/// Loading a circuit that its dynamics do not [`admit`](Dynamics::admit) may panic.
#[derive(Clone, Debug)]
pub struct Circuits {
    dynamics: Dynamics,
    deviation: f32,
    noise: Noise,
    cells: Vec<Cell>,
    /// How many neurons each lane has, and the most of those.
    sizes: [usize; LANES],
    used: usize,
    /// A ring of rows, each of the inputs and then the activities, with the newest at `head`. Its length
    /// is a power of two.
    history: Vec<Lanes>,
    head: usize,
    outputs: Vec<Lanes>,
}

/// One neuron in every lane.
#[derive(Clone, Debug, Default)]
struct Cell {
    potential: Lanes,
    /// The share of the way to its drive that the potential goes in a step.
    pace: Lanes,
    bias: Lanes,
    gain: Lanes,
    /// 1 in the lanes that have it.
    presence: Lanes,
    terms: Vec<Term>,
    /// One for each term.
    weights: Vec<Lanes>,
    /// The same, if weights can change.
    synapses: Vec<Synapse>,
}

#[derive(Clone, Copy, Debug)]
struct Term {
    /// The column of its source, and its delay.
    key: (u16, u8),
    /// How far past the head of the history that is.
    offset: u32,
    lanes: LaneSet,
}

impl Circuits {
    /// Circuits that add noise of this standard `deviation` to each activity in each Euler step.
    pub fn new(dynamics: Dynamics, deviation: f32) -> Result<Self, BadSetting> {
        dynamics.check()?;
        require_within("noise", deviation, 0.0..=1.0)?;
        let rows = dynamics.ranges.delay.high as usize + 1;
        Ok(Self {
            deviation,
            noise: Noise::default(),
            cells: vec![Cell::default(); dynamics.neurons],
            sizes: [0; LANES],
            used: dynamics.outputs,
            history: vec![
                Lanes::ZERO;
                (rows * (dynamics.inputs + dynamics.neurons)).next_power_of_two()
            ],
            head: 0,
            outputs: vec![Lanes::ZERO; dynamics.outputs],
            dynamics,
        })
    }

    /// The share of each lane's neurons that are within the band where homeostasis leaves them be.
    pub fn homeostasis(&self) -> Lanes {
        let mut shares = Lanes::ZERO;
        dispatch!(simd => shares.store(self.share_at_ease(simd)));
        shares
    }

    #[inline(always)]
    fn share_at_ease<S: Simd>(&self, simd: S) -> Wide<S> {
        let zero = Wide::splat(simd, 0.0);
        let (mut at_ease, mut all) = (zero, zero);
        for cell in &self.cells[..self.used] {
            let (presence, is_at_ease) =
                (cell.presence.load(simd), unrest(cell.excitement(simd)).equals(zero));
            (at_ease, all) = (at_ease + Wide::select(is_at_ease, presence, zero), all + presence);
        }
        at_ease / all
    }

    fn column(&mut self, column: usize) -> &mut Lanes {
        let last = self.history.len() - 1;
        &mut self.history[(self.head + column) & last]
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, inputs: &[Lanes]) {
        let Self { dynamics, deviation, noise, cells, used, history, head, outputs, .. } = self;
        assert_eq!(inputs.len(), dynamics.inputs, "wrong number of inputs for these circuits");
        let (cells, last) = (&mut cells[..*used], history.len() - 1);
        let history = &mut history[..=last];
        for _ in 0..dynamics.substeps {
            for (column, input) in inputs.iter().enumerate() {
                history[(*head + column) & last]
                    .store(input.load(simd).within(-LARGEST_INPUT, LARGEST_INPUT));
            }
            for (column, cell) in (inputs.len()..).zip(&mut *cells) {
                let post = history[(*head + column) & last].load(simd);
                cell.integrate(post, dynamics.plasticity, history, *head);
            }
            *head = head.wrapping_sub(dynamics.inputs + dynamics.neurons) & last;
            for (index, cell) in cells.iter().enumerate() {
                let mut activity = logistic(cell.excitement(simd));
                if *deviation > 0.0 {
                    activity =
                        (activity + noise.normal(simd, index as u32) * *deviation).within(0.0, 1.0);
                }
                history[(*head + inputs.len() + index) & last].store(activity);
            }
            noise.advance(simd);
        }
        for (column, output) in (inputs.len()..).zip(outputs) {
            output.store(history[(*head + column) & last].load(simd));
        }
    }
}

impl Cell {
    #[inline(always)]
    fn excitement<S: Simd>(&self, simd: S) -> Wide<S> {
        self.gain.load(simd) * (self.potential.load(simd) + self.bias.load(simd))
    }

    /// One Euler step of its potential and its weights, given its own activity as `post`.
    #[inline(always)]
    fn integrate<S: Simd>(
        &mut self,
        post: Wide<S>,
        plasticity: Plasticity,
        history: &[Lanes],
        head: usize,
    ) {
        let (simd, last) = (post.token(), history.len() - 1);
        let mut drive = post.constant(0.0);
        for (term, weight) in self.terms.iter().zip(&self.weights) {
            drive = drive
                + weight.load(simd) * history[(head + term.offset as usize) & last].load(simd);
        }
        if plasticity != Plasticity::None {
            let unrest = unrest(self.excitement(simd));
            for ((term, weight), synapse) in
                self.terms.iter().zip(&mut self.weights).zip(&mut self.synapses)
            {
                let pre = history[(head + term.offset as usize) & last].load(simd).within(0.0, 1.0);
                weight.store(if plasticity == Plasticity::Hebbian {
                    synapse.associate(pre, post)
                } else {
                    synapse.regulate(pre, post, unrest)
                });
            }
        }
        let potential = self.potential.load(simd);
        self.potential.store(potential + self.pace.load(simd) * (drive - potential));
    }

    /// Makes these the `links` of `lane`, and drops any term that no lane is left with.
    fn wire(&mut self, lane: usize, links: &[Link], dynamics: &Dynamics) {
        let (width, is_plastic) =
            (dynamics.inputs + dynamics.neurons, dynamics.plasticity != Plasticity::None);
        let mut at = 0;
        for link in links {
            let column = match link.from {
                Source::Input(input) => input,
                Source::Neuron(neuron) => dynamics.inputs as u16 + neuron,
            };
            let key = (column, link.delay);
            while self.terms.get(at).is_some_and(|term| term.key < key) {
                at += self.unlink(at, lane, dynamics);
            }
            if self.terms.get(at).is_none_or(|term| term.key != key) {
                let offset = u32::from(link.delay) * width as u32 + u32::from(column);
                self.terms.insert(at, Term { key, offset, lanes: LaneSet::NONE });
                self.weights.insert(at, Lanes::ZERO);
                if is_plastic {
                    self.synapses.insert(at, Synapse::default());
                }
            }
            self.terms[at].lanes.set(lane, true);
            self.set(at, lane, link, dynamics);
            at += 1;
        }
        while at < self.terms.len() {
            at += self.unlink(at, lane, dynamics);
        }
    }

    /// Takes `lane` out of the term `at` this index. Returns 1 if the term is still there, or else 0.
    fn unlink(&mut self, at: usize, lane: usize, dynamics: &Dynamics) -> usize {
        self.terms[at].lanes.set(lane, false);
        if !self.terms[at].lanes.is_empty() {
            self.set(at, lane, &Link::new(Source::Input(0), 0, 0.0), dynamics);
            return 1;
        }
        self.terms.remove(at);
        self.weights.remove(at);
        if !self.synapses.is_empty() {
            self.synapses.remove(at);
        }
        0
    }

    #[inline]
    fn set(&mut self, at: usize, lane: usize, link: &Link, dynamics: &Dynamics) {
        self.weights[at][lane] = link.weight;
        if let Some(synapse) = self.synapses.get_mut(at) {
            synapse.load(lane, link, dynamics);
        }
    }
}

impl Controller for Circuits {
    type Genome = Circuit;

    fn load(&mut self, lane: usize, circuit: &Circuit) {
        let Self { dynamics, cells, sizes, used, .. } = self;
        let (dt, mut links) = (dynamics.step / dynamics.substeps as f32, &circuit.links[..]);
        let before = std::mem::replace(&mut sizes[lane], circuit.neurons.len());
        for (index, cell) in cells[..before.max(circuit.neurons.len())].iter_mut().enumerate() {
            let own = links.partition_point(|link| usize::from(link.to) == index);
            cell.wire(lane, links.split_off(..own).unwrap_or_default(), dynamics);
            let values = circuit
                .neurons
                .get(index)
                .map(|it| [(dt / it.tau).min(1.0), it.bias, it.gain, 1.0]);
            [cell.pace[lane], cell.bias[lane], cell.gain[lane], cell.presence[lane]] =
                values.unwrap_or_default();
        }
        *used = sizes.iter().copied().fold(dynamics.outputs, usize::max);
    }

    fn reset(&mut self, lane: usize, seed: Seed) {
        self.noise.reset(lane, seed.child(0));
        let (mut stream, Dynamics { inputs, neurons, plasticity, ranges, .. }) =
            (seed.child(1).stream(), self.dynamics);
        for column in 0..inputs + self.sizes[lane] {
            let cell = column.checked_sub(inputs).map(|index| &self.cells[index]);
            let value = cell.map_or(0.0, |cell| logistic(cell.gain[lane] * cell.bias[lane]));
            for row in 0..=ranges.delay.high as usize {
                self.column(row * (inputs + neurons) + column)[lane] = value;
            }
        }
        for Cell { potential, terms, weights, synapses, .. } in &mut self.cells[..self.sizes[lane]]
        {
            potential[lane] = 0.0;
            for ((synapse, weight), term) in synapses.iter_mut().zip(weights).zip(&*terms) {
                if term.lanes.contains(lane) {
                    weight[lane] = synapse.reset(lane, plasticity, &mut stream);
                }
            }
        }
    }

    fn act(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        dispatch!(simd => self.step(simd, inputs));
        &self.outputs
    }

    /// A potential that is once not finite stays so.
    fn has_diverged(&self, lane: usize) -> bool {
        self.cells[..self.sizes[lane]].iter().any(|cell| !cell.potential[lane].is_finite())
    }

    fn inspect(&self, lane: usize, values: &mut Vec<f32>) {
        let (first, last) = (self.head + self.dynamics.inputs, self.history.len() - 1);
        values.extend((first..first + self.sizes[lane]).map(|at| self.history[at & last][lane]));
    }
}

/// One circuit at work, without noise. It gives the same bits as a lane of [`Circuits`].
#[derive(Clone, Debug)]
pub struct RunningCircuit {
    lanes: Circuits,
    inputs: Vec<Lanes>,
    activities: Vec<f32>,
}

impl RunningCircuit {
    /// The `circuit` at the start of a trial.
    pub fn new(dynamics: Dynamics, circuit: &Circuit) -> Result<Self, BadSetting> {
        dynamics.admit(circuit)?;
        let mut lanes = Circuits::new(dynamics, 0.0)?;
        lanes.load(0, circuit);
        lanes.reset(0, Seed::default());
        Ok(Self { lanes, inputs: Vec::new(), activities: Vec::new() })
    }

    /// Takes a step, and returns the activity of every neuron. The first are the outputs.
    ///
    /// # Panics
    /// If the number of inputs is not that of its dynamics.
    pub fn step(&mut self, inputs: &[f32]) -> &[f32] {
        self.inputs.clear();
        self.inputs.extend(inputs.iter().copied().map(Lanes::splat));
        self.lanes.act(&self.inputs);
        self.activities.clear();
        self.lanes.inspect(0, &mut self.activities);
        &self.activities
    }

    /// The potential of each neuron.
    pub fn potentials(&self) -> impl Iterator<Item = f32> {
        self.lanes.cells[..self.lanes.sizes[0]].iter().map(|cell| cell.potential[0])
    }

    /// The present weight of each link, in order.
    pub fn weights(&self) -> impl Iterator<Item = f32> {
        self.lanes.cells.iter().flat_map(|cell| &cell.weights).map(|weight| weight[0])
    }

    /// Starts another trial. `seed` names the first weights of Hebbian links.
    pub fn reset(&mut self, seed: Seed) {
        self.lanes.reset(0, seed);
    }
}
