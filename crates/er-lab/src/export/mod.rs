//! A champion's controller, for use elsewhere.

mod onnx;
mod protos;
mod source;

use er_lanes::setting::{BadSetting, require};
use er_lanes::tape::{Tape, Term};
use er_neuro::Plasticity;

use crate::{Design, Error, Form, Pilot, Program, RunFolder};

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

/// The controller of the champion in a `folder`: that of its only team, or of the `team` with this name.
pub fn export(
    folder: &RunFolder,
    team: Option<&str>,
    language: Language,
) -> Result<Vec<u8>, Error> {
    let mut experiment = folder.scenario()?.test(&[])?;
    let controllers = experiment
        .sections
        .robot
        .iter_mut()
        .map(|it| &mut it.controller)
        .chain(&mut experiment.sections.controller);
    controllers.for_each(|it| it.noise = 0.0);
    let mut pilot = Pilot::new(&experiment, folder.champion()?.genome_for(&experiment)?, team)?;
    let vector = pilot.rehearse(&experiment, STEPS)?;
    let parts = pilot.genome.parts(experiment.designs()).nth(pilot.team);
    let ((design, weights, program), section) =
        parts.zip(experiment.sections.controllers().nth(pilot.team)).expect("a pilot has a team");
    let bytes = require(design.repertoire.is_none(), "", "a controller with a routine cannot be exported").and_then(|()| {
        let notes = notes(design);
        if language == Language::Onnx {
            return onnx::model(design, weights, &notes);
        }
        let (tape, inputs) = (Tape::default(), (0..design.interface.inputs.len()).map(Term::Input).collect::<Vec<_>>());
        let outputs = match (&design.form, program, design.form.dynamics().zip(design.circuit(weights, program))) {
            (Form::Network(shape), ..) => shape.record(&tape, weights, &inputs),
            (Form::Coordinated(shape), ..) => shape.record(&tape, weights, &section.1.active()?, &inputs),
            (Form::Rules(words), Some(Program::Rules(rules)), _) => rules.record(&tape, words, &inputs),
            (Form::Tree(grammar), Some(Program::Tree(tree)), _) => tree.record(&tape, grammar, &inputs),
            (.., Some((dynamics, circuit))) if dynamics.plasticity == Plasticity::None => {
                require(dynamics.substeps as usize * circuit.links.len() <= MOST_OPERATIONS, "", too_large())?;
                circuit.record(&tape, dynamics, &inputs)
            }
            (form, _, dynamics) => {
                let kind = format!("{}{}", if dynamics.is_some() { "plastic " } else { "" }, form.noun());
                return Err(BadSetting::new("", format!("a {kind} cannot be exported; C and Rust can hold a network with fixed weights, a rule set or a tree")));
            }
        };
        let recording = tape.finish(outputs);
        require(recording.operations.len() <= MOST_OPERATIONS, "", too_large())?;
        Ok(source::file(language, &notes, &recording, &vector).into_bytes())
    });
    bytes.map_err(Error::Refused)
}

fn too_large() -> String {
    format!(
        "a step of this controller takes over {MOST_OPERATIONS} operations, which is too many for C or Rust"
    )
}

/// The lines that tell a user what its numbers mean. They have only characters that are safe in any comment.
fn notes(Design { robot, interface, form, .. }: &Design) -> Vec<String> {
    let mut lines = vec![format!(
        "{EXPORT_SIGNATURE}: the {} of {robot}. Take a step every {} s.",
        form.noun(),
        interface.step_seconds
    )];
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
