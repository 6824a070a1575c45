//! Evolution as a [`Method`]: populations race through the stages of a plan.

mod coevolution;
mod collection;
mod competition;
pub(crate) mod embodied;
mod environments;
mod exploring;
mod fit;
mod founders;
mod heat;
mod kind;
mod optimisers;
mod over_genes;
mod population;
mod section;

use er_evo::{Optimiser, Stages, Tally, Tournament, best_first};
use er_lanes::Outcome;
use serde::{Deserialize, Serialize};

pub(crate) use self::coevolution::Coevolution;
pub use self::collection::Collection;
use self::competition::hold_tournament;
pub use self::founders::Founders;
pub(crate) use self::heat::Heat;
pub(crate) use self::kind::SearchKind;
pub(crate) use self::optimisers::random_genes;
use self::population::Population;
pub(crate) use self::section::{GenomeKind, GenomeSection, SearchSection, Shaping};
use crate::controllers::Parts;
use crate::learning::{self, Curve};
use crate::pool::mean;
use crate::run::{Finalist, Method, Progress};
use crate::scenario::{Move, Supervisor};
use crate::seeds::{Purpose, seeds};
use crate::store::{decode, encode};
use crate::{Error, Evaluator, Event, Genome, Plan, Stage, Summary, Unmet};

/// The measure of how many genomes have been scored in training.
pub(crate) const EVALUATIONS: &str = "evaluations";

pub(crate) struct Evolution<'a> {
    plan: &'a Plan,
    state: State,
    /// Those of the leg's stage.
    supervisor: Supervisor,
    evaluator: Evaluator,
}

#[derive(Serialize, Deserialize)]
struct State {
    stages: Stages,
    steps: u64,
    leg: Leg,
    /// How many legs there were before it, and their evaluations.
    legs: u64,
    evaluations: u64,
    /// One for each stage that has been entered.
    attempts: Vec<Attempt>,
    unmet: Vec<Unmet>,
    /// Only a learner has one.
    curve: Curve,
}

/// All the visits to one stage.
#[derive(Serialize, Deserialize)]
struct Attempt {
    generations: u64,
    has_met_goal: bool,
    /// The least and greatest of each signal that `until` reads.
    seen: Vec<[f64; 2]>,
}

/// The state of the stage under way, or of the one that has just ended.
#[derive(Serialize, Deserialize)]
struct Leg {
    index: usize,
    heat: Heat,
    /// The best leader's fitness and success at the latest validation.
    validation: [f64; 2],
    /// In embodied evolution, the worlds' fitness in each generation.
    of_worlds: Vec<f64>,
    /// At the end of a competition.
    tournament: Option<(Tournament, Finalist)>,
}

impl Leg {
    fn new(
        plan: &Plan,
        index: usize,
        round: u64,
        before: &[Vec<Genome>],
        fresh: &Parts,
    ) -> Result<Self, Error> {
        let Stage { name, experiment, .. } = &plan.stages[index];
        let search = &experiment.sections.search;
        tracing::info!(index, name, engine = %search.engine, search.populations, "stage begins");
        Ok(Self {
            index,
            heat: Heat::new(experiment, round, before, fresh)?,
            validation: [f64::NAN; 2],
            of_worlds: Vec::new(),
            tournament: None,
        })
    }
}

impl<'a> Evolution<'a> {
    pub fn new(plan: &'a Plan, saved: Option<&[u8]>) -> Result<Self, Error> {
        let (state, memory): (State, Vec<f32>) = match saved {
            Some(saved) => decode(saved).ok_or(Error::ForeignCheckpoint)?,
            None => {
                let leg = Leg::new(plan, 0, 0, plan.first_populations(), &Parts::default())?;
                let stages = Stages::new(plan.stage_lengths());
                (
                    State {
                        stages,
                        steps: 0,
                        leg,
                        legs: 0,
                        evaluations: 0,
                        attempts: Vec::new(),
                        unmet: Vec::new(),
                        curve: Curve::default(),
                    },
                    Vec::new(),
                )
            }
        };
        let stage = plan.stages.get(state.leg.index).ok_or(Error::ForeignCheckpoint)?;
        let mut supervisor = stage.supervisor.clone();
        supervisor.recall(&memory);
        Ok(Self { plan, state, supervisor, evaluator: Evaluator::of(plan, stage)? })
    }

    fn begin(&mut self, index: usize) -> Result<(), Error> {
        let (stage, fresh) = (&self.plan.stages[index], self.fresh(index));
        self.state.legs += 1;
        self.state.evaluations += self.state.leg.heat.evaluations;
        self.state.leg = Leg::new(self.plan, index, self.state.legs, &self.populations(), &fresh)?;
        self.supervisor = stage.supervisor.clone();
        self.evaluator = Evaluator::of(self.plan, stage)?;
        Ok(())
    }

    /// The parts that evolve for the first time in the stage with this `index`. All members have one
    /// frozen copy of them, which would be a poor start.
    fn fresh(&self, index: usize) -> Parts {
        let earlier: Vec<_> = self.plan.stages[..self.state.attempts.len()]
            .iter()
            .flat_map(|stage| stage.evolved().0)
            .collect();
        self.plan.stages[index]
            .evolved()
            .only(|part| self.plan.founders.is_none() && !earlier.contains(part))
    }

    /// Scores the leaders, and notes the best of them in `progress`.
    fn validate(&mut self, progress: &mut Progress) -> Result<(), Error> {
        let count = self.evaluator.experiment.sections.validation.trials;
        let trials: Vec<_> =
            seeds(self.plan.scenario.seed(), Purpose::Validation, 0).take(count).collect();
        let mut results: Vec<[f64; 2]> = Vec::new();
        let scores = self.state.leg.heat.race.validate(progress.generation, |leaders| {
            let exact =
                |leader| self.evaluator.experiment.expect(leader).map(|it| [it.total, it.ended]);
            let sampled = |trials: &[Outcome]| {
                [mean(trials, |it| it.fitness), mean(trials, |it| it.success.into())]
            };
            results = match leaders.iter().map(exact).collect() {
                Some(results) => results,
                None => {
                    self.evaluator.outcomes(leaders, &trials)?.chunks(count).map(sampled).collect()
                }
            };
            Ok::<_, Error>(results.iter().map(|&[fitness, _]| fitness).collect())
        })?;
        self.state.steps += self.evaluator.take_steps();
        tracing::info!(progress.generation, "validation scores {scores:.3?}");
        self.state.leg.validation = [Tally::of(&scores).best, results[best_first(&scores)[0]][1]];
        [progress.validation, progress.validation_success] = self.state.leg.validation.map(Some);
        Ok(())
    }

    /// Shows the supervisor a generation's `statistics`.
    fn supervise(&mut self, statistics: &[f64]) -> Move {
        let State { stages, leg, attempts, .. } = &mut self.state;
        let signals =
            [&[stages.generations_in_stage() as f64 + 1.0][..], &leg.validation, statistics]
                .concat();
        let (next, watched) = (self.supervisor.judge(&signals), &self.supervisor.watched);
        if attempts.len() == leg.index {
            attempts.push(Attempt {
                generations: 0,
                has_met_goal: false,
                seen: vec![[f64::NAN; 2]; watched.len()],
            });
        }
        let attempt = &mut attempts[leg.index];
        attempt.generations += 1;
        attempt.has_met_goal |= next == Move::Advance;
        for ([least, greatest], &(index, _)) in attempt.seen.iter_mut().zip(watched) {
            (*least, *greatest) = (least.min(signals[index]), greatest.max(signals[index]));
        }
        if next == Move::Retreat && !stages.can_retreat() { Move::Stay } else { next }
    }

    /// Notes that the leg's stage has had its last `generation`, if it has never met its goal.
    fn give_up(&mut self, generation: u64) {
        let State { leg, attempts, unmet, .. } = &mut self.state;
        let Attempt { generations, has_met_goal, seen } = &attempts[leg.index];
        if *has_met_goal || !self.supervisor.has_goal() {
            return;
        }
        let seen =
            self.supervisor.watched.iter().map(|(_, name)| name.clone()).zip(seen.iter().copied());
        let until =
            self.plan.scenario.experiment().document.get(&format!("stage.{}.until", leg.index));
        unmet.push(Unmet {
            stage: leg.index,
            name: self.plan.stages[leg.index].name.clone(),
            until: until
                .map(|it| it.as_str().map_or(it.to_string(), String::from))
                .unwrap_or_default(),
            generation,
            generations: *generations,
            seen: seen.filter(|(_, ends)| ends.iter().all(|end| end.is_finite())).collect(),
        });
    }
}

impl Method for Evolution<'_> {
    fn advance(&mut self, budget: f64) -> Result<Option<Progress>, Error> {
        let Some(stage) = self.state.stages.current() else { return Ok(None) };
        if stage != self.state.leg.index {
            self.begin(stage)?;
        }
        let generation = self.state.stages.generations() + 1;
        let (mut progress, statistics) =
            self.state.leg.heat.train(self.plan, &mut self.evaluator, generation)?;
        self.state.steps += self.evaluator.take_steps();
        self.plan.stages[stage].note_parameters(&mut progress);
        let names = self.plan.figures();
        let figure = |wanted| progress.figures[names.iter().position(|name| name == wanted)?];
        self.state.leg.of_worlds.extend(figure(embodied::MEASURE));
        figure(learning::FIGURE)
            .into_iter()
            .for_each(|length| self.state.curve.add(&progress, self.state.steps, length));

        let every = self.evaluator.experiment.sections.validation.every;
        let in_stage = self.state.stages.generations_in_stage() + 1;
        let is_due =
            in_stage.is_multiple_of(every) || (in_stage == 1 && self.supervisor.reads_validation);
        if is_due {
            self.validate(&mut progress)?;
        }
        let (next, is_last) = (self.supervise(&statistics), self.state.stages.is_last_generation());
        if !is_due && (next != Move::Stay || is_last || self.state.steps as f64 >= budget) {
            self.validate(&mut progress)?;
        }
        let is_spent = self.state.steps as f64 >= budget;
        if is_last || is_spent {
            self.give_up(generation);
        }
        if is_spent || (stage + 1 == self.plan.stages.len() && (is_last || next == Move::Advance)) {
            let leg = &mut self.state.leg;
            leg.tournament =
                hold_tournament(leg.heat.race.standings()[0], &mut self.evaluator, generation)?;
            self.state.steps += self.evaluator.take_steps();
        }
        let stages = &mut self.state.stages;
        if next == Move::Retreat {
            stages.retreat()
        } else {
            stages.advance(next == Move::Advance)
        }
        Ok(Some(Progress {
            stage,
            steps: self.state.steps,
            done: self.plan.share_done(stages),
            ..progress
        }))
    }

    fn steps(&self) -> u64 {
        self.state.steps
    }

    fn leader(&self) -> Genome {
        self.state.leg.heat.race.leader()
    }

    fn populations(&self) -> Vec<Vec<Genome>> {
        self.state.leg.heat.populations()
    }

    fn finalists(&self) -> &[Finalist] {
        let Leg { tournament, heat, .. } = &self.state.leg;
        tournament
            .as_ref()
            .map_or(heat.race.finalists(), |(_, winners)| std::slice::from_ref(winners))
    }

    fn collection(&self) -> Option<Collection> {
        let Population::Exploring(search) = self.state.leg.heat.race.standings()[0] else {
            return None;
        };
        Some(search.collection(&self.evaluator.experiment.sections))
    }

    fn annotate(&self, summary: &mut Summary) {
        let State { leg, unmet, stages, .. } = &self.state;
        summary.events.extend(
            unmet.iter().map(|it| Event { generation: it.generation, text: it.to_string() }),
        );
        summary.unmet.clone_from(unmet);
        if let Some(clause) = self.plan.early_end(leg.index) {
            let (first, rest) = clause.split_at(1);
            let text = format!("{}{rest}.", first.to_uppercase());
            summary.events.push(Event { generation: stages.generations(), text });
        }
        if let Some(syllabus) = &self.plan.test.syllabus
            && let Some(pupil) = self.populations()[0][0].pupil()
        {
            self.state.curve.annotate(pupil, &syllabus.learning, stages.generations(), summary);
        }
        let late = &leg.of_worlds[leg.of_worlds.len() * 3 / 4..];
        let mut measures =
            vec![(embodied::MEASURE.to_owned(), late.iter().sum::<f64>() / late.len() as f64)];
        if self.plan.measures().iter().any(|name| name == EVALUATIONS) {
            measures.push((
                EVALUATIONS.to_owned(),
                (self.state.evaluations + leg.heat.evaluations) as f64,
            ));
        }
        summary.collection = self.collection();
        if let Some(collection) = &summary.collection {
            measures.extend(collection.measures());
            summary
                .events
                .push(Event { generation: stages.generations(), text: collection.fullness() });
        }
        if let Some((tournament, _)) = &leg.tournament {
            let teams = self.plan.test.designs().iter().enumerate();
            measures.extend(
                teams.map(|(side, it)| {
                    (format!("progress.{}", it.robot), tournament.progress(side))
                }),
            );
            summary.tournament = Some(tournament.clone());
        }
        summary.measures.extend(measures.into_iter().filter(|(_, value)| value.is_finite()));
    }

    fn save(&self) -> Vec<u8> {
        encode(&(&self.state, self.supervisor.memory()))
    }
}
