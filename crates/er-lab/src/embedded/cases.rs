//! The case base, and the population that learning restarts with (Ramsey and Grefenstette, 1993).

use er_genome::{Random, Variation};
use serde::{Deserialize, Serialize};

use super::diagnosis::Diagnosis;
use crate::controllers::Breeder;
use crate::{Error, Experiment, Genome};

/// How many cases a restart draws on.
const NEAREST: usize = 5;

/// Earlier situations, each with the controller that drove the robot when it last ended.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Cases(Vec<(Diagnosis, Genome)>);

impl Cases {
    pub fn remember(&mut self, situation: Diagnosis, controller: Genome) {
        self.0.retain(|(known, _)| *known != situation);
        self.0.insert(0, (situation, controller));
    }

    /// The controllers of the cases that are most like a `situation`, nearest first.
    pub fn nearest(&self, situation: &Diagnosis) -> impl Iterator<Item = &Genome> + use<'_> {
        let mut cases: Vec<_> = self.0.iter().collect();
        cases.sort_by_key(|(known, _)| known.distance(situation));
        cases.into_iter().take(NEAREST).map(|(_, controller)| controller)
    }
}

/// A population for the `model`: half from `precedents`, a quarter from the `current` one, an eighth
/// from the robot's `first` controller, and an eighth at random. With no precedent, the current one
/// gives that half too.
pub(super) fn mix(
    model: &Experiment,
    precedents: &[&Genome],
    current: &[Genome],
    first: &Genome,
    random: &mut Random,
) -> Result<Vec<Genome>, Error> {
    let search = &model.sections.search;
    let breeder =
        Breeder::new(&model.sections, model.designs()).map_err(|fault| model.blame(fault))?;
    let (eighth, half) =
        (search.population / 8, if precedents.is_empty() { 0 } else { search.population / 2 });
    let current: Vec<_> = current.iter().collect();
    let mut members = Vec::new();
    for (source, count) in
        [(precedents, half), (&current, search.population - half - 2 * eighth), (&[first], eighth)]
    {
        // Each is copied once as it is, and after that with mutations.
        for (index, &genome) in source.iter().cycle().take(count).enumerate() {
            let member = members.push_mut(genome.clone());
            if index >= source.len() {
                breeder.mutate(member, random);
            }
        }
    }
    members.resize_with(search.population, || breeder.random(random));
    Ok(members)
}
