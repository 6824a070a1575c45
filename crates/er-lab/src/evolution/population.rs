//! One search over whole genomes, however their parts are shared out among optimisers.

use er_evo::{Batch, Cooperation, NoFiniteScore, Optimiser, Rivalry};
use er_genome::Random;
use er_lanes::Seed;
use er_lanes::setting::BadSetting;
use serde::{Deserialize, Serialize};

use super::coevolution::Coevolution;
use super::exploring::Exploring;
use super::optimisers::{Named, newcomers};
use crate::controllers::{Breeder, Parts};
use crate::{Experiment, Genome};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Population {
    Whole(Named),
    Exploring(Box<Exploring>),
    /// With one pool, it is a search for only some parts.
    Cooperative(Assembly, Box<Cooperation<Named>>),
    Competitive(Assembly, Box<Rivalry<Named>>),
}

/// How a member of each pool makes a whole genome.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Assembly {
    /// It gives the parts that no pool has.
    frozen: Genome,
    pools: Vec<Parts>,
}

impl Assembly {
    pub fn join<'a>(&self, members: impl IntoIterator<Item = &'a Genome>) -> Genome {
        let mut whole = self.frozen.clone();
        self.pools.iter().zip(members).for_each(|(parts, member)| parts.put(member, &mut whole));
        whole
    }

    fn join_all<C: FromIterator<Genome>>(&self, teams: &[Vec<Genome>]) -> C {
        teams.iter().map(|team| self.join(team)).collect()
    }

    fn split(&self, batch: &[Genome]) -> Batch<Vec<Genome>> {
        batch
            .iter()
            .map(|whole| self.pools.iter().map(|parts| parts.take(whole)).collect())
            .collect()
    }
}

impl Population {
    /// That of `experiment`, starting from any `founders`. Their `fresh` parts are made anew.
    pub fn new(
        experiment: &Experiment,
        mut founders: Vec<Genome>,
        fresh: &Parts,
        seed: Seed,
    ) -> Result<Self, BadSetting> {
        let (sections, designs, given) =
            (&experiment.sections, experiment.designs(), experiment.given());
        let (search, breeder) = (&sections.search, Breeder::new(sections, designs)?);
        let pools = search.pools(designs)?;
        let is_whole = pools == [Parts::all(designs)];
        if !fresh.0.is_empty() || (founders.is_empty() && !is_whole) {
            let drawn =
                newcomers(&breeder, given, search.population, &mut Random::new(seed.child(1).0));
            let renew = |(mut old, new): (Genome, &Genome)| {
                fresh.put(&fresh.take(new), &mut old);
                old
            };
            founders = if founders.is_empty() {
                drawn
            } else {
                founders.into_iter().cycle().zip(&drawn).map(renew).collect()
            };
        }
        if search.explores() {
            return Ok(Self::Exploring(
                Exploring::new(experiment, breeder, founders, seed)?.into(),
            ));
        }
        if is_whole {
            return Named::new(experiment, breeder, given, founders, seed).map(Self::Whole);
        }

        let pool = |(parts, index): (&Parts, u64)| {
            if parts.0.is_empty() {
                return Ok(Named::Lifetime(vec![Genome::default()], 0));
            }
            let own = founders.iter().map(|founder| parts.take(founder)).collect();
            Named::new(
                experiment,
                Breeder::of(parts, sections, designs)?,
                &[],
                own,
                seed.child(index),
            )
        };
        let optimisers = pools.iter().zip(3..).map(pool).collect::<Result<Vec<_>, _>>()?;
        let (assembly, seed) =
            (Assembly { frozen: founders.swap_remove(0), pools }, seed.child(2).0);
        if search.coevolution == Coevolution::Competitive {
            let sides =
                optimisers.try_into().expect("a competition has been checked to have two sides");
            let rivalry =
                Rivalry::new(sides, search.competition.opponents, search.competition.count, seed);
            return Ok(Self::Competitive(assembly, Box::new(rivalry)));
        }
        let teams = if optimisers.len() > 1 { search.cooperation.teams } else { 1 };
        Ok(Self::Cooperative(assembly, Box::new(Cooperation::new(optimisers, teams, seed))))
    }

    /// As [`tell`](Optimiser::tell), but a member of a cooperating pool gets its `share` of a genome's
    /// score, if it has one, given the genome's index and the pool's parts. A search that explores gets each genome's `traits`.
    pub fn tell_shares(
        &mut self,
        batch: Batch<Genome>,
        scores: &[f64],
        share: impl Fn(usize, &Parts) -> Option<f64>,
        traits: impl Fn(usize) -> Vec<f64>,
    ) -> Result<(), NoFiniteScore> {
        match self {
            Self::Whole(optimiser) => optimiser.tell(batch, scores),
            Self::Exploring(it) => {
                it.get_mut().tell(batch, scores, &(0..scores.len()).map(traits).collect::<Vec<_>>())
            }
            Self::Cooperative(assembly, pools) => pools
                .tell_shares(assembly.split(&batch), |team, pool| {
                    share(team, &assembly.pools[pool]).unwrap_or(scores[team])
                }),
            Self::Competitive(assembly, sides) => sides.tell(assembly.split(&batch), scores),
        }
    }
}

impl Optimiser for Population {
    type Genome = Genome;

    fn ask(&mut self) -> Batch<Genome> {
        match self {
            Self::Whole(optimiser) => optimiser.ask(),
            Self::Exploring(it) => it.get_mut().ask(),
            Self::Cooperative(assembly, pools) => assembly.join_all(&pools.ask()),
            Self::Competitive(assembly, sides) => assembly.join_all(&sides.ask()),
        }
    }

    fn tell(&mut self, batch: Batch<Genome>, scores: &[f64]) -> Result<(), NoFiniteScore> {
        self.tell_shares(batch, scores, |_, _| None, |_| Vec::new())
    }

    fn leader(&self) -> Genome {
        match self {
            Self::Whole(optimiser) => optimiser.leader(),
            Self::Exploring(it) => it.get().leader(),
            Self::Cooperative(assembly, pools) => assembly.join(&pools.leader()),
            Self::Competitive(assembly, sides) => assembly.join(&sides.leader()),
        }
    }

    fn members(&self) -> Vec<Genome> {
        match self {
            Self::Whole(optimiser) => optimiser.members(),
            Self::Exploring(it) => it.get().members(),
            Self::Cooperative(assembly, pools) => assembly.join_all(&pools.members()),
            Self::Competitive(assembly, sides) => assembly.join_all(&sides.members()),
        }
    }
}
