//! What a replay can see inside each kind of controller.

use er_lanes::picture::{Gauge, GaugeKind};
use er_neuro::{Architecture, Source, Unit, Wiring};
use er_rules::{Grammar, Rule, Vocabulary};

use super::{Design, Form, Program};

impl Design {
    /// A gauge for each value that inspecting its controller gives, but for any that are motors.
    pub(crate) fn insides(&self, program: Option<&Program>) -> Vec<Option<Gauge>> {
        let firing = |name: &str, rules: &[Rule], words: &Vocabulary| {
            let labels = rules.iter().map(|rule| rule.to_text(words)).collect();
            Some(Gauge { labels, ..Gauge::new(GaugeKind::Rule, name) })
        };
        let choice = |name, labels| Some(Gauge { labels, ..Gauge::new(GaugeKind::Choice, name) });
        let cells = |count| {
            let gauge =
                |at| Gauge::new(GaugeKind::Neuron, self.name_of_source(Source::Neuron(at as u16)));
            (0..count).map(|at| (at >= self.interface.outputs.len()).then(|| gauge(at))).collect()
        };
        match (&self.form, program) {
            (Form::Ctrnn(shape), _) => cells(shape.dynamics.neurons),
            (_, Some(Program::Circuit(circuit))) => cells(circuit.neurons.len()),
            (Form::Learner(learning), Some(Program::Learner(pupil))) => {
                let tasks = pupil.policy().map_or(&[][..], |policy| policy.tasks());
                let task = choice("task", tasks.iter().map(|it| it.name.clone()).collect())
                    .filter(|_| !tasks.is_empty());
                vec![
                    choice("action", learning.actions.iter().map(|it| it.name.clone()).collect()),
                    task,
                ]
            }
            (Form::Subsumption(toolbox), _) => vec![choice(
                "behaviour",
                toolbox.behaviours.iter().map(|it| it.name.clone()).collect(),
            )],
            (Form::Network(architecture), _) => self.neurons(architecture),
            (Form::Coordinated(shape), _) => {
                vec![choice("driving", shape.modules.iter().map(|it| it.name.clone()).collect())]
            }
            (Form::Rules(words), Some(Program::Rules(set))) => {
                words.outputs.iter().map(|output| firing(&output.name, &set.rules, words)).collect()
            }
            (Form::Tree(Grammar { moves, .. }), _) if !moves.is_empty() => {
                vec![choice("move", moves.iter().map(|it| it.name.clone()).collect())]
            }
            (Form::Classifiers(parts), Some(Program::Classifiers(system))) => {
                let populations = parts.populations().into_iter().zip(&system.rules);
                let names = || parts.behaviours.iter().map(|it| it.name.clone()).collect();
                (populations.map(|((name, words), rules)| firing(name, rules, &words)))
                    .chain(parts.switch.iter().map(|_| choice("behaviour", names())))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn neurons(&self, architecture: &Architecture) -> Vec<Option<Gauge>> {
        if let Wiring::Gated { .. } = architecture.wiring {
            return vec![Some(Gauge::new(GaugeKind::Choice, "all motors"))];
        }
        let gauge = |kind, unit| Gauge::new(kind, self.name_of(unit));
        let neuron =
            |unit| (!matches!(unit, Unit::Output(_))).then(|| gauge(GaugeKind::Neuron, unit));
        let choice = |output| Some(gauge(GaugeKind::Choice, Unit::Output(output)));
        let units = architecture.layers().into_iter().skip(1).flatten();
        units.map(neuron).chain((0..architecture.choices()).map(choice)).collect()
    }
}
