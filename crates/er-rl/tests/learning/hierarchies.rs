use er_rl::{
    Agent, Basis, Callee, Feudal, Flat, FlatSettings, Hexq, Machines, Maxq, MaxqSettings, Mdp,
    Subtask, TaskGraph, Tuning,
};

use crate::{
    LEFT, RIGHT, assert_near, corridor, discounted, score, table, tangle, trained, treadmill,
};

const MOVES: [Callee; 2] = [Callee::Action(LEFT), Callee::Action(RIGHT)];

fn subtask(name: &str, callees: &[Callee]) -> Subtask {
    Subtask {
        name: name.to_owned(),
        calls: callees.iter().map(|&callee| callee.into()).collect(),
        ..Subtask::default()
    }
}

fn graph(mdp: &Mdp, subtasks: Vec<Subtask>) -> TaskGraph {
    TaskGraph::new(mdp.states(), subtasks, vec![Vec::new(); mdp.actions()]).unwrap()
}

fn maxq(graph: &TaskGraph, tuning: Tuning) -> Maxq {
    Maxq::new(graph.clone(), tuning, MaxqSettings::default()).unwrap()
}

#[test]
fn a_time_out_inside_a_subtask_is_bootstrapped_and_a_terminal_step_is_not() {
    for (is_terminal, value) in [(false, 10.0), (true, 1.0)] {
        let (mdp, tuning) = (treadmill(is_terminal), discounted(0.9));
        let graph = graph(
            &mdp,
            vec![subtask("root", &[Callee::Subtask(1)]), subtask("tread", &MOVES[..1])],
        );
        for policy in [
            trained(maxq(&graph, tuning), &mdp, 5, 1000).policy(),
            trained(Machines::ham(graph.clone(), tuning).unwrap(), &mdp, 5, 1000).policy(),
            trained(Machines::alisp(graph, tuning).unwrap(), &mdp, 5, 1000).policy(),
        ] {
            assert_near(table(policy).values[0], value, 1e-6);
        }
    }
}

#[test]
fn a_machine_that_offers_every_action_is_q_learning() {
    let (mdp, tuning) = (tangle(20, 1), discounted(0.9));
    let ham =
        Machines::ham(graph(&mdp, vec![subtask("root", &[0, 1, 2].map(Callee::Action))]), tuning)
            .unwrap();
    let flat = Flat::new(Basis::Table { states: 20 }, 3, tuning, FlatSettings::default()).unwrap();
    assert_eq!(
        table(trained(ham, &mdp, 50, 200).policy()).values,
        table(trained(flat, &mdp, 50, 200).policy()).values
    );
}

/// A ring of eight cells. The agent starts in the room of cells 0 to 2, which it leaves by 7 in one step or by
/// 3 in three. The goal is a step on from 3, and five from 7.
fn two_doors() -> (Mdp, Vec<Subtask>) {
    let mdp = Mdp::new(8, 2, &[(0, 1.0)], |state, action, outcomes| {
        let next = (state + if action == LEFT { 7 } else { 1 }) % 8;
        outcomes.push(er_rl::Transition {
            is_terminal: state == 3,
            ..er_rl::Transition::new(1.0, next, -1.0)
        });
    });
    let within = |name, is_inside: fn(usize) -> bool, callees| Subtask {
        ends: vec![(0..8).map(|state| !is_inside(state)).collect()],
        ..subtask(name, callees)
    };
    let root = subtask("root", &[Callee::Subtask(1), Callee::Subtask(2)]);
    (
        mdp.unwrap(),
        vec![
            root,
            within("leave", |state| state < 3, &MOVES),
            within("go on", |state| state >= 3, &MOVES[..1]),
        ],
    )
}

#[test]
fn maxq_takes_the_nearer_door_unless_it_is_told_and_the_machines_take_the_better() {
    let ((mdp, mut subtasks), tuning) = (two_doors(), discounted(1.0));
    let plain = graph(&mdp, subtasks.clone());
    assert_eq!(score(&trained(maxq(&plain, tuning), &mdp, 100, 500), &mdp), -6.0);
    for machines in [Machines::ham(plain.clone(), tuning), Machines::alisp(plain, tuning)] {
        let machines = trained(machines.unwrap(), &mdp, 100, 500);
        assert_eq!(score(&machines, &mdp), -4.0);
        assert_near(table(machines.policy()).values[0], -4.0, 0.5);
    }
    subtasks[1].pseudo_rewards =
        vec![(0..8).map(|state| if state == 7 { -10.0 } else { 0.0 }).collect()];
    let told = trained(maxq(&graph(&mdp, subtasks), tuning), &mdp, 100, 500);
    assert_eq!(score(&told, &mdp), -4.0);
    assert_near(table(told.policy()).values[0], -4.0, 0.5);
}

#[test]
fn a_share_of_the_reward_changes_what_a_subtask_sees_and_not_the_total() {
    let (mdp, mut subtasks) = two_doors();
    // The root keeps 10 for the nearer door, so the step to it costs the subtask 11.
    subtasks[0].share = (0..8).map(|state| if state == 7 { 10.0 } else { 0.0 }).collect();
    let learner = trained(maxq(&graph(&mdp, subtasks), discounted(1.0)), &mdp, 100, 500);
    assert_eq!(score(&learner, &mdp), -4.0);
    assert_near(table(learner.policy()).values[0], -4.0, 1.0);
}

#[test]
fn an_ordered_subtask_has_no_choice() {
    let mdp = corridor(3);
    let stagger = Subtask {
        is_ordered: true,
        ..subtask("stagger", &[MOVES[RIGHT], MOVES[LEFT], MOVES[RIGHT]])
    };
    let ham = Machines::ham(graph(&mdp, vec![stagger]), discounted(1.0)).unwrap();
    assert_eq!(score(&trained(ham, &mdp, 100, 10), &mdp), -7.0);
}

#[test]
fn a_cycle_is_refused_by_name() {
    let subtasks = [("root", 1), ("fetch", 2), ("carry", 1)]
        .map(|(name, callee)| subtask(name, &[Callee::Subtask(callee)]));
    let message = TaskGraph::new(1, subtasks.to_vec(), Vec::new()).unwrap_err().to_string();
    assert!(
        message.contains("subtask.2.calls.0") && message.contains("fetch calls carry calls fetch"),
        "{message}"
    );
}

#[test]
fn managers_and_found_levels_both_learn_the_shortest_way() {
    let (mdp, part) = (corridor(16), |part: fn(u32) -> u32| (0..16).map(part).collect::<Vec<_>>());
    let feudal =
        Feudal::new(16, 2, &[part(|it| it / 8), part(|it| it / 2)], discounted(1.0)).unwrap();
    assert_eq!(score(&trained(feudal, &mdp, 500, 300), &mdp), -16.0);

    let variables =
        vec![("room".to_owned(), part(|it| it / 4)), ("cell".to_owned(), part(|it| it % 4))];
    let hexq = trained(Hexq::new(variables, 2, 20, discounted(1.0)).unwrap(), &mdp, 500, 300);
    assert_eq!(hexq.levels().collect::<Vec<_>>(), [("cell", 2), ("room", 0)]);
    assert_eq!(score(&hexq, &mdp), -16.0);
}
