//! The trial loop: controllers meet tasks, sixteen at a time.

use crate::picture::{Figure, Gauge, Part};
use crate::setting::BadSetting;
use crate::{LANES, LaneSet, Lanes, Seed};

/// Why a task could not set a trial up, such as a world too crowded to lay out.
pub type SetupError = BadSetting;

/// Something to be good at. Each lane holds one trial, and no lane may affect another.
///
/// A step is [`sense`](Task::sense), the controller's turn, [`act`](Task::act), then
/// [`judge`](Task::judge). Lanes outside `live` hold no trial and may be left in any state.
pub trait Task: Send {
    /// Gives the later trials of `lane` the values of a [`body`](Controller::body)'s genes.
    fn embody(&mut self, _lane: usize, _body: &[f32]) {}
    /// Starts, in `lane`, the trial that `seed` names.
    fn reset(&mut self, lane: usize, seed: Seed) -> Result<(), SetupError>;
    /// The controller's inputs for this step.
    fn sense(&mut self, live: LaneSet) -> &[Lanes];
    /// Carries out the controller's outputs.
    fn act(&mut self, live: LaneSet, outputs: &[Lanes]);
    /// Scores the step, and returns the live lanes whose trials it ended.
    fn judge(&mut self, live: LaneSet) -> LaneSet;
    /// The result in a lane that the last [`judge`](Task::judge) ended.
    fn outcome(&self, lane: usize) -> Outcome;
    /// For a controller that learns: a trainer's rewards for the step that was last judged.
    fn rewards(&mut self) -> &[Lanes] {
        &[]
    }

    /// For a replay: what does not change during a lane's trial.
    fn scenery(&self, _lane: usize) -> Vec<Figure> {
        Vec::new()
    }
    /// For a replay: the rest, just after a [`sense`](Task::sense). It must change no result.
    fn draw(&mut self, _lane: usize) -> Vec<Part> {
        Vec::new()
    }
    /// For a replay: the numbers that are worth following, other than inputs and outputs.
    fn gauges(&self) -> Vec<Gauge> {
        Vec::new()
    }
    /// Adds their `values`. It must change no result.
    fn read_gauges(&mut self, _lane: usize, _values: &mut Vec<f32>) {}
}

/// Turns inputs into outputs, with its own genome and memory in each lane.
pub trait Controller: Send {
    /// What distinguishes one individual from another.
    type Genome: ?Sized;

    /// Gives `lane` a genome.
    fn load(&mut self, lane: usize, genome: &Self::Genome);
    /// Clears whatever `lane` remembers of earlier steps. `seed` names any noise of its next trial.
    fn reset(&mut self, lane: usize, seed: Seed);
    /// One step in every lane.
    fn act(&mut self, inputs: &[Lanes]) -> &[Lanes];
    /// The genes of a `genome` that are for the task, and shape the body that it drives.
    fn body<'a>(&self, _genome: &'a Self::Genome) -> &'a [f32] {
        &[]
    }
    /// Whether the state of `lane` has ceased to be finite since its reset.
    fn has_diverged(&self, _lane: usize) -> bool {
        false
    }
    /// For a replay: adds the `values` that say what went on inside it in the last step.
    fn inspect(&self, _lane: usize, _values: &mut Vec<f32>) {}

    /// Lets the genome that `lane` has just been given learn. `seed` names its random choices.
    fn start_learning(&mut self, _lane: usize, _seed: Seed) {}
    /// Tells the `live` lanes, which are learning, the task's `rewards` for their last step.
    fn reward(&mut self, _live: LaneSet, _rewards: &[Lanes]) {}
    /// Tells a lane that is learning how its trial went.
    fn end_trial(&mut self, _lane: usize, _outcome: &Outcome) {}
    /// Writes what `lane` has learned into the `genome` that it was given. It then needs another.
    fn hand_back(&mut self, _lane: usize, _genome: &mut Self::Genome) {}
}

/// One trial of one genome.
pub struct Job<'a, G: ?Sized> {
    /// The caller's name for this job, handed back with its outcome.
    pub id: usize,
    /// Who is tried.
    pub genome: &'a G,
    /// Which trial.
    pub seed: Seed,
}

/// Trials in which one genome learns, one after another.
pub struct Life<'a, G: ?Sized> {
    /// The caller's name for this life, handed back with its outcomes.
    pub id: usize,
    /// Who learns. It is changed by what it has learned when the life ends.
    pub genome: &'a mut G,
    /// Which trials. There is at least one.
    pub trials: &'a [Seed],
    /// Names the learner's own random choices.
    pub seed: Seed,
}

/// How a trial went.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The score: more is better.
    pub fitness: f32,
    /// Whether the task was achieved.
    pub success: bool,
    /// How many control steps the trial took.
    pub steps: u32,
    /// Whether it was cut short by its limit of steps, and did not come to an end of its own.
    pub timed_out: bool,
    /// Why it ended, in a word or two, if the task says.
    pub ending: &'static str,
    /// Further figures that the task defines.
    pub terms: Vec<f32>,
    /// Figures that say how the controller behaved, rather than how well.
    pub behaviour: Vec<f32>,
}

/// Gives `lane` a genome: its controller, and its body.
#[inline]
pub fn load_genome<G: ?Sized>(
    task: &mut dyn Task,
    controller: &mut dyn Controller<Genome = G>,
    lane: usize,
    genome: &G,
) {
    controller.load(lane, genome);
    task.embody(lane, controller.body(genome));
}

/// Starts, in a `lane` that has a genome, the trial that `seed` names.
#[inline]
pub fn begin_trial<G: ?Sized>(
    task: &mut dyn Task,
    controller: &mut dyn Controller<Genome = G>,
    lane: usize,
    seed: Seed,
) -> Result<(), SetupError> {
    controller.reset(lane, seed.of_controller());
    task.reset(lane, seed)
}

/// The result of the trial that has just ended in `lane`. If the controller diverged, it is no number.
#[inline]
pub fn outcome_of<G: ?Sized>(
    task: &dyn Task,
    controller: &dyn Controller<Genome = G>,
    lane: usize,
) -> Outcome {
    let mut outcome = task.outcome(lane);
    if controller.has_diverged(lane) {
        (outcome.fitness, outcome.success, outcome.ending) = (f32::NAN, false, "diverged");
    }
    outcome
}

/// Runs every job, and hands each outcome to `finished` with the job's id.
///
/// Each of `lanes` takes the next job as soon as its own ends, so outcomes arrive out of order.
pub fn run_trials<'a, G: ?Sized + 'a>(
    task: &mut dyn Task,
    controller: &mut dyn Controller<Genome = G>,
    lanes: LaneSet,
    mut jobs: impl Iterator<Item = Job<'a, G>>,
    mut finished: impl FnMut(usize, Outcome),
) -> Result<(), SetupError> {
    let mut held: [Option<Job<'a, G>>; LANES] = Default::default();
    let mut live = LaneSet::NONE;
    let mut free = lanes;
    loop {
        for (lane, job) in free.zip(&mut jobs) {
            if !held[lane].as_ref().is_some_and(|last| std::ptr::eq(last.genome, job.genome)) {
                load_genome(task, controller, lane, job.genome);
            }
            begin_trial(task, controller, lane, job.seed)?;
            held[lane] = Some(job);
            live.set(lane, true);
        }
        if live.is_empty() {
            return Ok(());
        }

        free = loop {
            let ended = step(task, controller, live);
            if !ended.is_empty() {
                break ended;
            }
        };
        for lane in free {
            if let Some(job) = &held[lane] {
                finished(job.id, outcome_of(task, controller, lane));
            }
        }
        live = live - free;
    }
}

/// Runs every life, as [`run_trials`] runs jobs, and hands its outcomes to `finished` with its id.
///
/// # Panics
/// If a life has no trial.
pub fn run_lives<'a, G: ?Sized + 'a>(
    task: &mut dyn Task,
    controller: &mut dyn Controller<Genome = G>,
    lanes: LaneSet,
    mut lives: impl Iterator<Item = Life<'a, G>>,
    mut finished: impl FnMut(usize, Vec<Outcome>),
) -> Result<(), SetupError> {
    let mut held: [Option<(Life<'a, G>, Vec<Outcome>)>; LANES] = Default::default();
    let mut live = LaneSet::NONE;
    loop {
        for (lane, life) in (lanes - live).zip(&mut lives) {
            load_genome(task, controller, lane, life.genome);
            controller.start_learning(lane, life.seed);
            begin_trial(task, controller, lane, life.trials[0])?;
            held[lane] = Some((life, Vec::new()));
            live.set(lane, true);
        }
        if live.is_empty() {
            return Ok(());
        }

        let ended = step(task, controller, live);
        controller.reward(live, task.rewards());
        for lane in ended {
            let Some((life, mut outcomes)) = held[lane].take() else { continue };
            let outcome = outcomes.push_mut(outcome_of(task, controller, lane));
            controller.end_trial(lane, outcome);
            if let Some(&next) = life.trials.get(outcomes.len()) {
                begin_trial(task, controller, lane, next)?;
                held[lane] = Some((life, outcomes));
            } else {
                controller.hand_back(lane, life.genome);
                finished(life.id, outcomes);
                live.set(lane, false);
            }
        }
    }
}

/// Takes a step in the `live` lanes, and returns those whose trials it ended.
#[inline(always)]
fn step<G: ?Sized>(
    task: &mut dyn Task,
    controller: &mut dyn Controller<Genome = G>,
    live: LaneSet,
) -> LaneSet {
    let outputs = controller.act(task.sense(live));
    task.act(live, outputs);
    task.judge(live)
}
