//! Networks against a plain `f64` calculation, and lanes against one network alone.

use er_lanes::{Controller, LANES, Lanes, Seed};
use er_neuro::{Architecture, Feedback, Lesion, Modules, Network, Networks, Unit, Wiring};

fn nolfi() -> [Architecture; 5] {
    let net = |wiring| Architecture::new(7, 4, wiring);
    [
        net(Wiring::FeedForward),
        Architecture { hidden: vec![4], ..net(Wiring::FeedForward) },
        net(Wiring::Recurrent(Feedback::Memory(2))),
        net(Wiring::Gated { gates: vec![6] }),
        net(Wiring::EmergentModular { modules: 2 }),
    ]
}

fn assorted() -> Vec<Architecture> {
    let wirings = [
        Wiring::FeedForward,
        Wiring::Recurrent(Feedback::Memory(3)),
        Wiring::Recurrent(Feedback::Outputs),
        Wiring::Recurrent(Feedback::Hidden),
        Wiring::Recurrent(Feedback::Gru),
        Wiring::Recurrent(Feedback::Lstm),
        Wiring::Gated { gates: vec![4, 0] },
        Wiring::EmergentModular { modules: 3 },
    ];
    let deep = wirings.map(|wiring| Architecture {
        hidden: vec![9, 2],
        gains: vec![3.0, 1.0, -0.5, 1.0, 0.1],
        ..Architecture::new(5, 3, wiring)
    });
    nolfi().into_iter().chain(deep).chain([Architecture::new(0, 1, Wiring::FeedForward)]).collect()
}

fn random(count: usize, low: f32, high: f32, seed: Seed) -> Vec<f32> {
    let mut stream = seed.stream();
    (0..count).map(|_| stream.between(low, high)).collect()
}

/// One step as the documentation of `Architecture` tells it.
fn by_the_book(
    shape: &Architecture,
    weights: &[f32],
    inputs: &[f32],
    context: &mut Vec<f64>,
) -> Vec<f64> {
    let (last, fed_back, skipped) = match &shape.wiring {
        Wiring::FeedForward => (shape.outputs, 0, 0),
        Wiring::Recurrent(Feedback::Memory(units)) => (shape.outputs + units, *units, 0),
        Wiring::Recurrent(Feedback::Outputs) => (shape.outputs, shape.outputs, 0),
        Wiring::Recurrent(Feedback::Hidden) => (shape.outputs, shape.hidden[0], 0),
        Wiring::Recurrent(Feedback::Gru | Feedback::Lstm) => {
            return with_gates(shape, weights, inputs, context);
        }
        Wiring::Gated { gates } => {
            let copy = gates
                .iter()
                .rev()
                .fold(0, |copy, &gate| 2 * copy + usize::from(inputs[gate] > 0.5));
            (shape.outputs, 0, copy * (weights.len() >> gates.len()))
        }
        Wiring::EmergentModular { modules } => (shape.outputs * modules * 2, 0, 0),
    };
    context.resize(fed_back, 0.0);
    let mut weights = weights[skipped..].iter().map(|&weight| f64::from(weight));
    let mut layers = vec![
        inputs
            .iter()
            .zip(&shape.gains)
            .map(|(input, gain)| f64::from(input * gain))
            .chain(context.clone())
            .collect::<Vec<_>>(),
    ];
    for &size in shape.hidden.iter().chain([&last]) {
        let sources = layers.last().unwrap();
        let unit = |_| {
            let sum: f64 = [&1.0]
                .into_iter()
                .chain(sources)
                .map(|source| source * weights.next().unwrap())
                .sum();
            1.0 / (1.0 + libm::exp(-sum))
        };
        layers.push((0..size).map(unit).collect());
    }
    let top = layers.last().unwrap();
    match shape.wiring {
        Wiring::Recurrent(Feedback::Hidden) => context.clone_from(&layers[1]),
        Wiring::Recurrent(_) => *context = top[last - fed_back..].to_vec(),
        Wiring::EmergentModular { modules } => {
            let winner =
                |rivals: &[f64]| rivals.chunks(2).max_by(|a, b| a[1].total_cmp(&b[1])).unwrap()[0];
            return top.chunks(2 * modules).map(winner).collect();
        }
        _ => {}
    }
    top[..shape.outputs].to_vec()
}

/// The same for a first layer with gates. The `memory` is its units, and then their cells.
fn with_gates(
    shape: &Architecture,
    weights: &[f32],
    inputs: &[f32],
    memory: &mut Vec<f64>,
) -> Vec<f64> {
    let (size, mut weights) = (shape.hidden[0], weights.iter().map(|&weight| f64::from(weight)));
    let mut layer = |size: usize, sources: &[f64], squash: fn(f64) -> f64| -> Vec<f64> {
        (0..size)
            .map(|_| {
                squash(
                    [&1.0]
                        .into_iter()
                        .chain(sources)
                        .map(|source| source * weights.next().unwrap())
                        .sum(),
                )
            })
            .collect()
    };
    let logistic = |sum: f64| 1.0 / (1.0 + libm::exp(-sum));
    memory.resize(2 * size, 0.0);
    let (units, cells) = memory.split_at_mut(size);
    let inputs: Vec<_> =
        inputs.iter().zip(&shape.gains).map(|(input, gain)| f64::from(input * gain)).collect();
    let sources = [&inputs[..], units].concat();
    let [first, second] = [(); 2].map(|()| layer(size, &sources, logistic));
    if shape.wiring == Wiring::Recurrent(Feedback::Gru) {
        let heard: Vec<_> = units.iter().zip(first).map(|(unit, reset)| unit * reset).collect();
        let new = layer(size, &[inputs, heard].concat(), libm::tanh);
        (0..size).for_each(|at| units[at] = second[at] * units[at] + (1.0 - second[at]) * new[at]);
    } else {
        let (new, output) = (layer(size, &sources, libm::tanh), layer(size, &sources, logistic));
        for at in 0..size {
            cells[at] = second[at] * cells[at] + first[at] * new[at];
            units[at] = output[at] * libm::tanh(cells[at]);
        }
    }
    shape.hidden[1..]
        .iter()
        .chain([&shape.outputs])
        .fold(units.to_vec(), |sources, &size| layer(size, &sources, logistic))
}

#[test]
fn nolfis_five_have_their_numbers_of_weights() {
    assert_eq!(nolfi().map(|shape| shape.weight_count()), [32, 52, 60, 64, 128]);
}

#[test]
fn every_wiring_computes_what_its_documentation_says() {
    for shape in assorted() {
        for seed in (0..10).map(Seed) {
            let weights = random(shape.weight_count(), -2.0, 2.0, seed);
            let (mut network, mut context) =
                (Network::new(shape.clone(), &weights).unwrap(), Vec::new());
            for step in 0..5 {
                let inputs = random(shape.inputs(), 0.0, 1.0, seed.child(step));
                let expected = by_the_book(&shape, &weights, &inputs, &mut context);
                let outputs = network.step(&inputs);
                assert_eq!(outputs.len(), expected.len());
                let agree =
                    outputs.iter().zip(&expected).all(|(&a, b)| (f64::from(a) - b).abs() < 1e-4);
                assert!(agree, "{shape:?}: {outputs:?} against {expected:?}");
            }
        }
    }
}

#[test]
fn a_lane_gives_the_bits_of_one_network_even_after_a_reset() {
    let large = |shape| Architecture { hidden: vec![70, 45, 9], ..shape };
    let gated =
        [Feedback::Gru, Feedback::Lstm].map(|it| Architecture::new(5, 2, Wiring::Recurrent(it)));
    for shape in assorted().into_iter().chain(assorted().into_iter().chain(gated).map(large)) {
        let mut together = Networks::new(shape.clone()).unwrap();
        let load = |lane: usize| {
            let weights = random(shape.weight_count(), -10.0, 10.0, Seed(lane as u64 / 2));
            together.load(lane, &weights);
            Network::new(shape.clone(), &weights).unwrap()
        };
        let mut alone: Vec<_> = (0..LANES).map(load).collect();
        for step in 0..LANES {
            together.reset(step, Default::default());
            alone[step].reset();
            let lanes = |input| random(LANES, 0.0, 1.0, Seed(step as u64).child(input as u64));
            let inputs: Vec<_> =
                (0..shape.inputs()).map(|input| Lanes(lanes(input).try_into().unwrap())).collect();
            let outputs = together.act(&inputs);
            for (lane, network) in alone.iter_mut().enumerate() {
                let of_lane =
                    |all: &[Lanes]| all.iter().map(|lanes| lanes[lane]).collect::<Vec<_>>();
                assert_eq!(network.step(&of_lane(&inputs)), of_lane(outputs), "{shape:?}");
            }
        }
    }
}

#[test]
fn impossible_shapes_are_refused_by_key() {
    let key = |shape: Architecture| shape.check().unwrap_err().key;
    assert_eq!(key(Architecture::new(2, 1, Wiring::Gated { gates: vec![2] })), "gates");
    assert_eq!(key(Architecture::new(2, 1, Wiring::Recurrent(Feedback::Hidden))), "feedback");
    assert_eq!(
        key(Architecture::new(2, 1, Wiring::EmergentModular { modules: usize::MAX })),
        "modules"
    );
    assert_eq!(Network::new(nolfi()[0].clone(), &[0.0; 3]).unwrap_err().key, "weights");
}

fn respond(shape: &Architecture, weights: &[f32], inputs: &[f32]) -> (Vec<f32>, Vec<f32>) {
    let (mut networks, mut insides) = (Networks::new(shape.clone()).unwrap(), Vec::new());
    networks.load(0, weights);
    let inputs: Vec<_> = inputs.iter().map(|&input| Lanes::splat(input)).collect();
    let outputs = networks.act(&inputs).iter().map(|lanes| lanes[0]).collect();
    networks.inspect(0, &mut insides);
    (outputs, insides)
}

#[test]
fn every_weight_is_a_link() {
    for shape in assorted() {
        let copies = if let Wiring::Gated { gates } = &shape.wiring { 1 << gates.len() } else { 1 };
        assert_eq!(shape.links().count() * copies, shape.weight_count(), "{shape:?}");
    }
}

#[test]
fn the_module_with_the_highest_selector_drives_until_it_is_cut_out() {
    let shape = Architecture::new(3, 1, Wiring::EmergentModular { modules: 2 });
    for seed in (0..20).map(Seed) {
        let mut weights = random(shape.weight_count(), -1.0, 1.0, seed);
        let (outputs, insides) = respond(&shape, &weights, &[0.2, 0.9, 0.4]);
        let winner = usize::from(insides[3] > insides[1]);
        assert_eq!((outputs[0], insides[4]), (insides[2 * winner], winner as f32));
        shape.cut(Lesion::Module(0, winner), &mut weights);
        assert_eq!(respond(&shape, &weights, &[0.2, 0.9, 0.4]).0, [insides[2 * (1 - winner)]]);
    }
}

#[test]
fn a_network_without_a_hidden_unit_acts_as_a_smaller_one() {
    let with = |units| Architecture {
        hidden: vec![units],
        ..Architecture::new(1, 1, Wiring::FeedForward)
    };
    let mut weights = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7];
    with(2).cut(Lesion::Unit(Unit::Hidden(0, 0)), &mut weights);
    assert_eq!(
        respond(&with(2), &weights, &[0.8]).0,
        respond(&with(1), &[0.3, 0.4, 0.5, 0.7], &[0.8]).0
    );
}

#[test]
fn the_active_module_with_the_highest_bid_drives() {
    let module = |name: &str, input, outputs| er_neuro::Module {
        name: name.to_owned(),
        reads: vec![input],
        architecture: Architecture::new(1, outputs, Wiring::FeedForward),
    };
    let modules = vec![module("low", 1, 1), module("high", 1, 1)];
    let shape =
        er_neuro::Coordination { inputs: 2, modules, coordinator: module("coordinator", 0, 2) };
    // Each pair is a bias and a weight. The second module bids more once input 0 passes one half.
    let weights = [0.0, -1.0, 0.0, 2.0, 0.5, 0.0, 0.0, 1.0];
    for (active, expected) in [(vec![0, 1], [0.268_941, 0.880_797]), (vec![1], [0.880_797; 2])] {
        let mut team = er_neuro::Coordinated::new(shape.clone(), active, 2).unwrap();
        team.load(3, &weights);
        let outputs = team.act(&[0.4, 1.0, 0.6, 1.0].map(Lanes::splat));
        assert!(outputs.iter().zip(expected).all(|(output, it)| (output[3] - it).abs() < 1e-4));
    }
}

#[test]
fn a_dormant_module_never_wins_and_a_duplicate_changes_nothing_at_first() {
    let shape = Architecture::new(3, 2, Wiring::EmergentModular { modules: 3 });
    let (modules, stream) = (Modules::of(&shape).unwrap(), &mut Seed(5).stream());
    let mut weights: Vec<_> =
        (0..shape.weight_count()).map(|_| stream.between(-5.0, 5.0)).collect();
    modules.prune(&mut weights);
    assert_eq!(modules.dormant(&weights), [1, 2, 4, 5]);
    let firsts = [&weights[..4], &weights[24..28]].concat();
    let mut plain = Network::new(Architecture::new(3, 2, Wiring::FeedForward), &firsts).unwrap();
    for seed in 0..20 {
        let inputs = [(); 3].map(|()| stream.between(0.0, 1.0));
        assert_eq!(
            Network::new(shape.clone(), &weights).unwrap().step(&inputs),
            plain.step(&inputs)
        );
        modules.duplicate(&mut weights, &mut er_genome::Random::new(seed));
    }
    assert!(modules.dormant(&weights).is_empty());
}
