//! A run in memory: any method, within its budget, and then the finals and the tests.

use er_evo::best_first;

use super::method::{self, Finalist, Method};
use crate::store::Checkpoint;
use crate::{Brain, Champion, Error, Event, Layout, Plan, Progress, Score, Summary};

pub(crate) struct Search<'a> {
    plan: &'a Plan,
    pub method: Box<dyn Method + 'a>,
    pub generation: u64,
    /// The leaders of generations 1, 2, 4, 8 and so on, and of those that extra tests name.
    pub gallery: Vec<Finalist>,
}

impl<'a> Search<'a> {
    pub fn new(plan: &'a Plan, saved: Option<Checkpoint>) -> Result<Self, Error> {
        let method = method::start(plan, saved.as_ref().map(|saved| &saved.method[..]))?;
        let (generation, gallery) =
            saved.map(|saved| (saved.generation, saved.gallery)).unwrap_or_default();
        Ok(Self { plan, method, generation, gallery })
    }

    /// Does a unit of work, or returns `None` if the method or the budget has no more.
    pub fn advance(&mut self) -> Result<Option<Progress>, Error> {
        let budget = self.plan.budget().unwrap_or(f64::INFINITY);
        if self.method.steps() as f64 >= budget {
            return Ok(None);
        }
        let Some(mut progress) = self.method.advance(budget)? else { return Ok(None) };
        tracing::debug!(progress.generation, progress.best, progress.mean, progress.steps);
        if budget.is_finite() {
            progress.done = (progress.steps as f64 / budget).min(1.0);
        }
        if progress.steps as f64 >= budget
            && let Some(clause) = self.plan.early_end(progress.stage)
        {
            tracing::warn!("{clause}");
        }
        let generation = progress.generation;
        if generation.is_power_of_two()
            || self.plan.extra_tests.iter().any(|test| test.generation == Some(generation))
        {
            self.gallery.push(Finalist {
                genome: self.method.leader(),
                score: progress.best,
                generation,
            });
        }
        self.generation = generation;
        Ok(Some(progress))
    }

    /// Chooses the champion and tests it. The summary's times are left at zero.
    pub fn conclude(&self) -> Result<(Champion, Summary), Error> {
        let (plan, finalists) = (self.plan, self.method.finalists());
        let (winner, finals_steps) = hold_finals(plan, finalists)?;
        let winner = winner.ok_or(Error::NoFiniteScore(self.generation))?;
        let champion = Champion::new(plan, winner.generation, &winner.genome);

        let mut summary = Summary::of(&champion, &plan.test)?;
        if plan.test.setup().is_some() {
            summary.other_engine =
                Some(Score::of(&winner.genome, &plan.test, plan.test_engine().other())?);
        }
        for test in &plan.extra_tests {
            let of_then =
                |generation| self.gallery.iter().find(|leader| leader.generation == generation);
            if let Some(tested) = test.generation.map_or(Some(winner), of_then) {
                let score = Score::of(
                    &tested.genome,
                    &test.experiment,
                    test.experiment.sections.test.engine,
                )?;
                summary.extra_tests.insert(test.name.clone(), score);
            } else {
                tracing::warn!(
                    "the search ended before the generation of the test `{}`",
                    test.name
                );
            }
        }
        let others = summary.other_engine.iter().chain(summary.extra_tests.values());
        summary.steps +=
            self.method.steps() + finals_steps + others.map(|score| score.steps).sum::<u64>();
        summary.started_from = plan.founders.as_ref().map(|founders| founders.origin.clone());
        self.method.annotate(&mut summary);
        for Brain { design, mind } in &champion.controllers {
            let told = |it: &Layout| {
                format!("The stack of `{}`, from the top: {}.", design.robot, it.order.join(", "))
            };
            summary.events.extend(
                mind.stack.iter().map(|it| Event { generation: winner.generation, text: told(it) }),
            );
        }
        Ok((champion, summary))
    }
}

/// The finalist that does best under the test's conditions and on its engine, but on other trials,
/// and the control steps that finding it took.
fn hold_finals<'a>(
    plan: &Plan,
    finalists: &'a [Finalist],
) -> Result<(Option<&'a Finalist>, u64), Error> {
    if finalists.len() < 2 {
        return Ok((finalists.first(), 0));
    }
    let genomes: Vec<_> = finalists.iter().map(|finalist| finalist.genome.clone()).collect();
    let scores =
        Score::of_each(&genomes, &plan.test, plan.test_engine(), &plan.test.finals_trials())?;
    for (finalist, score) in finalists.iter().zip(&scores) {
        tracing::info!(finalist.generation, %score.engine, score.fitness, score.success, "finalist");
    }
    let fitness: Vec<_> = scores.iter().map(|score| score.fitness).collect();
    Ok((Some(&finalists[best_first(&fitness)[0]]), scores.iter().map(|score| score.steps).sum()))
}
