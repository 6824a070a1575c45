use std::fs;

use er_lab::{RunFolder, TrialScore};

use crate::{Desk, number};

const MARKUP: &str = "</title><b>&";

impl Desk {
    /// A column of a trace.
    fn traced(&self, file: &str, name: &str) -> Vec<f32> {
        let mut table = csv::Reader::from_path(self.path(file)).unwrap();
        let column = table.headers().unwrap().iter().position(|header| header == name).unwrap();
        table.records().map(|row| row.unwrap()[column].parse().unwrap()).collect()
    }

    fn replay(&self, folder: &str, changes: &[&str]) -> er_lab::Replay {
        let folder = RunFolder::open(self.path(folder)).unwrap();
        let changes: Vec<_> = changes.iter().map(|change| change.parse().unwrap()).collect();
        let plan = folder.scenario().unwrap().plan().unwrap();
        er_lab::Replay::open(&plan, &folder, &changes).unwrap().unwrap()
    }
}

#[test]
fn every_replayed_trial_gives_its_recorded_score_exactly() {
    let desk = Desk::new();
    let cases = [
        ("tiny.toml", "robot.count=3"),
        ("t-maze", "stage=[]"),
        ("garbage-collector-1997", "test.set.trial.steps=300"),
    ];
    for (index, (scenario, change)) in cases.into_iter().enumerate() {
        for engine in ["fast", "rigid"] {
            let (folder, engine) = (format!("{index}-{engine}"), format!("test.engine='{engine}'"));
            let small = "search={ generations = 2, population = 20, trials = 2 }";
            let changes = [change, small, "test.trials=18", "finals.trials=2", &engine];
            desk.er(&format!("run {scenario} --out {folder}"), &changes).done();
            let recorded = RunFolder::open(desk.path(&folder)).unwrap().trials().unwrap().unwrap();
            assert_eq!(recorded.len(), 18);
            let replay = desk.replay(&folder, &[]);
            for score in &recorded {
                let mut trace = replay.trace(score.trial, None).unwrap();
                while trace.advance() {
                    // Looking must change nothing.
                    let _ = (trace.parts(), trace.values());
                }
                assert_eq!(trace.score(), Some(score), "{scenario}, {engine}");
            }
        }
    }
}

#[test]
fn a_trace_adds_up_to_the_score_and_picks_are_ranked() {
    let desk = Desk::new();
    let summary = desk.json("run tiny.toml --out run", &["trial.fitness='x'"]);
    let recorded = RunFolder::open(desk.path("run")).unwrap().trials().unwrap().unwrap();
    let mut scores: Vec<_> = recorded.iter().map(|trial| trial.fitness).collect();
    let mean = scores.iter().copied().map(f64::from).sum::<f64>() / 20.0;
    assert!((mean - number(&summary["test"]["fitness"])).abs() < 1e-9);

    scores.sort_by(f32::total_cmp);
    for (pick, expected) in [("worst", scores[0]), ("typical", scores[9]), ("best", scores[19])] {
        let reply = desk.json(&format!("replay run --trial {pick} --out trace.csv"), &[]);
        let score: TrialScore = serde_json::from_value(reply).unwrap();
        assert_eq!(score.fitness, expected);
        for column in ["x", "fitness"] {
            let values = desk.traced("trace.csv", column);
            assert_eq!((values.len(), values.last()), (score.steps as usize + 1, Some(&expected)));
        }
    }
}

#[test]
fn a_trace_follows_the_first_robot_of_each_team() {
    let desk = Desk::new();
    let team = |name: &str, count: usize, kind: &str| {
        format!(
            "{{ name = '{name}', count = {count}, model = 'khepera', inputs = ['ir.0', 'ir.1'], controller.kind = '{kind}' }}"
        )
    };
    let changes = [
        format!("robot=[{}, {}]", team("a", 2, "recurrent"), team("b", 1, "emergent-modular")),
        "robot.b.fault=[{ sensor = 'ir.1', kind = 'dead' }]".to_owned(),
        "trial={ stop = false, fitness = 'sum(b.speed)', success = true }".to_owned(),
    ];
    desk.er("run tiny.toml --out run", &changes.each_ref().map(String::as_str)).done();
    desk.er("replay run --out t.csv", &[]).done();
    let is_dead = |name| desk.traced("t.csv", name).iter().all(|&reading| reading == 0.0);
    assert_eq!(
        ["sensor.a.ir.1", "sensor.b.ir.0", "sensor.b.ir.1"].map(is_dead),
        [false, false, true]
    );
    let drivers =
        [0, 1].map(|module| desk.traced("t.csv", &format!("neuron.b.wheel.left.driver.{module}")));
    let winners = desk.traced("t.csv", "module.b.wheel.left").into_iter().enumerate();
    let driven: Vec<_> = winners.map(|(step, module)| drivers[module as usize][step]).collect();
    assert_eq!(desk.traced("t.csv", "motor.b.wheel.left"), driven);
}

#[test]
fn a_lesion_costs_what_a_test_with_that_sensor_dead_loses() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out run", &[]).done();
    let lesions = desk.replay("run", &[]).lesions().unwrap().unwrap();
    let test = |changes: &[&str]| {
        let line = format!("test run --engine fast --trials {}", lesions.trials);
        number(&desk.json(&line, changes)["test"]["fitness"])
    };
    let dead = "robot.fault=[{ sensor = 'ir.2', kind = 'dead' }]";
    let loss = lesions.losses.iter().find(|loss| loss.piece == "ir.2").unwrap().loss;
    assert!(loss != 0.0 && (test(&[]) - test(&[dead]) - loss).abs() < 1e-6);

    desk.er("replay run --out dead.csv", &[dead]).done();
    assert!(desk.traced("dead.csv", "sensor.ir.2").iter().all(|&reading| reading == 0.0));
    assert!(desk.traced("dead.csv", "sensor.ir.3").iter().any(|&reading| reading != 0.0));
}

#[test]
fn modules_are_counted_in_the_first_phase_that_holds() {
    let desk = Desk::new();
    let changes = [
        "robot.controller.kind='emergent-modular'",
        "trial={ stop = false, steps = 40 }",
        "phase=[{ name = 'early', when = 'step <= 10' }, { name = 'late', when = true }]",
    ];
    desk.er("run tiny.toml --out run", &changes).done();
    let used = desk.replay("run", &[]).module_use().unwrap().unwrap();
    assert_eq!(used.motors.len(), 2);
    for (_, counts) in &used.motors {
        let steps: Vec<usize> = counts.iter().map(|modules| modules.iter().sum()).collect();
        assert_eq!(steps, [10 * used.trials, 30 * used.trials]);
    }
}

#[test]
fn markup_in_names_stays_text() {
    let desk = Desk::new();
    let changes = [
        format!("title='{MARKUP}'"),
        format!("stage=[{{ name = '{MARKUP}' }}, {{}}]"),
        format!("phase=[{{ name = '{MARKUP}', when = true }}]"),
        "robot.controller.kind='emergent-modular'".to_owned(),
    ];
    desk.er("run tiny.toml --out run", &changes.each_ref().map(String::as_str)).done();
    let conditions = format!("condition = [{{ name = '{MARKUP}' }}]");
    desk.write(
        "s.toml",
        format!("title = '{MARKUP}'\nscenario = 'tiny.toml'\nseeds = 2\n{conditions}"),
    );
    desk.er("study s.toml --out study", &[]).done();
    for file in ["run/report.html", "study/report.html", "study/figures/learning.svg"] {
        let text = desk.read(file);
        assert!(!text.contains("<b>&") && text.contains("&lt;/title&gt;&lt;b&gt;&amp;"), "{file}");
    }
}

#[test]
fn an_unfinished_run_or_study_says_so_until_it_is_finished() {
    let desk = Desk::new();
    desk.interrupt("run", &[2]);
    desk.er("replay run", &[]).done();
    let page = desk.read("run/replay.html");
    assert!(page.contains("Unfinished") && page.contains("It has done 2 generations"));
    desk.er("replay run --trials 9 --trial 9", &[]).done();
    desk.er("resume run", &[]).done();
    let page = desk.read("run/report.html");
    assert!(!page.contains("Unfinished") && page.contains("of 20 unseen trials"));

    desk.write("s.toml", "scenario = 'tiny.toml'\nseeds = 2");
    for (shard, is_unfinished) in [("1/2", true), ("2/2", false)] {
        desk.er(&format!("study s.toml --out study --shard {shard}"), &[]).done();
        assert_eq!(desk.read("study/report.html").contains("Unfinished"), is_unfinished);
    }
}

#[test]
fn a_gif_has_a_frame_for_each_step_and_an_svg_stands_alone() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out run", &[]).done();
    let steps = number(&desk.json("replay run --out a.GIF", &[])["steps"]);
    let decoder = gif::Decoder::new(fs::File::open(desk.path("a.GIF")).unwrap()).unwrap();
    assert_eq!(decoder.into_iter().map(Result::unwrap).count(), steps as usize + 1);
    desk.er("replay run --out a.svg", &[]).done();
    assert!(desk.read("a.svg").starts_with("<svg xmlns="));
}

#[test]
fn analyses_keep_to_the_trials_of_the_test_and_a_cut_record_is_not_believed() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out run", &["test.trials=6"]).done();
    let recorded = desk.read("run/trials.csv");
    desk.write("run/trials.csv", recorded.split_inclusive('\n').take(4).collect::<String>());
    let replay = desk.replay("run", &[]);
    assert_eq!((replay.trials.len(), replay.lesions().unwrap().unwrap().trials), (6, 6));
    assert_eq!(desk.replay("run", &["trial.fitness='1 / 0'"]).lesions().unwrap(), None);
}

#[test]
fn a_replay_refuses_bad_requests_and_overwrites_no_result() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out run", &[]).done();
    let log = desk.read("run/progress.csv");
    desk.write("mine.svg", "<svg/>");
    for ending in ["html", "gif", "svg", "csv"].repeat(2) {
        desk.er(&format!("replay run --out again.{ending}"), &[]).done();
    }
    for (words, phrase) in [
        ("--out run/progress.csv", "is not a replay"),
        ("--out mine.svg", "is not a replay"),
        ("--out film.mp4", ".gif"),
        ("--out nowhere/a.gif", "folder that exists"),
        ("--trial 21", "from 1 to 20"),
        ("--trial nice", "typical, best, worst"),
    ] {
        desk.er(&format!("replay run {words}"), &[]).ends(2, &[phrase]);
    }
    assert_eq!(desk.read("run/progress.csv"), log);
}
