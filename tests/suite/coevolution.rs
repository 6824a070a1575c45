//! Competition, cooperation and embodied evolution in scenarios.

use crate::{Desk, number};

const PAIR: &str = "robot=[
    { name = 'a', model = 'khepera', inputs = [], controller.kind = 'feed-forward' },
    { name = 'b', model = 'khepera', inputs = [], controller.kind = 'tree' },
]";
/// Each side does best with its left wheel at full speed.
const RIVALS: &[&str] = &[
    PAIR,
    "trial={ steps = 2, stop = false, fitness = 'a.wheel.left - b.wheel.left' }",
    "search={ coevolution = 'competitive', generations = 12, trials = 1, genome.range = 0.5, kind = 'ga' }",
    "search.competition={ count = 3, entrants = 5, trials = 2 }",
];

#[test]
fn a_competition_ends_with_the_winners_of_its_master_tournament() {
    let desk = Desk::new();
    desk.assert_resumes(RIVALS, &[1, 6]);
    let games = er_lab::RunFolder::open(desk.path("whole")).unwrap().tournament().unwrap().unwrap();
    assert_eq!(games.generations, [1, 4, 7, 10, 12]);
    // Weights of at most 0.5 give a wheel at most tanh(0.25), and a tree can give 1.
    let fitness = number(&desk.json("resume whole", &[])["test"]["fitness"]);
    assert!((fitness - (0.244_919 - 1.0)).abs() < 1e-4, "{fitness}");
    assert_eq!(fitness, games.scores[games.winner(0)][games.winner(1)]);
    assert!(desk.read("whole/report.html").contains("CIAO plot: b"));

    desk.write("whole/tournament.csv", "first,second,fitness\n12,12,0\n");
    assert!(desk.er("verify whole", &[]).ends(1, &[]).stdout.contains("tournament.csv"));
}

#[test]
fn against_a_frozen_side_the_second_still_wants_the_fitness_low() {
    let desk = Desk::new();
    let changes = [RIVALS, &["search.evolve=['b']", "trial.terms.own=b.wheel.left"]].concat();
    assert_eq!(desk.json("run tiny.toml --out run", &changes)["test"]["terms"]["own"], 1.0);
}

#[test]
fn a_study_sets_the_champions_of_all_its_runs_against_each_other() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out run", RIVALS).done();
    let study = "scenario = 'run/scenario.toml'\nseeds = 4
        condition = [{ name = 'weak' }, { name = 'strong', set = { search.genome.range = 5, robot.a.controller.hidden = [1] } }]
        claim = [{ name = 'stronger', measure = 'tournament.a', condition = 'strong', beats = ['weak'] }]";
    desk.write("study.toml", study);
    assert_eq!(desk.json("study study.toml --out study", &[])["claims"][0]["holds"], true);
    let mut table = csv::Reader::from_path(desk.path("study/results.csv")).unwrap();
    let column = table.headers().unwrap().iter().position(|name| name == "tournament").unwrap();
    let sum: f64 = table.records().map(|row| row.unwrap()[column].parse::<f64>().unwrap()).sum();
    assert!(sum.abs() < 1e-9, "{sum}");
}

#[test]
fn a_cooperating_pool_is_selected_on_its_contribution_if_it_has_one() {
    for (contribution, wheel) in [("{}", 1.0), ("{ a = 'slow' }", -1.0)] {
        let desk = Desk::new();
        let search = format!(
            "search={{ coevolution = 'cooperative', generations = 20, cooperation.contribution = {contribution} }}"
        );
        let trial = "trial={ steps = 2, stop = false, fitness = 'a.wheel.left + b.wheel.left', terms.slow = '-a.wheel.left' }";
        desk.assert_resumes(&[PAIR, trial, &search, "validation.every=20"], &[3]);
        let fitness = number(&desk.json("resume whole", &[])["test"]["fitness"]);
        assert!((fitness - (wheel + 1.0)).abs() < 0.2, "{contribution}: {fitness}");
    }
}

const SWARM: &[&str] = &[
    "robot={ count = 6, inputs = [], controller.kind = 'feed-forward' }",
    "trial={ steps = 200, stop = false, fitness = 'mean(wheel.left)' }",
    "search={ kind = 'embodied', populations = 8, generations = 10, trials = 1 }",
    "search.embodied={ reward = 'wheel.left / 100', rate = 0.05, cost = 0.2 }",
    "test.trials=2",
];

#[test]
fn embodied_evolution_spreads_good_genes_only_as_far_as_broadcasts_carry() {
    let desk = Desk::new();
    desk.assert_resumes(SWARM, &[2, 5]);
    assert!(number(&desk.json("resume whole", &[])["measures"]["world.fitness"]) > 0.6);
    desk.er("run tiny.toml --out deaf", &[SWARM, &["search.embodied.range=0"]].concat()).done();
    let fitness = desk.column("deaf", "world.fitness");
    assert!(fitness[0].parse::<f64>().unwrap() < 0.3);
    assert!(
        fitness.iter().all(|it| *it == fitness[0]) && desk.column("deaf", "accepted")[7] == "0.0"
    );
}

#[test]
fn a_method_that_does_not_fit_the_scenario_is_refused() {
    for (changes, cause) in [
        (&["search.coevolution=competitive"][..], "exactly two teams"),
        (&["search.coevolution=cooperative"], "two or more teams or modules"),
        (
            &[PAIR, "search={ coevolution = 'cooperative', cooperation.contribution.a = 'x' }"],
            "unknown term `x`",
        ),
        (&["search.kind=embodied"], "two or more robots"),
        (&["search.kind=embodied", "robot.count=2"], "search.embodied.reward"),
        (
            &["search={ kind = 'embodied', embodied.reward = 'sped' }", "robot.count=2"],
            "unknown signal `sped`",
        ),
        (&["search.shaping=self-tuned"], "[[parameter]]"),
        (&["stage=[{ back = true }]"], "no stage before"),
    ] {
        Desk::new().er("check tiny.toml", changes).ends(2, &[cause]);
    }
}
