use crate::Desk;

#[test]
fn genomes_with_no_finite_score_are_counted_and_the_run_goes_on() {
    let desk = Desk::new();
    let changes = ["trial.fitness=sqrt(wheel.left)", "search={ population = 40, generations = 6 }"];
    desk.er("run tiny.toml --out out", &changes).ends(0, &["had no finite fitness"]);
    let counts: Vec<u32> =
        desk.column("out", "non_finite").iter().map(|count| count.parse().unwrap()).collect();
    assert!(counts[0] > 10 && counts[5] < counts[0] / 2, "{counts:?}");
}

#[test]
fn a_generation_with_no_finite_score_stops_the_run_and_says_why() {
    let phrases = ["no genome of generation 1 had a finite fitness", "division by zero"];
    Desk::new().er("run tiny.toml", &["trial.fitness=1 / 0"]).ends(1, &phrases);
}

#[test]
fn a_long_tie_is_reported() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out tied", &["trial.fitness=-2", "search.generations=25"])
        .ends(0, &["has tied for 20"]);
    assert!(
        !desk
            .er("run tiny.toml --out varied", &["search.generations=25"])
            .done()
            .stderr
            .contains("tied")
    );
}

#[test]
fn a_stage_ends_when_its_goal_is_met() {
    let desk = Desk::new();
    let stages = "stage=[{ until = 'generation >= 3' }, { until = 'validation > 0' }, { until = 'best < mean' }]";
    desk.er("run tiny.toml --out out", &[stages]).done();
    assert_eq!(desk.column("out", "stage").concat(), "00012222");
    let validated: Vec<_> =
        desk.column("out", "validation").iter().map(|score| !score.is_empty()).collect();
    assert_eq!(validated, [false, true, true, true, false, true, false, true]);
}

#[test]
fn a_stage_holds_the_genes_that_it_inherits_to_its_own_range() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out out", &["stage=[{}, { set.search.genome.range = 1 }]"]).done();
    let champion = er_lab::Champion::from_json(&desk.read("out/champion.json")).unwrap();
    assert!(champion.genome().unwrap().weights.iter().all(|weight| weight.abs() <= 1.0));
}

#[test]
fn trials_combine_by_their_mean_their_worst_or_with_caution() {
    let desk = Desk::new();
    // Each trial scores 1 or 3, whatever the genome does.
    let score = |folder: &str, change: &str| {
        let changes = [
            "trial={ steps = [1, 2], stop = false, fitness = '2 * step - 1' }",
            "search.trials=20",
            change,
        ];
        desk.er(&format!("run tiny.toml --out {folder}"), &changes).done();
        desk.column(folder, "best")[0].parse::<f64>().unwrap()
    };
    let mean = score("mean", "search.combine=mean");
    assert_eq!(score("worst", "search.combine=worst"), 1.0);
    let deviation = ((mean - 1.0) * (3.0 - mean)).sqrt();
    assert!(
        deviation > 0.5
            && (score("cautious", "search.caution=0.2") - (mean - 0.2 * deviation)).abs() < 1e-9
    );
}
