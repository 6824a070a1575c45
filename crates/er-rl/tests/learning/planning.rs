use er_rl::{Mdp, Sweeps, Transition, policy_iteration, solve_by_regions, value_iteration};

use crate::{assert_near, corridor, table, tangle};

#[test]
fn a_corridor_has_its_geometric_sums() {
    let values = table(value_iteration(&corridor(30), 0.9, Sweeps::InPlace).unwrap().policy).values;
    let mut sum = 0.0;
    for &value in values.iter().rev() {
        sum = 0.9 * sum - 1.0;
        assert_near(value, sum, 1e-10);
    }
}

#[test]
fn every_planner_finds_the_values_that_its_policy_earns() {
    for seed in 0..10 {
        let (mdp, regions) =
            (tangle(40, seed), (0..40).map(|state| state / 10).collect::<Vec<_>>());
        let best = table(policy_iteration(&mdp, 0.95).unwrap().policy).values;
        for plan in [
            value_iteration(&mdp, 0.95, Sweeps::InPlace),
            value_iteration(&mdp, 0.95, Sweeps::Synchronous),
            solve_by_regions(&mdp, &regions, 0.95),
        ] {
            let policy = plan.unwrap().policy;
            assert_near(mdp.walk(2000).expect(&policy, 0.95).unwrap().discounted, best[0], 1e-9);
            table(policy)
                .values
                .iter()
                .zip(&best)
                .for_each(|(&own, &best)| assert_near(own, best, 1e-9));
        }
    }
}

#[test]
fn a_bad_transition_is_refused_with_its_place() {
    for (bad, cause) in
        [(Transition::new(0.9, 0, 0.0), "add up to 0.9"), (Transition::new(1.0, 3, 0.0), "state 3")]
    {
        let good = Transition::new(1.0, 0, 0.0);
        let refusal = Mdp::new(3, 2, &[(0, 1.0)], |state, action, outcomes| {
            outcomes.push(if (state, action) == (2, 1) { bad } else { good })
        });
        let message = refusal.unwrap_err().to_string();
        assert!(message.contains("state 2, action 1") && message.contains(cause), "{message}");
    }
}
