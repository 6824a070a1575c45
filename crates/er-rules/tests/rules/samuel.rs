use er_genome::{Crossover, Random, Variation};
use er_lanes::{Controller, Lanes, Seed};
use er_rules::{Agent, InLanes, Operator, RuleAgent, RuleBreeder, RuleSet, RuleSettings};

use crate::{seeing, words};

fn rules(text: &str) -> RuleSet {
    RuleSet::parse(text, &words()).unwrap()
}

fn agent(set: &RuleSet, settings: &RuleSettings) -> RuleAgent {
    let mut agent = RuleAgent::new(&words(), settings);
    agent.load(set);
    agent
}

/// Gives a `set` some trials of one step, each with its inputs and its payoff.
fn teach(set: &mut RuleSet, settings: &RuleSettings, trials: &[([f32; 3], f32)]) {
    let mut agent = agent(set, settings);
    agent.start_learning(Seed(0));
    for (inputs, payoff) in trials {
        agent.step(inputs);
        agent.end_trial(*payoff, false);
    }
    agent.hand_back(set);
}

#[test]
fn the_strongest_of_the_closest_rules_sets_each_output() {
    let set = rules(
        "IF range < 30 AND bearing = [150, -150] THEN SET turn = 10 (strength 0.1)
         IF range < 30 AND bearing = 0 THEN SET turn = -10 (strength 0.2)
         IF range < 20 AND bearing = 0 THEN SET turn = 5 (strength 0.3)
         IF range = 100 THEN SET speed = 0.3",
    );
    let mut agent = agent(&set, &RuleSettings::default());
    for (range, bearing, turn) in [
        (0.0, 180.0, 1.0),
        (0.0, -160.0, 1.0),
        (20.0, 0.0, 0.0),
        (10.0, 0.0, 0.75),
        (90.0, 150.0, 1.0),
    ] {
        assert_eq!(agent.respond(&seeing(range, bearing)), [turn, 1.0], "{range} {bearing}");
    }
}

#[test]
fn a_rule_with_no_condition_fires_only_when_no_other_matches() {
    let set = rules("IF true THEN SET turn = 10 (strength 9) IF range < 30 THEN SET turn = -10");
    let mut agent = agent(&set, &RuleSettings::default());
    assert_eq!([10.0, 50.0].map(|range| agent.respond(&seeing(range, 0.0))[0]), [0.0, 1.0]);
}

#[test]
fn a_strength_is_the_running_mean_of_payoffs_less_their_spread() {
    let text = "IF range < 50 THEN SET turn = 5 (strength 0.5)
                IF range < 50 THEN SET turn = 5 (strength 0.25)
                IF range < 50 THEN SET turn = 0 (strength 0.125)";
    let strengths = |caution, trials: &[_]| {
        let mut set = rules(text);
        teach(&mut set, &RuleSettings { rate: 0.5, caution, ..RuleSettings::default() }, trials);
        set.rules.iter().map(|rule| rule.strength()).collect::<Vec<_>>()
    };
    // Both supporters of the winning value halve their distance to the payoff. The loser is not active.
    assert_eq!(strengths(0.0, &[([0.0; 3], 1.0); 2]), [0.875, 0.8125, 0.125]);
    // The mean is 0.75, and the variance 0.5 * 0.25².
    assert_eq!(strengths(1.0, &[([0.0; 3], 1.0)])[0], 0.5732);
    assert_eq!(strengths(1.0, &[([0.0; 3], f32::NAN)]), [0.5, 0.25, 0.125]);
}

/// The texts that one `operator` can make of some rules, whose best trial saw a range of 20 and whose
/// worst saw 80.
fn offspring(operator: Operator, text: &str) -> Vec<String> {
    let (settings, mut set) = (RuleSettings::default(), rules(text));
    teach(
        &mut set,
        &RuleSettings { rate: 0.0, ..settings.clone() },
        &[(seeing(20.0, 0.0), 1.0), (seeing(80.0, 0.0), 0.0)],
    );
    let breeder = RuleBreeder::new(words(), settings).unwrap();
    let child = |seed| {
        let mut child = set.clone();
        breeder.apply(operator, &mut child, &mut Random::new(seed));
        child.to_text(&words()).replace(" (strength 0.5)", "")
    };
    (0..200).map(child).collect()
}

#[test]
fn each_operator_makes_the_rule_that_it_should_and_keeps_the_original() {
    for (operator, before, new) in [
        (Operator::Mutate, "IF true THEN SET turn = 5", "IF true THEN SET turn = -10"),
        (Operator::Creep, "IF range < 50 THEN SET turn = 5", "IF range < 60 THEN SET turn = 5"),
        (
            Operator::Specialise,
            "IF true THEN SET turn = 5",
            "IF range = [10, 60] THEN SET turn = 5",
        ),
        (
            Operator::Generalise,
            "IF range = 20 THEN SET turn = 5",
            "IF range = [10, 30] THEN SET turn = 5",
        ),
        (
            Operator::Cover,
            "IF range = [50, 70] THEN SET turn = 5",
            "IF range = [20, 70] THEN SET turn = 5",
        ),
        (Operator::Avoid, "IF true THEN SET turn = 5", "IF range = [40, 90] THEN SET turn = 0"),
        (
            Operator::Merge,
            "IF range = [10, 50] THEN SET turn = 5\nIF range = [20, 60] THEN SET turn = 5",
            "IF range = [10, 60] THEN SET turn = 5",
        ),
    ] {
        let children = offspring(operator, before);
        assert!(children.contains(&format!("{new}\n{before}\n")), "{operator:?}: {children:?}");
        assert!(children.iter().all(|child| child.ends_with(&format!("{before}\n"))));
    }
}

#[test]
fn only_a_needless_rule_is_deleted() {
    let kept = "IF range < 50 THEN SET turn = 5\nIF range < 20 THEN SET turn = 0\n";
    for text in [kept, &format!("{kept}IF range < 30 THEN SET turn = 5")] {
        assert!(offspring(Operator::Delete, text).iter().all(|child| child == kept));
    }
}

#[test]
fn crossover_deals_whole_rules_and_keeps_those_that_both_parents_have() {
    let breeder = RuleBreeder::new(words(), RuleSettings::default()).unwrap();
    let parent = |turn: i32| {
        rules(&format!("IF true THEN SET turn = 0\nIF range = 10 THEN SET turn = {turn}"))
    };
    let mut sizes = [0; 4];
    for seed in 0..100 {
        let mut child = parent(5);
        breeder.cross(&mut child, &parent(-5), Crossover::Uniform, &mut Random::new(seed));
        assert!(child.rules.contains(&parent(5).rules[0]));
        sizes[child.rules.len()] += 1;
    }
    assert!(sizes[1] > 10 && sizes[2] > 35 && sizes[3] > 10, "{sizes:?}");
}

#[test]
fn lanes_give_what_each_agent_gives_alone() {
    let (settings, mut random) = (RuleSettings::default(), Random::new(3));
    let breeder = RuleBreeder::new(words(), settings.clone()).unwrap();
    let sets: Vec<_> = (0..16).map(|_| breeder.random(&mut random)).collect();
    let mut lanes = InLanes::new(RuleAgent::new(&words(), &settings), 2, 1);
    sets.iter().enumerate().for_each(|(lane, set)| lanes.load(lane, set));
    for _ in 0..20 {
        let inputs = [(); 3].map(|()| Lanes([(); 16].map(|()| random.unit() as f32)));
        let outputs = lanes.act(&inputs);
        for (lane, set) in sets.iter().enumerate() {
            assert_eq!(
                agent(set, &settings).respond(&inputs.map(|it| it[lane])),
                [outputs[0][lane], outputs[1][lane]]
            );
        }
    }
}
