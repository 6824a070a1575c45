//! Continuous and embedded learning (Schultz and Grefenstette, 2000) as a [`Method`].
//!
//! Two systems take turns. The learning system evolves controllers in its own model of the robot, and
//! hands one over when it beats the robot's there. The execution system runs the robot, to which the
//! stages happen, and its monitor tells the learning system how to change the model.

mod cases;
mod diagnosis;
mod execution;
mod monitor;
mod settings;

use er_evo::{Optimiser, Stages, best_first};
use er_genome::Random;
use serde::{Deserialize, Serialize};

use self::cases::Cases;
use self::diagnosis::Diagnosis;
use self::monitor::Monitor;
pub(crate) use self::settings::EmbeddedSection;
use crate::controllers::Parts;
use crate::evolution::Heat;
use crate::pool::mean;
use crate::run::{Finalist, Method, Progress};
use crate::seeds::{Purpose, learning_seed, seeds};
use crate::store::{decode, encode};
use crate::{Error, Evaluator, Event, Genome, Plan, Summary};

/// Its columns in `progress.csv`.
pub(crate) const FIGURES: [&str; 4] = ["robot.fitness", "robot.success", "handed_over", "alarm"];

/// The names of its measures, in a run of this many `stages`.
pub(crate) fn measures(stages: usize) -> Vec<String> {
    let of_stage = |index| ["fitness", "success"].map(|figure| format!("stage.{index}.{figure}"));
    ["alarms".to_owned()].into_iter().chain((0..stages).flat_map(of_stage)).collect()
}

pub(crate) struct Embedded<'a> {
    plan: &'a Plan,
    settings: EmbeddedSection,
    monitor: Monitor,
    /// Runs trials in the model.
    model: Evaluator,
    state: State,
}

#[derive(Serialize, Deserialize)]
struct State {
    stages: Stages,
    steps: u64,
    heat: Heat,
    /// The controller that drives the robot, and the one that first did.
    active: Finalist,
    first: Genome,
    /// What the model has wrong with the robot.
    diagnosis: Diagnosis,
    cases: Cases,
    /// Whether learning has restarted since the last contest.
    has_restarted: bool,
    alarms: Vec<Event>,
    /// For each stage, the sums of the robot's fitness and success, and of its generations.
    totals: Vec<[f64; 3]>,
}

impl<'a> Embedded<'a> {
    pub fn new(
        plan: &'a Plan,
        settings: EmbeddedSection,
        saved: Option<&[u8]>,
    ) -> Result<Self, Error> {
        let written = plan.scenario.experiment();
        let state = match saved {
            Some(saved) => decode(saved).ok_or(Error::ForeignCheckpoint)?,
            None => {
                let heat = Heat::new(written, 0, plan.first_populations(), &Parts::default())?;
                State {
                    stages: Stages::new(plan.stage_lengths()),
                    steps: 0,
                    active: Finalist { genome: heat.race.leader(), score: f64::NAN, generation: 0 },
                    first: heat.race.leader(),
                    heat,
                    diagnosis: Diagnosis::default(),
                    cases: Cases::default(),
                    has_restarted: false,
                    alarms: Vec::new(),
                    totals: vec![[0.0; 3]; plan.stages.len()],
                }
            }
        };
        let model = Self::model(plan, &state.diagnosis)?;
        Ok(Self { plan, settings, monitor: Monitor::new(written), model, state })
    }

    /// The scenario as it is written, with no stage's changes, but with those of a `diagnosis`.
    fn model(plan: &Plan, diagnosis: &Diagnosis) -> Result<Evaluator, Error> {
        let written = plan.scenario.experiment();
        Evaluator::new(&written.with(&diagnosis.changes(written))?, plan.scenario.search_engine())
    }

    /// Sets the best of each population against the robot's controller, on new trials in the model.
    /// Returns whether one of them won, and has taken over.
    fn hold_contest(&mut self, progress: &mut Progress) -> Result<bool, Error> {
        let State { heat, active, cases, diagnosis, has_restarted, .. } = &mut self.state;
        let heads = heat
            .populations()
            .into_iter()
            .flat_map(|members| members.into_iter().take(self.settings.contenders));
        let precedent = cases.nearest(diagnosis).take(usize::from(std::mem::take(has_restarted)));
        // The robot's is first, so it keeps its place in a tie.
        let mut entrants: Vec<_> =
            [active.genome.clone()].into_iter().chain(precedent.cloned()).chain(heads).collect();

        let count = self.model.experiment.sections.validation.trials;
        let trials = seeds(self.plan.scenario.seed(), Purpose::Validation, progress.generation);
        let outcomes = self.model.outcomes(&entrants, &trials.take(count).collect::<Vec<_>>())?;
        let scores: Vec<_> = outcomes.chunks(count).map(|own| mean(own, |it| it.fitness)).collect();
        let winner = best_first(&scores)[0];
        progress.validation = Some(scores[winner]);
        progress.validation_success =
            Some(mean(&outcomes[winner * count..][..count], |it| it.success.into()));
        if winner > 0 {
            let genome = entrants.swap_remove(winner);
            *active = Finalist { genome, score: scores[winner], generation: progress.generation };
        }
        Ok(winner > 0)
    }

    /// Changes the model to fit a new `diagnosis`, and starts learning again.
    fn restart(&mut self, diagnosis: Diagnosis, generation: u64) -> Result<(), Error> {
        let (state, written) = (&mut self.state, self.plan.scenario.experiment());
        let text = diagnosis.describe_since(&state.diagnosis, written);
        tracing::info!(generation, "{text}");
        state.alarms.push(Event { generation, text });
        let ended = std::mem::replace(&mut state.diagnosis, diagnosis);
        if self.settings.cases {
            state.cases.remember(ended, state.active.genome.clone());
        }

        self.model = Self::model(self.plan, &state.diagnosis)?;
        let model = &self.model.experiment;
        let mut random = Random::new(learning_seed(self.plan.scenario.seed(), generation).0);
        let precedents: Vec<_> = state.cases.nearest(&state.diagnosis).collect();
        let mix =
            |members: &Vec<_>| cases::mix(model, &precedents, members, &state.first, &mut random);
        let founders = state.heat.populations().iter().map(mix).collect::<Result<Vec<_>, _>>()?;
        (state.heat, state.has_restarted) =
            (Heat::new(model, generation, &founders, &Parts::default())?, true);
        Ok(())
    }
}

impl Method for Embedded<'_> {
    fn advance(&mut self, budget: f64) -> Result<Option<Progress>, Error> {
        let Some(stage) = self.state.stages.current() else { return Ok(None) };
        let generation = self.state.stages.generations() + 1;

        let (mut progress, _) = self.state.heat.train(self.plan, &mut self.model, generation)?;
        self.state.steps += self.model.take_steps();
        let is_last = stage + 1 == self.plan.stages.len() && self.state.stages.is_last_generation();
        let is_due = generation.is_multiple_of(self.model.experiment.sections.validation.every)
            || self.state.has_restarted
            || is_last
            || self.state.steps as f64 >= budget;
        let has_handed_over = is_due && self.hold_contest(&mut progress)?;

        let trials = seeds(self.plan.scenario.seed(), Purpose::Execution, generation);
        let trials: Vec<_> = trials.take(self.settings.trials).collect();
        let (robot, active) = (&self.plan.stages[stage].experiment, &self.state.active.genome);
        let (outcomes, evidence) =
            execution::run(robot, self.settings.engine, active, &trials, &self.monitor)?;
        let steps: u64 = outcomes.iter().map(|trial| u64::from(trial.steps)).sum();
        self.state.steps += self.model.take_steps() + steps * robot.robots() as u64;
        let (fitness, success) =
            (mean(&outcomes, |it| it.fitness), mean(&outcomes, |it| it.success.into()));
        let totals = self.state.totals[stage].iter_mut();
        totals.zip([fitness, success, 1.0]).for_each(|(total, figure)| *total += figure);

        let diagnosis = self.monitor.diagnose(&evidence, &self.state.diagnosis);
        let is_alarmed = self.settings.monitor && diagnosis != self.state.diagnosis;
        if is_alarmed {
            self.restart(diagnosis, generation)?;
        }
        let figures = [fitness, success, has_handed_over.into(), is_alarmed.into()];
        self.plan.fill(&mut progress.figures, FIGURES.into_iter().zip(figures));
        self.plan.stages[stage].note_parameters(&mut progress);
        self.state.stages.advance(false);
        Ok(Some(Progress {
            stage,
            steps: self.state.steps,
            done: self.plan.share_done(&self.state.stages),
            ..progress
        }))
    }

    fn steps(&self) -> u64 {
        self.state.steps
    }

    fn leader(&self) -> Genome {
        self.state.active.genome.clone()
    }

    fn populations(&self) -> Vec<Vec<Genome>> {
        let mut populations = self.state.heat.populations();
        populations[0].insert(0, self.leader());
        populations
    }

    fn finalists(&self) -> &[Finalist] {
        std::slice::from_ref(&self.state.active)
    }

    fn annotate(&self, summary: &mut Summary) {
        let State { alarms, totals, .. } = &self.state;
        let means =
            totals.iter().flat_map(|[fitness, success, count]| [fitness / count, success / count]);
        let all =
            measures(totals.len()).into_iter().zip([alarms.len() as f64].into_iter().chain(means));
        summary.measures = all.filter(|(_, value)| value.is_finite()).collect();
        summary.events.clone_from(alarms);
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.state)
    }
}
