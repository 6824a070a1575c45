use er_rl::{
    Agent, Ascent, AscentSettings, Basis, Choosing, Flat, FlatSettings, Mdp, Observation, Policy,
    Replay, Seed, Target, Tuning,
};

use crate::{RIGHT, assert_near, corridor, discounted, score, table, trained, treadmill};

fn learners(mdp: &Mdp, tuning: Tuning) -> impl Iterator<Item = Flat> {
    let plain = |target| FlatSettings { target, ..FlatSettings::default() };
    let traced = |target| FlatSettings { trace: 0.7, ..plain(target) };
    let replaying = FlatSettings {
        replay: Replay { draws: 2, memory: 100, lag: 5 },
        ..FlatSettings::default()
    };
    [
        plain(Target::MonteCarlo),
        plain(Target::QLearning),
        plain(Target::Sarsa),
        traced(Target::QLearning),
        traced(Target::Sarsa),
        replaying,
    ]
    .into_iter()
    .map(move |settings| {
        Flat::new(Basis::Table { states: mdp.states() }, mdp.actions(), tuning, settings).unwrap()
    })
}

#[test]
fn a_time_out_is_bootstrapped_and_a_terminal_step_is_not() {
    for (is_terminal, value) in [(false, 10.0), (true, 1.0)] {
        let mdp = treadmill(is_terminal);
        for learner in learners(&mdp, Tuning { initial: 5.0, ..discounted(0.9) }) {
            assert_near(table(trained(learner, &mdp, 5, 1000).policy()).values[0], value, 1e-6);
        }
    }
}

#[test]
fn each_method_finds_the_way_with_either_kind_of_exploring() {
    let mdp = corridor(8);
    for choosing in [Choosing::EpsilonGreedy, Choosing::Boltzmann] {
        for learner in learners(&mdp, Tuning { choosing, rate: 0.1.into(), ..discounted(1.0) }) {
            assert_eq!(score(&trained(learner, &mdp, 100, 1000), &mdp), -8.0);
        }
    }
}

#[test]
fn gradient_ascent_comes_to_prefer_the_way_out() {
    let mdp = corridor(4);
    for settings in [AscentSettings::Baseline(-1.0), AscentSettings::Critic(0.2)] {
        let paying = Mdp::new(4, 2, &[(0, 1.0)], |state, action, outcomes| {
            outcomes.extend(mdp.outcomes(state, action).iter().map(|&it| er_rl::Transition {
                reward: if it.is_terminal { 5.0 } else { -1.0 },
                ..it
            }));
        })
        .unwrap();
        let learner =
            Ascent::new(Basis::Table { states: 4 }, 2, discounted(0.8), settings).unwrap();
        let (policy, mut stream): (Policy, _) =
            (trained(learner, &paying, 50, 2000).policy(), Seed(1).stream());
        let rights = (0..400).filter(|draw| {
            policy
                .decide(0, &Observation { state: draw % 4, reals: Vec::new() }, &mut stream)
                .action
                == RIGHT
        });
        assert!(rights.count() > 360);
    }
}
