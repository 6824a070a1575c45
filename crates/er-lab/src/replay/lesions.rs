//! What a controller loses without each of its sensors, neurons, modules and rules.

use er_lanes::{LANES, Outcome};
use er_neuro::{Architecture, Lesion, Rule, Source, Unit};

use super::{Replay, qualified};
use crate::pool::mean;
use crate::{Design, Error, Evaluator, Experiment, Form, Genome, Mind, Program};

/// About how long all the trials may take, in nanoseconds.
const EFFORT: f64 = 5e8;
const MOST_TRIALS: usize = 64;
/// A controller with more pieces than this is tried only without its sensors.
const MOST_PIECES: usize = 100;

/// The scores of a controller with one piece cut out at a time, on the quickest engine.
#[derive(Clone, Debug, PartialEq)]
pub struct Lesions {
    /// How many of the test's trials each was given.
    pub trials: usize,
    /// The mean fitness on those with nothing cut out.
    pub intact: f64,
    /// The sensors, and then the neurons, modules and rules.
    pub losses: Vec<Loss>,
    /// How many pieces there were too many of to try.
    pub untried: usize,
}

/// The cost of one lesion.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    /// What is cut out.
    pub piece: String,
    /// Whether it is a sensor, which then reads zero.
    pub is_sensor: bool,
    /// How much mean fitness is lost. It may be negative.
    pub loss: f64,
    /// The standard error of that.
    pub error: f64,
}

impl Replay {
    /// Tries every lesion, unless even a few trials of each would take more than a moment, or
    /// there is no finite score to compare with.
    pub fn lesions(&self) -> Result<Option<Lesions>, Error> {
        let (experiment, genome) = &self.as_circuits()?;
        let designs = experiment.designs();
        let name = |design: &Design, piece: &str| qualified(designs, design, piece);
        let sensors: usize = designs.iter().map(|design| design.interface.inputs.len()).sum();
        let pieces: usize = cuts(designs, genome).count();
        let is_puzzle = experiment.syllabus.as_ref().is_some_and(|it| it.puzzle.is_some());
        if sensors + pieces == 0 || is_puzzle {
            return Ok(Some(Lesions {
                trials: 0,
                intact: f64::NAN,
                losses: Vec::new(),
                untried: 0,
            }));
        }
        let untried = if pieces > MOST_PIECES { pieces } else { 0 };
        let each = self.cost()?.trial * (1 + sensors + pieces - untried) as f64;
        let affordable = (EFFORT / each) as usize;
        let trials = affordable.min(MOST_TRIALS).min(self.trials.len());
        // Fewer trials than half the lanes save no more time, and one has no standard error.
        if affordable < LANES / 2 || trials < 2 || sensors > MOST_PIECES {
            return Ok(None);
        }
        let seeds: Vec<_> = (1..=trials).map(|trial| self.seed(trial)).collect();
        let score = |experiment: &Experiment, genomes: &[Genome]| {
            Evaluator::new(experiment, experiment.quickest_engine())?.outcomes(genomes, &seeds)
        };
        let whole = std::slice::from_ref(genome);
        let intact = score(experiment, whole)?;
        if intact.iter().any(|trial| !trial.fitness.is_finite()) {
            return Ok(None);
        }
        let loss = |piece, is_sensor, outcomes: &[Outcome]| {
            let losses = || {
                intact
                    .iter()
                    .zip(outcomes)
                    .map(|(intact, cut)| f64::from(intact.fitness) - f64::from(cut.fitness))
            };
            let loss = losses().sum::<f64>() / trials as f64;
            let variance =
                losses().map(|one| (one - loss) * (one - loss)).sum::<f64>() / (trials - 1) as f64;
            Loss { piece, is_sensor, loss, error: (variance / trials as f64).sqrt() }
        };

        let mut losses = Vec::new();
        for (team, design) in designs.iter().enumerate() {
            for (index, input) in design.interface.inputs.iter().enumerate() {
                let outcomes = score(&experiment.without_input(team, index), whole)?;
                losses.push(loss(name(design, &input.name), true, &outcomes));
            }
        }
        let cut = |(design, cut): (&Design, Cut)| {
            let mut genome = genome.clone();
            (name(design, &cut.make(design, &mut genome)), genome)
        };
        let (names, genomes): (Vec<_>, Vec<_>) =
            cuts(designs, genome).take(pieces - untried).map(cut).unzip();
        let outcomes = score(experiment, &genomes)?;
        losses.extend(
            names
                .into_iter()
                .zip(outcomes.chunks(trials))
                .map(|(name, outcomes)| loss(name, false, outcomes)),
        );
        Ok(Some(Lesions { trials, intact: mean(&intact, |trial| trial.fitness), losses, untried }))
    }

    /// The same controller, with a circuit for each CTRNN, whose neurons may share their genes.
    fn as_circuits(&self) -> Result<(Experiment, Genome), Error> {
        let (mut experiment, mut brains) = (self.experiment.clone(), self.brains());
        for (design, brain) in experiment.designs.iter_mut().zip(&mut brains) {
            if let Form::Ctrnn(shape) = &design.form {
                let text = brain.text().into_iter().collect();
                brain.mind = Mind { weights: Vec::new(), text, ..brain.mind.clone() };
                design.form = Form::Circuit(shape.dynamics);
            }
        }
        let genome = Genome::of(experiment.designs().iter().zip(brains.iter().map(|it| &it.mind)));
        Ok((experiment, genome.map_err(|bad| Error::Misfit(bad.to_string()))?))
    }
}

/// Every neuron and module of a `genome`'s networks, and every rule of its rule sets.
fn cuts<'a>(designs: &'a [Design], genome: &'a Genome) -> impl Iterator<Item = (&'a Design, Cut)> {
    let (mut first, mut programs) = (0, 0);
    genome.parts(designs).flat_map(move |(design, weights, program)| {
        let lesions = design.form.network().map(Architecture::lesions).unwrap_or_default();
        let pieces = match program {
            Some(Program::Rules(set)) => set.rules.len(),
            Some(Program::Circuit(circuit)) => circuit.neurons.len(),
            _ => 0,
        };
        let (start, index) = (first, programs);
        (first, programs) = (first + weights.len(), programs + usize::from(program.is_some()));
        let of_network = lesions.into_iter().map(move |lesion| Cut::Network { start, lesion });
        let cuts = of_network.chain((0..pieces).map(move |piece| Cut::Program { index, piece }));
        cuts.map(move |cut| (design, cut))
    })
}

/// A piece of a genome.
enum Cut {
    /// Of the network whose weights begin at `start`.
    Network { start: usize, lesion: Lesion },
    /// A rule or a neuron of the program with this `index`.
    Program { index: usize, piece: usize },
}

impl Cut {
    /// Cuts it out of a `genome`, and says what it was.
    fn make(self, design: &Design, genome: &mut Genome) -> String {
        match self {
            Self::Network { start, lesion } => {
                let weights = &mut genome.weights[start..][..design.form.weights()];
                design.form.network().inspect(|network| network.cut(lesion, weights));
                match lesion {
                    Lesion::Unit(unit) => design.name_of(unit),
                    Lesion::Module(output, module) => {
                        format!("{} module {module}", design.name_of(Unit::Output(output)))
                    }
                    Lesion::Copy(copy) => format!("module {copy}"),
                }
            }
            Self::Program { index, piece } => match &mut genome.programs[index] {
                Program::Circuit(circuit) => {
                    let neuron = Source::Neuron(piece as u16);
                    circuit.neurons[piece].gain = 0.0;
                    for link in circuit.links.iter_mut().filter(|link| link.from == neuron) {
                        (link.weight, link.rule) = (0.0, Rule::Fixed);
                    }
                    design.name_of_source(neuron)
                }
                program => {
                    if let Program::Rules(set) = program {
                        set.rules.remove(piece);
                    }
                    format!("rule {piece}")
                }
            },
        }
    }
}
