//! The parts of a genome that can be frozen, or bred in pools of their own.

use std::ops::Range;

use er_lanes::setting::BadSetting;
use serde::{Deserialize, Serialize};

use super::{Design, Form, Genome};

/// A team's controller, one of its modules, its body or its routine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub team: usize,
    /// The team's name, or else `TEAM.MODULE`, `TEAM.BEHAVIOUR`, `TEAM.body` or `TEAM.routine`.
    pub name: String,
    pub genes: Genes,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Genes {
    Weights(Range<usize>),
    Program(usize),
    Choices(Range<usize>),
}

/// Some parts, in the order of the genome.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Parts(pub Vec<Part>);

impl Part {
    /// Whether it is the body of a team with this `design`. No module can have that name.
    pub fn is_body(&self, design: &Design) -> bool {
        !design.body.is_empty() && self.name.strip_suffix(".body") == Some(&design.robot)
    }

    /// Whether `name` is its own, its team's or its module's.
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.name.split('.').any(|own| own == name)
    }
}

impl Parts {
    pub fn all(designs: &[Design]) -> Self {
        let (mut parts, mut weights, mut programs, mut choices) = (Vec::new(), 0..0, 0, 0..0);
        for (team, design @ Design { robot, form, .. }) in designs.iter().enumerate() {
            let mut add = |name, genes| parts.push(Part { team, name, genes });
            let mut next = |count| {
                weights = weights.end..weights.end + count;
                Genes::Weights(weights.clone())
            };
            if form.is_program() {
                add(robot.clone(), Genes::Program(programs));
                programs += 1;
            } else if let Form::Coordinated(shape) = form {
                shape.networks().for_each(|it| {
                    add(format!("{robot}.{}", it.name), next(it.architecture.weight_count()))
                });
            } else {
                add(robot.clone(), next(form.weights()));
            }
            for (name, options) in design.choices() {
                choices = choices.end..choices.end + options.len();
                add(format!("{robot}.{name}"), Genes::Choices(choices.clone()));
            }
        }
        for (team, Design { robot, body, .. }) in
            designs.iter().enumerate().filter(|(_, it)| !it.body.is_empty())
        {
            weights = weights.end..weights.end + body.len();
            parts.push(Part {
                team,
                name: format!("{robot}.body"),
                genes: Genes::Weights(weights.clone()),
            });
        }
        Self(parts)
    }

    pub fn only(&self, keep: impl Fn(&Part) -> bool) -> Self {
        Self(self.0.iter().filter(|part| keep(part)).cloned().collect())
    }

    /// Those that the `names` at `key` stand for.
    pub fn named<'a>(
        &self,
        key: &str,
        names: impl Iterator<Item = &'a String> + Clone,
    ) -> Result<Self, BadSetting> {
        match names.clone().find(|name| !self.0.iter().any(|part| part.answers_to(name))) {
            Some(name) => Err(BadSetting::unknown(
                key,
                "team or module",
                name,
                self.0.iter().map(|part| &part.name),
            )),
            None => Ok(self.only(|part| names.clone().any(|name| part.answers_to(name)))),
        }
    }

    /// A genome of only these parts of a `whole`, and its environment.
    pub fn take(&self, whole: &Genome) -> Genome {
        let mut own = Genome { environment: whole.environment.clone(), ..Genome::default() };
        for part in &self.0 {
            match &part.genes {
                Genes::Weights(range) => own.weights.extend(&whole.weights[range.clone()]),
                Genes::Program(index) => own.programs.push(whole.programs[*index].clone()),
                Genes::Choices(range) => own.choices.extend(&whole.choices[range.clone()]),
            }
        }
        own
    }

    /// Writes such a genome back into a `whole`.
    pub fn put(&self, own: &Genome, whole: &mut Genome) {
        let (mut weights, mut programs, mut choices) =
            (own.weights.iter(), own.programs.iter(), own.choices.iter());
        whole.environment.clone_from(&own.environment);
        for part in &self.0 {
            match &part.genes {
                Genes::Weights(range) => whole.weights[range.clone()]
                    .iter_mut()
                    .zip(&mut weights)
                    .for_each(|(to, from)| *to = *from),
                Genes::Program(index) => programs
                    .next()
                    .into_iter()
                    .for_each(|from| whole.programs[*index].clone_from(from)),
                Genes::Choices(range) => whole.choices[range.clone()]
                    .iter_mut()
                    .zip(&mut choices)
                    .for_each(|(to, from)| *to = *from),
            }
        }
    }
}
