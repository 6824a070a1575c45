//! The names of what a plan's method reports: columns of `progress.csv`, and measures of the summary.

use std::collections::BTreeSet;

use crate::evolution::{Coevolution, EVALUATIONS, SearchKind, embodied};
use crate::{Collection, Genome, Plan, embedded, learning, stacks};

impl Plan {
    /// The names of the terms of every stage, in order.
    pub fn terms(&self) -> Vec<&String> {
        let terms =
            self.stages.iter().flat_map(|stage| stage.experiment.sections.trial.terms.keys());
        terms.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The names of the method's own columns in `progress.csv`.
    pub fn figures(&self) -> Vec<String> {
        let parameters = self.scenario.experiment().sections.parameter.iter();
        let mut names: Vec<_> = parameters.map(|it| format!("parameter.{}", it.name)).collect();
        names.extend(self.test.syllabus.iter().map(|_| learning::FIGURE.to_owned()));
        if self.searches().any(|search| search.stack.structure != er_rl::Structure::Fixed) {
            names.extend(
                stacks::layers(&Genome::default(), self.test.designs()).into_iter().map(|it| it.0),
            );
        }
        if self.embedded().is_some() {
            names.extend(embedded::FIGURES.map(String::from));
        }
        if self.searches().any(|search| search.kind == SearchKind::Embodied) {
            names.extend(embodied::FIGURES.map(String::from));
        }
        if self.searches().any(|search| search.coevolution == Coevolution::Competitive) {
            names.extend(self.test.designs().iter().map(|it| format!("champion.{}", it.robot)));
        }
        names
    }

    /// A row of those columns, with each of these named `figures` in its own.
    pub(crate) fn fill(
        &self,
        row: &mut Vec<Option<f64>>,
        figures: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
    ) {
        let names = self.figures();
        row.resize(names.len(), None);
        for (name, value) in figures {
            names
                .iter()
                .position(|own| own == name.as_ref())
                .into_iter()
                .for_each(|at| row[at] = Some(value));
        }
    }

    /// The names of the method's own [measures](crate::Summary::measures).
    pub(crate) fn measures(&self) -> Vec<String> {
        match self.searches().last() {
            _ if self.test.syllabus.is_some() => learning::MEASURES.map(String::from).to_vec(),
            _ if self.embedded().is_some() => embedded::measures(self.stages.len()),
            Some(last) if last.kind == SearchKind::Embodied => vec![embodied::MEASURE.to_owned()],
            Some(last) if last.explores() => {
                let names = Collection::MEASURES.into_iter().chain([EVALUATIONS]);
                names.map(String::from).collect()
            }
            _ => {
                let sides =
                    self.rivals().into_iter().flatten().map(|team| format!("progress.{team}"));
                sides.chain([EVALUATIONS.to_owned()]).collect()
            }
        }
    }
}
