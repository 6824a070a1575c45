//! Telling the user what went wrong, where, and what to do about it.

use std::io::Write;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use er_lab::{Error, Origin, RunFolder, StudyFolder};
use er_lanes::setting::BadSetting;
use serde_json::json;

use crate::wording::how_to_continue;

const BAD_INPUT: u8 = 2;
const OTHER: u8 = 1;

pub struct Failure {
    status: u8,
    message: String,
    origin: Option<Origin>,
    advice: Vec<String>,
}

impl Failure {
    /// A failure that is not the fault of the input.
    pub fn other(cause: impl ToString) -> Self {
        Self { status: OTHER, message: cause.to_string(), origin: None, advice: Vec::new() }
    }

    /// Prints this, and returns the status to exit with.
    pub fn report(self, as_json: bool) -> ExitCode {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        match &self.origin {
            Some(Origin::File { name, text, span }) => {
                let snippet = Snippet::source(text).path(name);
                group =
                    group.element(snippet.annotation(AnnotationKind::Primary.span(span.clone())));
            }
            Some(Origin::Override(change)) => {
                group =
                    group.element(Level::NOTE.message(format!("from the command line: {change}")));
            }
            None => {}
        }
        group = group.elements(self.advice.iter().map(|advice| Level::HELP.message(advice)));
        // If these streams are closed there is nobody left to tell.
        let _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[group]));
        if as_json {
            let at = self.origin.as_ref().map(Origin::to_string);
            let error = json!({ "error": self.message, "at": at, "help": self.advice });
            let _ = writeln!(std::io::stdout(), "{error:#}");
        }
        self.status.into()
    }
}

impl From<BadSetting> for Failure {
    fn from(fault: BadSetting) -> Self {
        let message = if fault.key.is_empty() { fault.cause } else { fault.to_string() };
        let mut choices: Vec<_> =
            fault.choices.iter().map(|choice| format!("`{choice}`")).collect();
        let mut advice =
            Vec::from_iter(choices.first().map(|nearest| format!("did you mean {nearest}?")));
        if choices.len() > 1 {
            choices.sort();
            advice.push(format!("the choices are {}", choices.join(", ")));
        }
        Self { status: BAD_INPUT, message, origin: None, advice }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let (status, advice) = match error {
            Error::NoSuchName(fault) | Error::Refused(fault) => return fault.into(),
            Error::Scenario(error) => {
                let mut failure = Self::from(error.fault);
                failure.message.extend(error.during.map(|during| format!(" (in {during})")));
                return Self { origin: Some(error.origin), ..failure };
            }
            Error::Occupied(ref path) if RunFolder::open(path).is_ok() && !RunFolder::is_finished(path) => {
                (BAD_INPUT, format!("it holds an unfinished run; to start afresh, delete it or name another with --out; otherwise, {}", how_to_continue(path)))
            }
            Error::Occupied(_) => (BAD_INPUT, "name another folder with --out".to_owned()),
            Error::Unreadable { ref path, .. } if StudyFolder::is_at(path) => {
                (BAD_INPUT, format!("it is a study's, and has run folders under runs/; {}", how_to_continue(path)))
            }
            Error::Unfinished(ref path) => (BAD_INPUT, how_to_continue(path)),
            Error::Interrupted(ref path) => (OTHER, how_to_continue(path)),
            Error::Changed { ref path, .. } if path.ancestors().any(StudyFolder::is_at) => (
                BAD_INPUT,
                "put it back; or, to run those runs again with the new settings, delete that folder".to_owned(),
            ),
            Error::Changed { .. } => {
                (BAD_INPUT, "put it back, or use another folder; `er run --from` starts a new run from an old one".to_owned())
            }
            Error::Busy(_)
            | Error::Exists(_)
            | Error::ForeignCheckpoint
            | Error::Misfit(_)
            | Error::Unreadable { .. }
            | Error::CannotMake { .. } => (BAD_INPUT, String::new()),
            Error::NoFiniteScore(_) => {
                (OTHER, "look in trial.fitness (or search.embodied.reward) for a division by zero, or the root of a negative number; or else narrow `controller.ranges`, if continuous-time networks have diverged".to_owned())
            }
            Error::Unwritable { .. } => {
                (OTHER, "what was already saved is safe; make room, and then use `er resume` or repeat `er study`".to_owned())
            }
        };
        let advice = Some(advice).filter(|advice| !advice.is_empty());
        Self { status, advice: Vec::from_iter(advice), ..Self::other(error) }
    }
}
