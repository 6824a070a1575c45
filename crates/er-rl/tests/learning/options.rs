use er_rl::{Agent, Mdp, OptionSettings, OptionUpdate, Options, Skill, Transition, Tuning};

use crate::{LEFT, RIGHT, assert_near, corridor, discounted, table, trained, treadmill};

const UPDATES: [OptionUpdate; 3] =
    [OptionUpdate::Smdp, OptionUpdate::IntraOption, OptionUpdate::Model];

fn learner(mdp: &Mdp, skill: Skill, tuning: Tuning, settings: OptionSettings) -> Options {
    Options::new(mdp.states(), mdp.actions(), vec![skill], tuning, settings).unwrap()
}

fn for_ever(states: usize, action: usize) -> Skill {
    Skill::new("for ever", states, |_| true, |_| false, |_| action)
}

#[test]
fn a_time_out_inside_an_option_is_bootstrapped_and_a_terminal_step_is_not() {
    for ((is_terminal, value), update) in
        [(false, 10.0), (true, 1.0)].into_iter().flat_map(|case| UPDATES.map(|it| (case, it)))
    {
        let (mdp, settings) = (
            treadmill(is_terminal),
            OptionSettings { update, primitives: false, ..OptionSettings::default() },
        );
        let learner =
            learner(&mdp, for_ever(1, 0), Tuning { initial: 5.0, ..discounted(0.9) }, settings);
        assert_near(trained(learner, &mdp, 5, 1000).value(0, 1), value, 1e-6);
    }
}

#[test]
fn learning_within_options_values_one_that_never_ran() {
    let mdp = corridor(3);
    for (&update, value) in UPDATES[1..].iter().zip([-2.71; 2]) {
        let settings = OptionSettings { update, run: false, ..OptionSettings::default() };
        assert_near(
            trained(learner(&mdp, for_ever(3, RIGHT), discounted(0.9), settings), &mdp, 50, 300)
                .value(0, 2),
            value,
            1e-6,
        );
    }
}

#[test]
fn an_option_that_never_ends_is_cut_off_and_counted() {
    let (mdp, settings) =
        (treadmill(false), OptionSettings { primitives: false, ..OptionSettings::default() });
    let learner =
        learner(&mdp, for_ever(1, 0), Tuning { longest: 10, ..discounted(0.9) }, settings);
    assert_eq!(trained(learner, &mdp, 35, 2).cut_offs(), [("for ever", 6)]);
}

#[test]
fn an_option_learns_the_way_to_its_subgoal() {
    let (mdp, tuning) = (corridor(7), Tuning { exploration: 1.0.into(), ..discounted(0.9) });
    let skill = for_ever(7, LEFT).learning(|state| state == 3, 2, &[]);
    let policy =
        trained(learner(&mdp, skill, tuning, OptionSettings::default()), &mdp, 100, 100).policy();
    assert_eq!(policy.tasks()[1].actions, [LEFT, RIGHT]);
}

#[test]
fn a_salient_event_pays_until_it_is_expected() {
    let mdp = Mdp::new(2, 1, &[(0, 1.0)], |state, _, outcomes| {
        outcomes.push(Transition { is_terminal: state == 1, ..Transition::new(1.0, 1, 0.0) })
    })
    .unwrap();
    let skill = for_ever(2, 0).learning(|state| state == 1, 1, &[]).salient();
    let fresh = learner(&mdp, skill, discounted(0.9), OptionSettings::default());
    let [early, late] = [1, 1000]
        .map(|episodes| table(trained(fresh.clone(), &mdp, 5, episodes).policy()).values[0]);
    assert_eq!(early, 0.25);
    assert_near(late, 0.0, 1e-3);
}

#[test]
fn the_cells_beside_a_door_are_discovered() {
    // Two rooms of five by five, with a door in the middle of column 5.
    let is_floor = |row: usize, column: usize| row < 5 && column < 11 && (column != 5 || row == 2);
    let mdp = Mdp::new(55, 4, &[(0, 1.0)], |state, action, outcomes| {
        let (down, across) = [(-1, 0), (1, 0), (0, -1), (0, 1)][action];
        let (row, column) =
            ((state / 11).wrapping_add_signed(down), (state % 11).wrapping_add_signed(across));
        outcomes.push(Transition::new(
            1.0,
            if is_floor(row, column) { row * 11 + column } else { state },
            0.0,
        ));
    })
    .unwrap();
    let settings = OptionSettings { discover_after: Some(5), ..OptionSettings::default() };
    let learner =
        trained(Options::new(55, 4, Vec::new(), discounted(0.9), settings).unwrap(), &mdp, 2000, 6);
    assert!(
        !learner.subgoals().is_empty()
            && learner.subgoals().iter().all(|state| (26..=28).contains(state)),
        "{:?}",
        learner.subgoals()
    );
    assert_eq!(learner.policy().tasks().len(), 1 + learner.subgoals().len());
}
