//! One robot's controller, called a step at a time.

use std::ops::Range;

use er_lanes::setting::{BadSetting, require};
use er_lanes::{Controller, LaneSet, Lanes, Seed, begin_trial, load_genome};

use crate::{Error, Experiment, Genome};

const LANE: usize = 0;
const LIVE: LaneSet = LaneSet::only(LANE);

/// The controller of the first robot of a team. It gives the bits that the simulator would.
pub struct Pilot {
    pub(crate) genome: Genome,
    pub(crate) team: usize,
    controller: Box<dyn Controller<Genome = Genome>>,
    /// Those of all the robots, and the place of its own among those and among all the outputs.
    inputs: Vec<Lanes>,
    places: [Range<usize>; 2],
}

impl Pilot {
    /// That of a `genome` for the `experiment`'s only team, or for the `team` with this name.
    pub fn new(experiment: &Experiment, genome: Genome, team: Option<&str>) -> Result<Self, Error> {
        let (designs, names) =
            (experiment.designs(), experiment.designs().iter().map(|it| &it.robot));
        let team = match team {
            Some(name) => names
                .clone()
                .position(|own| own == name)
                .ok_or_else(|| BadSetting::unknown("team", "team", name, names)),
            None if designs.len() == 1 => Ok(0),
            None => Err(BadSetting::new(
                "team",
                format!(
                    "there are several, so name one of {}",
                    names.cloned().collect::<Vec<_>>().join(", ")
                ),
            )),
        };
        let team = team.map_err(Error::Refused)?;
        let widths = |team: usize| {
            [designs[team].interface.inputs.len(), designs[team].interface.outputs.len()]
        };
        let before = |teams, side: usize| {
            experiment
                .teams()
                .enumerate()
                .take(teams)
                .map(|(team, members)| widths(team)[side] * members)
                .sum::<usize>()
        };
        let mut controller = experiment.controller()?;
        controller.load(LANE, &genome);
        controller.reset(LANE, Seed::default());
        let places = [0, 1].map(|side| before(team, side)..before(team, side) + widths(team)[side]);
        Ok(Self {
            genome,
            team,
            controller,
            inputs: vec![Lanes::ZERO; before(designs.len(), 0)],
            places,
        })
    }

    /// Its genes.
    pub fn genome(&self) -> &Genome {
        &self.genome
    }

    /// The index of its team.
    pub fn team(&self) -> usize {
        self.team
    }

    /// Forgets earlier steps. It then has any noise that it would in the trial that `seed` names.
    pub fn reset(&mut self, seed: Seed) {
        self.controller.reset(LANE, seed.of_controller());
    }

    /// Its outputs for these `inputs`.
    pub fn step(&mut self, inputs: &[f32]) -> Result<Vec<f32>, BadSetting> {
        let [own, outputs] = self.places.clone();
        require(
            inputs.len() == own.len(),
            "inputs",
            format_args!("expected {}, not {}", own.len(), inputs.len()),
        )?;
        require(inputs.iter().all(|input| input.is_finite()), "inputs", "expected finite numbers")?;
        self.inputs[own].iter_mut().zip(inputs).for_each(|(cell, &input)| cell[LANE] = input);
        Ok(self.controller.act(&self.inputs)[outputs].iter().map(|output| output[LANE]).collect())
    }

    /// Its inputs and outputs in up to this many `steps` of the first test trial.
    pub(crate) fn rehearse(
        &mut self,
        experiment: &Experiment,
        steps: usize,
    ) -> Result<Vec<[Vec<f32>; 2]>, Error> {
        let (mut task, mut record) = (experiment.task(experiment.test_engine())?, Vec::new());
        load_genome(&mut *task, &mut *self.controller, LANE, &self.genome);
        begin_trial(&mut *task, &mut *self.controller, LANE, experiment.test_trials()[0])
            .map_err(|fault| experiment.blame(fault))?;
        loop {
            let inputs = task.sense(LIVE);
            let outputs = self.controller.act(inputs);
            record.push([(inputs, 0), (outputs, 1)].map(|(all, side)| {
                all[self.places[side].clone()].iter().map(|it| it[LANE]).collect()
            }));
            task.act(LIVE, outputs);
            if task.judge(LIVE).contains(LANE) || record.len() == steps {
                return Ok(record);
            }
        }
    }
}
