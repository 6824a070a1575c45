//! One step of a network, written once for a plain number and for lanes.

use er_lanes::maths::{logistic, tanh};
use er_lanes::{Lanes, Real};

use crate::weights::Weights;
use crate::{Architecture, Feedback, Wiring};

/// A network's activity, in cells of one number or of one per lane.
#[derive(Clone, Debug)]
pub(crate) struct Cells<C> {
    architecture: Architecture,
    /// What the first layer reads: the inputs times their gains, then the context. Any cells follow.
    sources: Vec<C>,
    /// The weighted sums of a layer with gates.
    gates: Vec<C>,
    /// The hidden layers and the last layer, one after another.
    units: Vec<C>,
    outputs: Vec<C>,
    /// Which copy of a gated network drove the outputs.
    copy: C,
}

impl<C: Copy + Default> Cells<C> {
    pub fn new(architecture: Architecture) -> Self {
        let zeros = |length| vec![C::default(); length];
        Self {
            sources: zeros(architecture.inputs() + architecture.memory()),
            gates: zeros(architecture.sums(0) * architecture.context()),
            units: zeros(architecture.hidden.iter().sum::<usize>() + architecture.last_layer()),
            outputs: zeros(architecture.outputs),
            copy: C::default(),
            architecture,
        }
    }

    /// What the network remembers of the last step.
    pub fn context(&mut self) -> &mut [C] {
        &mut self.sources[self.architecture.inputs()..]
    }

    #[inline(always)]
    pub fn step<R: Real<Cell = C>>(
        &mut self,
        token: R::Token,
        weights: &mut impl Weights<R>,
        inputs: &[C],
    ) -> &[C] {
        let Self { architecture, sources, gates, units, outputs, copy: last_copy } = self;
        assert_eq!(inputs.len(), architecture.inputs(), "wrong number of inputs for this network");
        let hidden = &architecture.hidden[..];
        let last = units.len() - architecture.last_layer();
        for ((input, &gain), source) in inputs.iter().zip(&architecture.gains).zip(&mut *sources) {
            (R::read(token, input) * gain).write(source);
        }

        match &architecture.wiring {
            Wiring::FeedForward => {
                propagate::<R>(token, hidden, weights, sources, units);
                squash::<R>(token, &units[last..], outputs);
            }
            Wiring::Recurrent(feedback @ (Feedback::Gru | Feedback::Lstm)) => {
                let (first, later) = units.split_at_mut(hidden[0]);
                if *feedback == Feedback::Gru {
                    gru::<R>(token, weights, sources, gates, first);
                } else {
                    lstm::<R>(token, weights, sources, gates, first);
                }
                copy::<R>(token, first, &mut sources[inputs.len()..]);
                propagate::<R>(token, &hidden[1..], weights, first, later);
                squash::<R>(token, &units[last..], outputs);
            }
            Wiring::Recurrent(feedback) => {
                propagate::<R>(token, hidden, weights, sources, units);
                squash::<R>(token, &units[last..], outputs);
                let context = &mut sources[inputs.len()..];
                match feedback {
                    Feedback::Memory(_) => {
                        squash::<R>(token, &units[last + outputs.len()..], context)
                    }
                    Feedback::Outputs => copy::<R>(token, outputs, context),
                    _ => copy::<R>(token, units, context),
                }
            }
            Wiring::Gated { gates } => {
                let mut chosen = R::splat(token, 0.0);
                for (bit, &gate) in gates.iter().enumerate() {
                    let open = chosen.constant(0.5).below(R::read(token, &inputs[gate]));
                    chosen = R::select(open, chosen + (1 << bit) as f32, chosen);
                }
                chosen.write(last_copy);
                for number in 0..1 << gates.len() {
                    propagate::<R>(token, hidden, weights, sources, units);
                    let drives = chosen.equals(chosen.constant(number as f32));
                    for (sum, output) in units[last..].iter().zip(outputs.iter_mut()) {
                        let value = logistic(R::read(token, sum));
                        R::select(drives, value, R::read(token, output)).write(output);
                    }
                }
            }
            Wiring::EmergentModular { modules } => {
                propagate::<R>(token, hidden, weights, sources, units);
                let (pairs, _) = units[last..].as_chunks();
                for (number, output) in outputs.iter_mut().enumerate() {
                    let rivals = &pairs[number * modules..][..*modules];
                    logistic(arbitrate::<R>(token, rivals)).write(output);
                }
            }
        }
        outputs
    }
}

impl Cells<Lanes> {
    /// See [`Networks`](crate::Networks).
    pub fn inspect(&self, lane: usize, values: &mut Vec<f32>) {
        let (hidden, last) = self.units.split_at(self.units.len() - self.architecture.last_layer());
        if let Wiring::Gated { .. } = self.architecture.wiring {
            return values.push(self.copy[lane]);
        }
        values.extend(
            hidden.iter().map(|unit| unit[lane]).chain(last.iter().map(|sum| logistic(sum[lane]))),
        );
        if let Wiring::EmergentModular { modules } = self.architecture.wiring {
            // The contest is held again, with each module's number in the place of its driver.
            let winner = |units: &[Lanes]| {
                let bids = units.iter().skip(1).step_by(2).zip(0_u16..);
                arbitrate::<f32>(
                    (),
                    &bids.map(|(bid, number)| [number.into(), bid[lane]]).collect::<Vec<_>>(),
                )
            };
            values.extend(last.chunks(2 * modules).map(winner));
        }
    }
}

/// Activates a `layer` of gated recurrent units. It spoils the context.
#[inline(always)]
fn gru<R: Real>(
    token: R::Token,
    weights: &mut impl Weights<R>,
    sources: &mut [R::Cell],
    sums: &mut [R::Cell],
    layer: &mut [R::Cell],
) {
    let (size, first) = (layer.len(), sources.len() - layer.len());
    let (gates, news) = sums.split_at_mut(2 * size);
    weights.weigh(token, sources, gates);
    copy::<R>(token, &sources[first..], layer);
    for (context, reset) in sources[first..].iter_mut().zip(&*gates) {
        (R::read(token, context) * logistic(R::read(token, reset))).write(context);
    }
    weights.weigh(token, sources, news);
    for ((unit, update), new) in layer.iter_mut().zip(&gates[size..]).zip(&*news) {
        let new = tanh(R::read(token, new));
        (new + logistic(R::read(token, update)) * (R::read(token, unit) - new)).write(unit);
    }
}

/// The same for long short-term memories.
#[inline(always)]
fn lstm<R: Real>(
    token: R::Token,
    weights: &mut impl Weights<R>,
    sources: &mut [R::Cell],
    sums: &mut [R::Cell],
    layer: &mut [R::Cell],
) {
    let size = layer.len();
    let (sources, cells) = sources.split_at_mut(sources.len() - size);
    weights.weigh(token, sources, sums);
    for (at, (unit, cell)) in layer.iter_mut().zip(cells).enumerate() {
        let (input, forget) =
            (logistic(R::read(token, &sums[at])), logistic(R::read(token, &sums[size + at])));
        let kept =
            forget * R::read(token, cell) + input * tanh(R::read(token, &sums[2 * size + at]));
        kept.write(cell);
        (logistic(R::read(token, &sums[3 * size + at])) * tanh(kept)).write(unit);
    }
}

/// Activates the hidden layers in `units`, and leaves the last layer there as weighted sums.
#[inline(always)]
fn propagate<R: Real>(
    token: R::Token,
    hidden: &[usize],
    weights: &mut impl Weights<R>,
    inputs: &[R::Cell],
    mut units: &mut [R::Cell],
) {
    let mut sources = inputs;
    for &size in hidden {
        let (layer, later) = units.split_at_mut(size);
        weights.weigh(token, sources, layer);
        for unit in layer.iter_mut() {
            logistic(R::read(token, unit)).write(unit);
        }
        (sources, units) = (layer, later);
    }
    weights.weigh(token, sources, units);
}

/// The weighted sum of the driver with the most active selector.
///
/// Selectors are compared before the logistic, which keeps their order and would only add ties.
#[inline(always)]
fn arbitrate<R: Real>(token: R::Token, rivals: &[[R::Cell; 2]]) -> R {
    let mut winner = R::read(token, &rivals[0][0]);
    let mut highest = R::read(token, &rivals[0][1]);
    for [driver, selector] in &rivals[1..] {
        let bid = R::read(token, selector);
        winner = R::select(highest.below(bid), R::read(token, driver), winner);
        highest = bid.greater(highest);
    }
    winner
}

#[inline(always)]
fn squash<R: Real>(token: R::Token, sums: &[R::Cell], values: &mut [R::Cell]) {
    for (sum, value) in sums.iter().zip(values) {
        logistic(R::read(token, sum)).write(value);
    }
}

#[inline(always)]
fn copy<R: Real>(token: R::Token, from: &[R::Cell], to: &mut [R::Cell]) {
    for (from, to) in from.iter().zip(to) {
        R::read(token, from).write(to);
    }
}
