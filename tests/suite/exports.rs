//! Exported Rust, and what cannot be exported. C and ONNX need more than Rust, so `cargo xtask python` checks those.

use std::process::Command;

use crate::Desk;

#[test]
fn exported_rust_needs_no_std_and_gives_the_simulators_bits() {
    let desk = Desk::new();
    let kinds = [
        "'lstm', hidden = [3]",
        "'emergent-modular'",
        "'ctrnn', ranges.delay = [0, 2]",
        "'rules'",
        "'tree'",
    ];
    let (mut library, mut checks) = ("#![no_std]\n".to_owned(), String::new());
    for (index, kind) in kinds.iter().enumerate() {
        desk.er(
            &format!("run tiny.toml --out run{index}"),
            &[&format!("robot.controller={{ kind = {kind} }}"), "trial.stop=false"],
        )
        .done();
        desk.er(&format!("export run{index} --format rust --out it{index}.rs"), &[]).done();
        desk.er(&format!("replay run{index} --trial 7 --out trial{index}.csv"), &[]).done();
        library += &format!("pub mod it{index};\n");
        checks += &format!(
            "assert!(all::it{index}::self_test());\nlet mut it = all::it{index}::Controller::new();\n"
        );
        let mut trial = csv::Reader::from_path(desk.path(&format!("trial{index}.csv"))).unwrap();
        let names = trial.headers().unwrap().clone();
        for row in trial.records().map(Result::unwrap) {
            let side = |side| {
                names
                    .iter()
                    .zip(&row)
                    .filter(|it| it.0.starts_with(side))
                    .map(|it| format!("{}_f32,", it.1))
                    .collect::<String>()
            };
            checks +=
                &format!("assert_eq!(it.step(&[{}]), [{}]);\n", side("sensor."), side("motor."));
        }
    }
    desk.write("all.rs", library);
    desk.write("check.rs", format!("fn main() {{\n{checks}}}"));
    for arguments in ["all.rs --crate-type lib -D warnings", "check.rs --extern all=liball.rlib"] {
        assert!(
            Command::new("rustc")
                .args(["--edition", "2024"])
                .args(arguments.split(' '))
                .current_dir(&desk.0)
                .status()
                .unwrap()
                .success()
        );
    }
    assert!(Command::new(desk.path("check")).status().unwrap().success());
}

#[test]
fn what_a_format_cannot_hold_is_refused_and_no_other_file_is_lost() {
    let desk = Desk::new();
    desk.er("run tiny.toml --out rules", &["robot.controller.kind=rules", "robot.name=größe"])
        .done();
    desk.er(
        "run tiny.toml --out plastic",
        &["robot.controller={ kind = 'ctrnn', plasticity = 'hebbian' }"],
    )
    .done();
    desk.er("export rules --format onnx --out it.onnx", &[])
        .ends(2, &["ONNX cannot hold a rule set"]);
    desk.er("export plastic --format c --out it.c", &[])
        .ends(2, &["a plastic CTRNN cannot be exported"]);
    desk.er("export rules --format c --out tiny.toml", &[]).ends(2, &["is not an export"]);
    for _ in 0..2 {
        desk.er("export rules --format c --out it.c", &[]).done();
    }
    assert!(
        desk.read("it.c").is_ascii()
            && desk
                .read("it.c")
                .contains("// input 5: ir.5. 0 stands for 0 and 1 for 1 proximity.")
    );
}

#[cfg(unix)]
#[test]
fn a_job_script_does_the_study_whatever_its_files_are_called() {
    let (desk, name) = (Desk::new(), "it's$(touch${IFS}oops);.toml");
    desk.write(name, "scenario = 'tiny.toml'\nseeds = 3");
    desk.er(&format!("study {name} --out whole"), &[]).done();
    desk.er(&format!("study {name} --out `array` --slurm=2"), &[]).done();
    for task in ["2", "1", "2"] {
        assert!(
            Command::new("sh")
                .arg(desk.path("`array`/job.sh"))
                .env("SLURM_ARRAY_TASK_ID", task)
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    assert!(
        desk.read("`array`/results.csv") == desk.read("whole/results.csv") && !desk.has("oops")
    );
}
