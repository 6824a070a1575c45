//! A champion's controller, for use elsewhere.

mod onnx;
mod protos;
mod source;

use er_lanes::setting::{BadSetting, require};
use er_lanes::tape::{Recording, Tape, Term};
use er_neuro::Plasticity;

use crate::{Brain, Design, Error, Form, Pilot, Program, RunFolder};

/// What every export has near its start.
pub const EXPORT_SIGNATURE: &str = "Written by er export";
/// Past this many operations, a compiler would take minutes.
const MOST_OPERATIONS: usize = 200_000;
/// Of the test vector.
const STEPS: usize = 32;

/// What a controller can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// C99, with no allocation and no library.
    C,
    /// Rust that needs only `core`.
    Rust,
    /// An ONNX model.
    Onnx,
}

/// The inputs and the outputs of some steps, from a reset.
type Vector = Vec<[Vec<f32>; 2]>;

/// The controller of the champion in a `folder`: that of its only team, or of the `team` with this name. In C, its names start with `prefix`.
pub fn export(
    folder: &RunFolder,
    team: Option<&str>,
    language: Language,
    prefix: &str,
) -> Result<Vec<u8>, Error> {
    let is_a_word = prefix.starts_with(|c: char| c.is_ascii_alphabetic())
        && prefix.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    require(is_a_word, "--prefix", "must be a letter, and then letters, digits and `_`")
        .map_err(Error::Refused)?;
    let (mut experiment, champion) = (folder.scenario()?.test(&[])?, folder.champion()?);
    let sections = &mut experiment.sections;
    let controllers = sections.robot.iter_mut().map(|it| &mut it.controller);
    controllers.chain(&mut sections.controller).for_each(|it| it.noise = 0.0);
    let mut pilot = Pilot::new(&experiment, champion.genome_for(&experiment)?, team)?;
    let vector = pilot.rehearse(&experiment, STEPS)?;

    let (brain, section) =
        (&champion.controllers[pilot.team], experiment.sections.controllers().nth(pilot.team));
    let (part, (_, section)) = pilot
        .genome
        .parts(experiment.designs())
        .nth(pilot.team)
        .zip(section)
        .expect("a pilot has a team");
    let write = || {
        require(
            brain.design.repertoire.is_none(),
            "",
            "a controller with a routine cannot be exported",
        )?;
        if language == Language::Onnx {
            return onnx::model(part.0, part.1, &notes(brain));
        }
        let recording = record(part, &section.active()?)?;
        Ok(source::file(language, prefix, &notes(brain), &recording, &vector).into_bytes())
    };
    write().map_err(Error::Refused)
}

/// One step of a controller, of which any modules but the `active` ones are left out.
fn record(
    (design, weights, program): (&Design, &[f32], Option<&Program>),
    active: &[usize],
) -> Result<Recording, BadSetting> {
    let (tape, inputs) =
        (Tape::default(), Vec::from_iter((0..design.interface.inputs.len()).map(Term::Input)));
    let circuit = design.form.dynamics().zip(design.circuit(weights, program));
    let outputs = match (&design.form, program, circuit) {
        (Form::Network(shape), ..) => shape.record(&tape, weights, &inputs),
        (Form::Coordinated(shape), ..) => shape.record(&tape, weights, active, &inputs),
        (Form::Rules(words), Some(Program::Rules(rules)), _) => rules.record(&tape, words, &inputs),
        (Form::Tree(grammar), Some(Program::Tree(tree)), _) => tree.record(&tape, grammar, &inputs),
        (.., Some((dynamics, circuit))) if dynamics.plasticity == Plasticity::None => {
            require(
                dynamics.substeps as usize * circuit.links.len() <= MOST_OPERATIONS,
                "",
                too_large(),
            )?;
            circuit.record(&tape, dynamics, &inputs)
        }
        (form, _, circuit) => {
            let (plastic, noun) = (if circuit.is_some() { "plastic " } else { "" }, form.noun());
            let held = "C and Rust can hold a network with fixed weights, a rule set or a tree";
            return Err(BadSetting::new(
                "",
                format!("a {plastic}{noun} cannot be exported; {held}"),
            ));
        }
    };
    let recording = tape.finish(outputs);
    require(recording.operations.len() <= MOST_OPERATIONS, "", too_large()).map(|()| recording)
}

fn too_large() -> String {
    format!(
        "a step of this controller takes over {MOST_OPERATIONS} operations, which is too many for C or Rust"
    )
}

/// The lines that tell a user what its numbers mean. They have only characters that are safe in any comment.
fn notes(Brain { design: Design { robot, interface, form, .. }, mind }: &Brain) -> Vec<String> {
    let mut lines = vec![format!(
        "{EXPORT_SIGNATURE}: the {} of {robot}. Take a step every {} s.",
        form.noun(),
        interface.step_seconds
    )];
    lines.push("Exporting to this file again overwrites any changes.".to_owned());
    lines.extend(mind.body.iter().map(|(key, value)| {
        format!("It evolved with a body whose {key} is {value}, in SI units.")
    }));
    for (role, channels) in [("input", &interface.inputs), ("output", &interface.outputs)] {
        lines.push(String::new());
        lines.extend(channels.iter().enumerate().map(|(at, it)| {
            format!(
                "{role} {at}: {}. 0 stands for {} and 1 for {} {}",
                it.name, it.scale[0], it.scale[1], it.unit
            )
            .trim_end()
            .to_owned()
                + "."
        }));
    }
    lines
        .iter()
        .map(|line| {
            line.replace(|c: char| !c.is_ascii_alphanumeric() && !" .,:_-/".contains(c), "_")
        })
        .collect()
}
