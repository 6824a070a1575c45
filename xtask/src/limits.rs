//! The documented limits: work at each is done under caps on memory and time, and work past it is refused at once.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

const GIGABYTES: u32 = 6;
const SECONDS: u32 = 120;
const SECONDS_TO_REFUSE: u32 = 5;

/// The least run there can be.
const BRIEF: &str = "[search]\ngenerations = 1\npopulation = 2\ntrials = 1\n[validation]\ntrials = 1\n[finals]\nfinalists = 1\n[test]\ntrials = 1\n";
const WORLD: &str = "[world]\narena = { width = 20, height = 20 }\n[[robot]]\nmodel = 'khepera'\ninputs = ['ir']\ncontroller.kind = 'feed-forward'\n[trial]\nsteps = 5\nfitness = 'x'\n";

/// A name, the limit, and for any amount the overrides, after the name of any built-in scenario, and the text of the file that they name or else of the end of the scenario.
type Limit = (&'static str, usize, fn(usize) -> [String; 2]);

fn set(changes: String) -> [String; 2] {
    [changes, String::new()]
}

fn many(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

const LIMITS: &[Limit] = &[
    ("megabytes of a file", 64, |n| [String::new(), format!("#{}", "-".repeat((n << 20) - 1000))]),
    ("metres", 200, |n| set(format!("world.arena={{width={n},height={n}}}"))),
    ("points of walls", 100_000, |n| {
        [
            String::new(),
            format!(
                "[[world.wall]]\npoints = [{}]",
                many(n, |at| format!(
                    "[{},{}],",
                    at as f32 / 5100.0,
                    1.0 + (at % 2) as f32 / 100.0
                ))
            ),
        ]
    }),
    ("cells of a maze", 316, |n| {
        set(format!(
            "world.arena={{width={0},height={0}}} world.maze.corridor=0.25",
            n as f32 / 4.0
        ))
    }),
    ("objects", 2000, |n| set(format!("world.object=[{{count={n}}}]"))),
    ("boxes of clutter", 2000, |n| set(format!("world.clutter={{count={n},size=0.05,gap=0.06}}"))),
    ("robots", 1000, |n| set(format!("robot.count={n}"))),
    ("zones", 200, |n| {
        [String::new(), many(n, |at| format!("[[world.zone]]\nname = 'z{at}'\nradius = 0.1\n"))]
    }),
    ("rules", 100, |n| {
        ["trial.variables.v=0".into(), many(n, |_| "[[rule]]\nwhen = true\nadd.v = 1\n".into())]
    }),
    ("terms", 100, |n| set(many(n, |at| format!("trial.terms.t{at}=x ")))),
    ("variables", 100, |n| set(many(n, |at| format!("trial.variables.v{at}=0 ")))),
    ("descriptors", 100, |n| set(format!("trial.behaviour=[{}]", "'x',".repeat(n)))),
    ("sensors of a ring", 2048, |n| {
        set(format!("robot.sonar={{count={n},rays=64}} robot.inputs=['sonar']"))
    }),
    ("rays of all robots", 100, |n| {
        set(format!("robot.count={n} robot.sonar={{count=1960,rays=1}} robot.inputs=['sonar']"))
    }),
    ("distances of a recording", 1000, |n| {
        [
            "robot.recording.ir='table.csv'".into(),
            many(n, |at| format!("{}mm,{}\n", at + 1, 2000 - at)),
        ]
    }),
    ("bytes of a formula", 20_000, |n| set(format!("trial.fitness={}x", "x+".repeat((n - 1) / 2)))),
    ("depth of a formula", 50, |n| {
        set(format!("trial.fitness={}x{}", "(".repeat(n), ")".repeat(n)))
    }),
    ("side of a grid", 5000, |n| {
        ["map={file='map.txt',scale=0.03}".into(), many(n, |_| ".".repeat(n) + "\n")]
    }),
    ("side of a picture", 10_000, |n| {
        [
            "map={file='map.pbm',scale=0.01}".into(),
            format!("P4 {n} {n}\n{}", "\0".repeat(n.div_ceil(8) * n)),
        ]
    }),
    ("side of a learner's grid", 2236, |n| {
        [
            "gridworld task.grid={file='map.txt',cells=''}".into(),
            format!("SG{}", many(n, |row| ".".repeat(if row == 0 { n - 2 } else { n }) + "\n")),
        ]
    }),
    ("genes of a routine", 1000, |n| set(format!("food-maze trial.routine.length={n} budget=1"))),
    ("steps", 10_000_000, |n| set(format!("trial.steps={n} test.set.trial.steps=5"))),
    ("seconds in a step", 60, |n| set(format!("trial.step={n}"))),
    ("units that make a million weights", 999, |n| {
        set(format!("robot.controller.hidden=[989,{n}]"))
    }),
    ("units of a layer", 10_000, |n| set(format!("robot.controller.hidden=[{n}]"))),
    ("layers", 100, |n| set(format!("robot.controller.hidden=[{}]", "50,".repeat(n)))),
    ("neurons", 500, |n| set(format!("robot.controller={{kind='ctrnn',neurons={n}}}"))),
    ("substeps", 1000, |n| {
        set(format!("robot.controller={{kind='ctrnn',neurons=8,substeps={n}}}"))
    }),
    ("rules of a set", 10_000, |n| {
        set(format!("robot.controller.kind=rules search.rules={{initial={n},most={n}}}"))
    }),
    ("nodes of a tree", 100_000, |n| {
        set(format!("robot.controller.kind=tree search.tree={{most_nodes={n},depth=[14,14]}}"))
    }),
    ("trials of a genome", 1_000_000, |n| set(format!("search.trials={n}"))),
    ("trials of a generation", 10_000, |n| set(format!("search={{population=1000,trials={n}}}"))),
    ("genes of a generation", 2272, |n| {
        set(format!("robot.controller.hidden=[10000] search.population={n}"))
    }),
];

pub fn check(shell: &Shell, er: &Path, only: &str) -> Result<()> {
    let mut faults = 0;
    for &(name, limit, input) in LIMITS.iter().filter(|it| it.0.contains(only)) {
        for (amount, seconds, expected) in [(limit, SECONDS, 0), (limit + 1, SECONDS_TO_REFUSE, 2)]
        {
            let (scratch, [changes, text]) = (shell.create_temp_dir()?, input(amount));
            let _inside = shell.push_dir(scratch.path());
            let file =
                ["map.txt", "map.pbm", "table.csv"].into_iter().find(|file| changes.contains(file));
            let world = if changes.starts_with("map") {
                WORLD.replace("arena", "#")
            } else {
                WORLD.to_owned()
            };
            shell.write_file(
                "it.toml",
                [world.as_str(), BRIEF, if file.is_some() { "" } else { &text }].concat(),
            )?;
            shell.write_file(file.unwrap_or("unused"), text)?;

            let caps =
                format!("ulimit -v {} && exec timeout -s KILL {seconds} \"$@\"", GIGABYTES << 20);
            let built_in = changes.split_once(' ').filter(|(first, _)| !first.contains('='));
            let (scenario, changes) = built_in.unwrap_or(("it.toml", &changes));
            let (changes, clock) = (crate::speeds::overrides(changes), Instant::now());
            let run = cmd!(shell, "sh -c {caps} sh {er} run {scenario} --threads 2 {changes...}")
                .ignore_status()
                .output()?;
            if run.status.code() != Some(expected) {
                faults += 1;
                println!(
                    "FAULT: {name}, {amount}: {}: {:.200}",
                    run.status,
                    String::from_utf8_lossy(&run.stderr)
                );
            } else if amount == limit {
                println!("{name}: {:.1} s", clock.elapsed().as_secs_f64());
            }
        }
    }
    ensure!(faults == 0, "{faults} runs did not end as they should");
    Ok(())
}
