//! Continuous-time networks against published figures and closed forms, and lanes against one alone.

use er_genome::{Crossover, Random, Variation};
use er_lanes::{Controller, LANES, Lanes, Seed};
use er_neuro::{
    Circuit, CircuitBreeder, CircuitSettings, Circuits, Ctrnn, Dynamics, Layout, Link, Neuron,
    Plasticity, Rule, RunningCircuit, Sensing, Sharing, Source,
};

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-x))
}

#[track_caller]
fn assert_near(actual: impl Into<f64>, expected: f64, tolerance: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}

/// One neuron that hears one input.
fn single(tau: f32, bias: f32, link: Link, dynamics: Dynamics) -> RunningCircuit {
    let circuit = Circuit { neurons: vec![Neuron::new(0, tau, bias)], links: vec![link] };
    RunningCircuit::new(dynamics, &circuit).unwrap()
}

fn heard(weight: f32) -> Link {
    Link::new(Source::Input(0), 0, weight)
}

#[test]
fn beers_oscillator_has_its_trajectory_and_period() {
    let links = [(0, 0, 4.5), (1, 0, 1.0), (0, 1, -1.0), (1, 1, 4.5)];
    let circuit = Circuit {
        neurons: vec![Neuron::new(0, 1.0, -2.75), Neuron::new(1, 1.0, -1.75)],
        links: links.map(|(from, to, weight)| Link::new(Source::Neuron(from), to, weight)).to_vec(),
    };
    let mut pair = RunningCircuit::new(Dynamics::new(0, 2, 2, 0.01), &circuit).unwrap();
    let known = [
        (1, [0.004184371, 0.006061257]),
        (100, [0.329213695, 0.500057943]),
        (1000, [2.176660923, 3.248246320]),
    ];
    let mut outputs = Vec::new();
    for step in 1..=40_000 {
        outputs.push(pair.step(&[])[0]);
        for (_, potentials) in known.iter().filter(|(at, _)| *at == step) {
            pair.potentials()
                .zip(potentials)
                .for_each(|(own, &it)| assert_near(own, it, 2e-5 * it));
        }
    }
    let settled = &outputs[10_000..];
    let rises: Vec<_> =
        (1..settled.len()).filter(|&at| settled[at - 1] < 0.5 && settled[at] >= 0.5).collect();
    assert_near(
        (rises[rises.len() - 1] - rises[0]) as f64 * 0.01 / (rises.len() - 1) as f64,
        29.01,
        0.01,
    );
    assert_near(settled.iter().copied().fold(1.0, f32::min), 0.1888, 1e-4);
    assert_near(settled.iter().copied().fold(0.0, f32::max), 0.8112, 1e-4);
}

#[test]
fn a_neuron_relaxes_geometrically_and_one_quicker_than_the_step_follows_its_drive() {
    for (tau, substeps, share) in [(0.5, 1, 0.2), (0.5, 4, 0.05), (0.04, 1, 1.0), (0.0, 1, 1.0)] {
        let mut neuron =
            single(tau, 0.0, heard(3.0), Dynamics { substeps, ..Dynamics::new(1, 1, 1, 0.1) });
        for step in 1..20 {
            let potential = 3.0 * (1.0 - libm::pow(1.0 - share, f64::from(step * substeps)));
            assert_near(neuron.step(&[1.0])[0], logistic(potential), 1e-5);
        }
    }
}

#[test]
fn a_pulse_arrives_after_its_delay() {
    let mut dynamics = Dynamics::new(1, 1, 1, 0.1);
    dynamics.ranges.delay = [0.0, 7.0].into();
    for delay in 0..=7 {
        let mut neuron = single(0.0, 0.0, Link { delay, ..heard(20.0) }, dynamics);
        let outputs = (0..30).map(|step| neuron.step(&[f32::from(step == 2)])[0]);
        assert!(
            outputs
                .zip(0..)
                .all(|(output, step)| output == if step == 2 + delay { 1.0 } else { 0.5 })
        );
    }
}

#[test]
fn each_hebbian_rule_settles_where_its_equation_says() {
    let dynamics = Dynamics { plasticity: Plasticity::Hebbian, ..Dynamics::new(1, 1, 1, 0.1) };
    // So slow a neuron stays at the activity that its bias gives.
    let (post, weight) = (logistic(1.0), -2.0);
    for (rule, pre, strength) in [
        (Rule::Hebb, 0.3, 1.0),
        (Rule::Postsynaptic, 0.3, 0.3),
        (Rule::Presynaptic, 0.3, post),
        (Rule::Covariance, 0.3, 1.0),
        (Rule::Covariance, 0.1, 0.0),
    ] {
        let mut neuron =
            single(1e9, 1.0, Link { rule, rate: 0.5, ..heard(weight as f32) }, dynamics);
        assert!((-0.2..=0.0).contains(&neuron.weights().next().unwrap()));
        (0..300).for_each(|_| _ = neuron.step(&[pre]));
        assert_near(neuron.weights().next().unwrap(), weight * strength, 1e-4);
    }
}

#[test]
fn a_homeostatic_link_changes_only_until_its_neuron_is_at_ease() {
    let dynamics = Dynamics { plasticity: Plasticity::Homeostatic, ..Dynamics::new(1, 1, 1, 0.2) };
    for (start, end) in [(1.5, 1.5), (6.0, 2.0), (-6.0, -2.0)] {
        let mut neuron =
            single(0.0, 0.0, Link { rule: Rule::Hebb, rate: -0.9, ..heard(start) }, dynamics);
        (0..20_000).for_each(|_| _ = neuron.step(&[1.0]));
        assert_near(neuron.weights().next().unwrap(), end, 1e-2);
    }
}

fn lineage(plasticity: Plasticity) -> (Dynamics, Vec<Circuit>) {
    let mut dynamics = Dynamics { plasticity, substeps: 2, ..Dynamics::new(3, 2, 9, 0.1) };
    (dynamics.ranges.delay, dynamics.ranges.gain) = ([0.0, 4.0].into(), [0.5, 2.0].into());
    let settings = CircuitSettings {
        hidden: 2,
        add_neuron: 0.4,
        remove_neuron: 0.3,
        add_link: 0.8,
        ..CircuitSettings::default()
    };
    let (breeder, random) = (CircuitBreeder::new(dynamics, settings).unwrap(), &mut Random::new(1));
    let mut all = vec![breeder.random(random), breeder.random(random)];
    for _ in 0..300 {
        let mut child = all[all.len() - 1 - random.index(2)].clone();
        breeder.cross(&mut child, &all[random.index(all.len())], Crossover::Uniform, random);
        breeder.mutate(&mut child, random);
        dynamics.admit(&child).unwrap();
        all.push(child);
    }
    let sizes: std::collections::HashSet<_> = all.iter().map(|it| it.neurons.len()).collect();
    assert!(sizes.len() > 4);
    (dynamics, all)
}

#[test]
fn circuits_of_any_shapes_share_the_lanes_and_one_that_diverges_disturbs_none() {
    for plasticity in [Plasticity::None, Plasticity::Hebbian, Plasticity::Homeostatic] {
        let (dynamics, mut all) = lineage(plasticity);
        let wild = [0, 1, 2].map(|input| Link::new(Source::Input(input), 0, f32::MAX)).to_vec();
        all[1].links = wild;
        let (mut lanes, stream) = (Circuits::new(dynamics, 0.0).unwrap(), &mut Seed(2).stream());
        let mut alone: Vec<Option<(usize, RunningCircuit)>> = vec![None; LANES];
        for round in 0..400 {
            let (lane, index) = (
                stream.whole_between(0, 15) as usize,
                if round % 9 == 0 { 1 } else { round % all.len() },
            );
            let mut own = RunningCircuit::new(dynamics, &all[index]).unwrap();
            own.reset(Seed(round as u64));
            lanes.load(lane, &all[index]);
            lanes.reset(lane, Seed(round as u64));
            alone[lane] = Some((index, own));

            let inputs = [(); 3].map(|()| Lanes(std::array::from_fn(|_| stream.between(0.5, 1.0))));
            let outputs = lanes.act(&inputs).to_vec();
            for (lane, (index, own)) in
                alone.iter_mut().enumerate().filter_map(|(lane, it)| Some((lane, it.as_mut()?)))
            {
                assert_eq!(
                    own.step(&inputs.map(|input| input[lane]))[..2],
                    [outputs[0][lane], outputs[1][lane]]
                );
                assert_eq!(lanes.has_diverged(lane), *index == 1);
            }
        }
    }
}

#[test]
fn noise_has_its_deviation_and_belongs_to_its_seed() {
    let mut lanes = Circuits::new(Dynamics::new(0, 1, 1, 0.1), 0.05).unwrap();
    for (lane, seed) in [1, 2, 1].into_iter().enumerate() {
        lanes.load(lane, &Circuit { neurons: vec![Neuron::new(0, 1.0, 0.0)], links: Vec::new() });
        lanes.reset(lane, Seed(seed));
    }
    let steps: Vec<_> = (0..5000).map(|_| lanes.act(&[])[0]).collect();
    assert!(steps.iter().all(|it| it[0] == it[2]) && steps.iter().any(|it| it[0] != it[1]));
    assert_near(
        (steps.iter().map(|it| (it[0] - 0.5) * (it[0] - 0.5)).sum::<f32>() / 5000.0).sqrt(),
        0.05,
        0.002,
    );
}

fn random_genes(shape: &Ctrnn) -> Vec<f32> {
    let stream = &mut Seed(3).stream();
    shape.blueprint().spans().iter().map(|span| span.at(stream.between(0.0, 1.0))).collect()
}

#[test]
fn the_published_networks_have_their_numbers_of_genes() {
    let full = |inputs, outputs, neurons| Ctrnn::new(Dynamics::new(inputs, outputs, neurons, 0.1));
    let mut plastic = Ctrnn { sensing: Sensing::Own, sharing: Sharing::Neuron, ..full(10, 2, 12) };
    plastic.dynamics.plasticity = Plasticity::Hebbian;
    (plastic.dynamics.ranges.tau, plastic.dynamics.ranges.bias, plastic.dynamics.ranges.input) =
        ([0.0; 2].into(), [0.0; 2].into(), [1.0; 2].into());
    // Beer's leg and hexapod, and Floreano's weight, rule and rate for each neuron.
    for (shape, genes) in [
        (full(0, 3, 5), 35),
        (Ctrnn { layout: Layout::Segments(3), ..full(6, 18, 30) }, 50),
        (plastic, 36),
    ] {
        shape.check().unwrap();
        assert_eq!(shape.blueprint().spans().len(), genes);
    }
}

#[test]
fn a_mirrored_network_answers_mirrored_inputs_with_mirrored_outputs() {
    for (sensing, neurons) in
        [(Sensing::All, 2), (Sensing::All, 5), (Sensing::Own, 7), (Sensing::Own, 8)]
    {
        let layout = Layout::Mirrored { inputs: vec![2, 1, 0], outputs: vec![1, 0] };
        let shape = Ctrnn { sensing, layout, ..Ctrnn::new(Dynamics::new(3, 2, neurons, 0.1)) };
        let circuit = shape.blueprint().express(&random_genes(&shape)).clone();
        let [mut one, mut image] =
            [(); 2].map(|()| RunningCircuit::new(shape.dynamics, &circuit).unwrap());
        let mut widest = 0.0_f32;
        for _ in 0..20 {
            let (own, other) = (one.step(&[0.9, 0.4, 0.1]), image.step(&[0.1, 0.4, 0.9]));
            assert_near(own[0], other[1].into(), 1e-5);
            widest = widest.max((own[0] - own[1]).abs());
        }
        assert!(widest > 1e-4);
    }
}

#[test]
fn at_its_centre_crossing_a_network_can_rest_with_every_neuron_half_active() {
    let mut shape = Ctrnn::new(Dynamics::new(1, 1, 4, 0.1));
    shape.dynamics.ranges.bias = [-16.0, 16.0].into();
    let (mut blueprint, mut genes) = (shape.blueprint(), random_genes(&shape));
    blueprint.centre(&mut genes);
    let circuit = blueprint.express(&genes);
    for (neuron, index) in circuit.neurons.iter().zip(0..) {
        let drive: f32 = circuit.links_to(index)[1..].iter().map(|link| link.weight * 0.5).sum();
        assert_near(drive + neuron.bias, 0.0, 1e-5);
    }
}
