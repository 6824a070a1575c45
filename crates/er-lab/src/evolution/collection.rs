//! What a search that explores has found.

use er_evo::{MapElitesSettings, Specimen};

use crate::Genome;

/// The archive of MAP-Elites or of novelty search, or the front of NSGA-II.
#[derive(Clone, Debug, PartialEq)]
pub struct Collection {
    /// Whether it is a front.
    pub is_front: bool,
    /// What each trait is: the formula of a descriptor, or the name of an objective.
    pub traits: Vec<String>,
    /// That of MAP-Elites.
    pub grid: Option<MapElitesSettings>,
    /// They are numbered from 1. Their scores and traits are from their training trials.
    pub members: Vec<Specimen<Genome>>,
}

impl Collection {
    /// The names of its [`measures`](Self::measures).
    pub(crate) const MEASURES: [&str; 2] = ["collection.size", "collection.fitness"];

    /// How many members it has, and the sum of their scores.
    pub(crate) fn measures(&self) -> impl Iterator<Item = (String, f64)> {
        let values = [self.members.len() as f64, self.members.iter().map(|it| it.score).sum()];
        Self::MEASURES.map(String::from).into_iter().zip(values)
    }

    /// How full it is, as a sentence.
    pub(crate) fn fullness(&self) -> String {
        let size = self.members.len();
        match self.grid.as_ref().and_then(|grid| grid.check().ok()) {
            Some(cells) => format!("The archive fills {size} of its {cells} cells."),
            None => format!(
                "The size of the {} is {size}.",
                if self.is_front { "front" } else { "archive" }
            ),
        }
    }

    /// A row for each member. Descriptors are numbered, as a formula is no name for a column.
    pub(crate) fn to_csv(&self) -> String {
        let column = |(at, name)| {
            if self.is_front { format!(",term.{name}") } else { format!(",behaviour.{at}") }
        };
        let row = |(member, Specimen { score, traits, .. }): (usize, &Specimen<_>)| {
            format!(
                "{member},{score}{}\n",
                traits.iter().map(|value| format!(",{value}")).collect::<String>()
            )
        };
        let (columns, rows): (String, String) = (
            self.traits.iter().enumerate().map(column).collect(),
            (1..).zip(&self.members).map(row).collect(),
        );
        format!("member,fitness{columns}\n{rows}")
    }
}
