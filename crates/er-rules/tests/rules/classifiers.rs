use er_genome::Random;
use er_lanes::Seed;
use er_rules::{
    Agent, Behaviour, ClassifierAgent, ClassifierSettings, Classifiers, Composition, Vocabulary,
    Word,
};

fn composition(behaviours: &[&str], switch: Option<Vec<usize>>) -> Composition {
    let bit = |name| Word::symbolic(name, ["no", "yes"]);
    let behaviour =
        |name: &&str| Behaviour { name: name.to_string(), reads: vec![0, 1, 2], sets: vec![0] };
    Composition {
        vocabulary: Vocabulary {
            inputs: ["a", "b", "c"].map(bit).into(),
            outputs: vec![bit("out")],
        },
        behaviours: behaviours.iter().map(behaviour).collect(),
        switch,
    }
}

/// The strengths of a chain of two classifiers, after many trials that are rewarded only at the end.
fn chain(timed_out: bool) -> Vec<f32> {
    let parts = composition(&["only"], None);
    let text = "BEHAVIOUR only IF a = yes THEN SET out = no IF a = no THEN SET out = yes";
    let mut system = Classifiers::parse(text, &parts).unwrap();
    let settings = ClassifierSettings {
        exploration: 0.0,
        breeding: 0.0,
        discount: 0.25,
        ..ClassifierSettings::default()
    };
    let mut agent = ClassifierAgent::new(&parts, settings);
    agent.load(&system);
    agent.start_learning(Seed(0));
    for _ in 0..300 {
        for (a, reward) in [(0.0, 0.0), (1.0, 2.0)] {
            agent.step(&[a, 0.0, 0.0]);
            agent.reward(&[reward]);
        }
        agent.end_trial(0.0, timed_out);
    }
    agent.hand_back(&mut system);
    system.rules[0].iter().map(|rule| rule.strength()).collect()
}

#[test]
fn the_bucket_brigade_passes_a_reward_back_with_its_discount() {
    assert_eq!(chain(false), [2.0, 0.5]);
}

#[test]
fn a_time_out_is_not_learned_as_an_end() {
    assert_eq!(chain(true), [0.5, 0.125]);
}

#[test]
fn it_learns_the_three_bit_multiplexer_from_nothing() {
    let parts = composition(&["only"], None);
    let case = |bits: usize| {
        ([0, 1, 2].map(|at| (bits >> at & 1) as f32), (bits >> (1 + (bits & 1)) & 1) as f32)
    };
    for seed in 0..5 {
        let (mut system, mut random) = (Classifiers::empty(&parts), Random::new(seed));
        let mut agent = ClassifierAgent::new(&parts, ClassifierSettings::default());
        agent.load(&system);
        agent.start_learning(Seed(seed));
        for _ in 0..5000 {
            let (inputs, answer) = case(random.index(8));
            let is_right = agent.step(&inputs) == [answer];
            agent.reward(&[is_right.into()]);
            agent.end_trial(0.0, false);
        }
        agent.hand_back(&mut system);
        assert_eq!(Classifiers::parse(&system.to_text(&parts), &parts).as_ref(), Ok(&system));
        agent.load(&system);
        assert!(
            (0..8).map(case).all(|(inputs, answer)| agent.step(&inputs) == [answer]),
            "seed {seed}"
        );
    }
}

#[test]
fn flat_behaviours_are_averaged_and_a_switch_chooses_one() {
    let behaviours =
        "BEHAVIOUR low IF true THEN SET out = no BEHAVIOUR high IF true THEN SET out = yes";
    let switch = "SWITCH IF c = yes THEN SET choice = high IF c = no THEN SET choice = low";
    for (reads, text, expected) in [(None, "", [0.5, 0.5]), (Some(vec![2]), switch, [0.0, 1.0])] {
        let parts = composition(&["low", "high"], reads);
        let mut agent = ClassifierAgent::new(&parts, ClassifierSettings::default());
        agent.load(&Classifiers::parse(&format!("{behaviours} {text}"), &parts).unwrap());
        assert_eq!([0.0, 1.0].map(|c| agent.step(&[0.0, 0.0, c])[0]), expected);
    }
}
