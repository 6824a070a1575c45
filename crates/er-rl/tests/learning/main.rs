//! Planners and learners, held to closed forms and to each other.

mod flat;
mod hierarchies;
mod options;
mod planning;

use er_rl::{Agent, Automaton, Mdp, Policy, Seed, Transition, Tuning};

const LEFT: usize = 0;
const RIGHT: usize = 1;

/// Cells in a row, with a cost of 1 a step. A step off the right end is the goal.
fn corridor(cells: usize) -> Mdp {
    Mdp::new(cells, 2, &[(0, 1.0)], |state, action, outcomes| {
        let next =
            if action == LEFT { state.saturating_sub(1) } else { (state + 1).min(cells - 1) };
        outcomes.push(Transition {
            is_terminal: (state, action) == (cells - 1, RIGHT),
            ..Transition::new(1.0, next, -1.0)
        });
    })
    .unwrap()
}

/// One state, whose one action pays 1 and leads back to it.
fn treadmill(is_terminal: bool) -> Mdp {
    Mdp::new(1, 1, &[(0, 1.0)], |_, _, outcomes| {
        outcomes.push(Transition { is_terminal, ..Transition::new(1.0, 0, 1.0) })
    })
    .unwrap()
}

/// Three actions of three outcomes each, of which one in ten ends the episode.
fn tangle(states: usize, seed: u64) -> Mdp {
    let mut stream = Seed(seed).stream();
    Mdp::new(states, 3, &[(0, 1.0)], |_, _, outcomes| {
        outcomes.extend([0.5, 0.3, 0.2].map(|chance| Transition {
            is_terminal: stream.unit() < 0.1,
            ..Transition::new(chance, stream.index(states), stream.unit() - 0.5)
        }));
    })
    .unwrap()
}

fn discounted(discount: f64) -> Tuning {
    Tuning { discount, ..Tuning::default() }
}

fn trained<A: Agent>(mut agent: A, mdp: &Mdp, limit: usize, episodes: u64) -> A {
    let mut walk = mdp.walk(limit);
    for episode in 0..episodes {
        agent.practise(&mut walk, Seed(episode));
    }
    agent
}

fn table(policy: Policy) -> Automaton {
    let Policy::Table(automaton) = policy else { panic!("it is no table") };
    automaton
}

/// The exact mean return of an `agent`'s policy.
fn score(agent: &impl Agent, mdp: &Mdp) -> f64 {
    mdp.walk(200).expect(&agent.policy(), 1.0).unwrap().total
}

#[track_caller]
fn assert_near(found: f64, expected: f64, within: f64) {
    assert!((found - expected).abs() <= within, "{found} is not {expected}");
}
