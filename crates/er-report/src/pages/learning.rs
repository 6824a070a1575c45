//! The part of a run's page that follows it generation by generation.

use er_lab::{Plan, Progress, Stage, Summary};
use maud::{Html, html};

use super::{MOST_ROWS, exhibit, thinned};
use crate::picture::chart::{self, Curve};

/// Of each curve.
const MOST_POINTS: usize = 400;

/// A run's log, cut into its stages.
struct History<'a> {
    plan: &'a Plan,
    rows: &'a [Progress],
    stages: Vec<&'a [Progress]>,
}

pub(super) fn learning(plan: &Plan, rows: &[Progress], summary: Option<&Summary>) -> Html {
    let history =
        History { plan, rows, stages: rows.chunk_by(|a, b| a.stage == b.stage).collect() };
    let events = summary.map_or(&[][..], |summary| &summary.events);
    html! {
        @if let Some(robot) = history.robot() { (robot) }
        @if let Some(worlds) = history.worlds() { (worlds) }
        (history.fitness())
        @if plan.stages.iter().any(Stage::can_retreat) { (history.stage()) }
        @if let Some(length) = history.figure("episode_steps") {
            (exhibit("steps", "Steps in an episode", history.chart("steps", &[history.curve("mean", length)]), html! { "While it explores." }))
        }
        @if let Some(stack) = history.stack() { (stack) }
        (history.parameters())
        @if let Some(terms) = history.terms() { (terms) }
        @if !events.is_empty() {
            div.table {
                h3 { "Events" }
                @for event in events.iter().take(MOST_ROWS) { p { b { "Generation " (event.generation) ". " } (event.text) } }
                @if events.len() > MOST_ROWS { p.caption { "All " (events.len()) " are in summary.json." } }
            }
        }
    }
}

impl History<'_> {
    fn curve(&self, name: &str, value: impl Fn(&Progress) -> Option<f64>) -> Curve {
        let stretch = |stage: &&[Progress]| {
            let point = |row: &Progress| Some([row.generation as f64, value(row)?]);
            let points: Vec<_> = stage.iter().filter_map(point).collect();
            thinned(&points, MOST_POINTS * stage.len() / self.rows.len() + 2)
        };
        let stretches = self.stages.iter().map(stretch).filter(|stretch| !stretch.is_empty());
        Curve { name: name.to_owned(), stretches: stretches.collect(), band: Vec::new() }
    }

    /// Curves against the generation, with the stages marked.
    fn chart(&self, label: &str, curves: &[Curve]) -> Html {
        let mark = |stage: &&[Progress]| {
            ((stage[0].generation - 1) as f64, (stage[0].stage + 1).to_string())
        };
        let marks: Vec<_> =
            self.stages.iter().filter(|_| self.plan.stages.len() > 1).map(mark).collect();
        chart::curves(["generation", label], curves, &marks)
    }

    fn stage_names(&self, opening: &str) -> Html {
        let named = self.plan.stages.iter().enumerate().filter(|(_, stage)| !stage.name.is_empty());
        html! {
            @if self.plan.stages.len() > 1 {
                " " (opening)
                @for (index, stage) in named { " " span.stage-name { b { (index + 1) } " " (stage.name) } }
            }
        }
    }

    /// The method's own column with this `name`, if it has one.
    fn figure(&self, name: &str) -> Option<impl Fn(&Progress) -> Option<f64> + use<>> {
        let at = self.plan.figures().iter().position(|own| own == name)?;
        Some(move |row: &Progress| *row.figures.get(at)?)
    }

    fn stage(&self) -> Html {
        let points: Vec<_> =
            self.rows.iter().map(|row| [row.generation as f64, (row.stage + 1) as f64]).collect();
        let curve = Curve {
            name: "stage".to_owned(),
            stretches: vec![thinned(&points, MOST_POINTS)],
            band: Vec::new(),
        };
        let caption = self.stage_names("The supervisor can go back as well as on:");
        exhibit("stage", "Stage", chart::curves(["generation", "stage"], &[curve], &[]), caption)
    }

    /// The layer of each of the behaviours that end highest.
    fn stack(&self) -> Option<Html> {
        let (columns, last) = (self.plan.figures(), self.rows.last()?);
        let mut layers: Vec<_> = columns
            .iter()
            .filter_map(|column| column.strip_prefix("layer.").zip(self.figure(column)))
            .collect();
        layers.sort_by_key(|(_, layer)| layer(last).map_or(usize::MAX, |layer| layer as usize));
        let curves: Vec<_> = layers.iter().map(|(name, layer)| self.curve(name, layer)).collect();
        let caption = html! { "The layer of each behaviour in the leader's stack, for up to eight. Layer 1 overrules all the others." };
        (!curves.is_empty()).then(|| {
            exhibit("stack", "The stack as it changes", self.chart("layer", &curves), caption)
        })
    }

    fn parameters(&self) -> Html {
        html! {
            @for column in self.plan.figures() {
                @if let Some((name, value)) = column.strip_prefix("parameter.").zip(self.figure(&column)) {
                    @let picture = self.chart(name, &[self.curve(name, value)]);
                    (exhibit(&column, &format!("Environment: {name}"), picture, html! { "Its mean over each generation's training trials." }))
                }
            }
        }
    }

    /// In embodied evolution, how the robots fared together.
    fn worlds(&self) -> Option<Html> {
        let chart = |label, columns: &[&str]| {
            let curves = columns.iter().map(|&name| Some(self.curve(name, self.figure(name)?)));
            Some(self.chart(label, &curves.collect::<Option<Vec<_>>>()?))
        };
        Some(html! {
            (exhibit("world", "The robots as they evolve", chart("fitness", &["world.fitness"])?, html! { "The fitness of the very trials in which they exchange genes. Each has its own." }))
            (exhibit("genes", "Genes on the air", chart("in a trial", &["broadcasts", "accepted"])?, html! { "One broadcast can be accepted by several robots." }))
        })
    }

    fn fitness(&self) -> Html {
        let champion = |team| Some(self.curve(team, self.figure(&format!("champion.{team}"))?));
        if let Some(curves) = self
            .plan
            .rivals()
            .and_then(|teams| teams.into_iter().map(champion).collect::<Option<Vec<_>>>())
        {
            let caption = html! {
                "The mean fitness in the games of each generation's champions. The first side wants it high, and the second low. "
                "Their opponents change too, so only the tournament shows progress."
            };
            return exhibit("fitness", "Fitness", self.chart("fitness", &curves), caption);
        }
        if self.figure("episode_steps").is_some() {
            let curves = [
                self.curve("exploring", |row| Some(row.mean)),
                self.curve("validation", |row| row.validation),
            ];
            let caption = html! { "The mean of each generation's episodes, and that of its policy when it does not explore." (self.stage_names("Its stages:")) };
            return exhibit("fitness", "Fitness", self.chart("fitness", &curves), caption);
        }
        let curves = [
            self.curve("best", |row| Some(row.best)),
            self.curve("mean", |row| Some(row.mean)),
            self.curve("validation", |row| row.validation),
        ];
        let is_in_model = self.figure("alarm").is_some();
        let caption = html! {
            "The best and mean of each generation on its training trials, and the best leader on the validation trials."
            @if self.figure("energy").is_some() { " The first two are of the robots' own rewards." }
            @if self.rows.len() > MOST_POINTS { " Neighbouring generations are averaged." }
            @if !is_in_model { (self.stage_names("Each stage has its own conditions, so scores jump between them:")) }
        };
        let heading = if is_in_model { "Fitness in the model" } else { "Fitness" };
        exhibit("fitness", heading, self.chart("fitness", &curves), caption)
    }

    fn terms(&self) -> Option<Html> {
        let terms = self.plan.terms().into_iter().enumerate();
        let curves: Vec<_> =
            terms.map(|(at, name)| self.curve(name, |row| *row.terms.get(at)?)).collect();
        let caption = html! { "Those of each generation's best genome, up to eight." };
        (!curves.is_empty())
            .then(|| exhibit("terms", "Terms", self.chart("mean over trials", &curves), caption))
    }

    /// In embedded learning, how the robot itself fared.
    fn robot(&self) -> Option<Html> {
        let (column, label, factor) = if self.plan.test.defines_success() {
            ("robot.success", "% of trials that succeed", 100.0)
        } else {
            ("robot.fitness", "fitness", 1.0)
        };
        let (score, alarm) = (self.figure(column)?, self.figure("alarm")?);
        let score = |row: &Progress| Some(factor * score(row)?);
        let alarms = self.rows.iter().filter(|row| alarm(row) == Some(1.0)).take(MOST_POINTS);
        let dots: Vec<_> =
            alarms.filter_map(|row| Some(vec![[row.generation as f64, score(row)?]])).collect();
        let mut curves = vec![self.curve("the robot", score)];
        if !dots.is_empty() {
            curves.push(Curve {
                name: "a change is detected".to_owned(),
                stretches: dots,
                band: Vec::new(),
            });
        }
        let caption = html! {
            "Its own trials after each generation, under the controller that it then had."
            (self.stage_names("A dotted line marks each change to it:"))
        };
        Some(exhibit("robot", "The robot", self.chart(label, &curves), caption))
    }
}
