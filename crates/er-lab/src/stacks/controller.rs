//! A team's stack in every lane.

use er_lanes::setting::BadSetting;
use er_lanes::{LANES, LaneSet, Lanes, Outcome, Seed, Stream};
use er_rl::{Architect, Behaviour, Knowledge, Outing, StackSettings, Structure};
use er_tasks::formula::{Program, Timing, is_true};

use super::toolbox::Taps;
use super::{Arrangement, Inheritance, Toolbox};
use crate::Interface;
use crate::evolution::{SearchKind, SearchSection};

/// An output that no behaviour sets.
const REST: f32 = 0.5;

/// Inspecting it gives the behaviour that controls its first member.
pub(crate) struct Stacks {
    toolbox: Toolbox,
    sizes: Vec<Behaviour>,
    settings: StackSettings,
    /// If it is bred, so that each life starts afresh.
    inheritance: Option<Inheritance>,
    /// One for each member.
    programs: Vec<Program>,
    taps: Vec<Taps>,
    lanes: [Lane; LANES],
    loaded: LaneSet,
    learning: LaneSet,
    outputs: Vec<Lanes>,
}

#[derive(Default)]
struct Lane {
    arrangement: Arrangement,
    genes: Vec<u16>,
    architect: Option<Architect>,
    outing: Outing,
    stream: Stream,
    in_control: Option<usize>,
    has_diverged: bool,
}

impl Stacks {
    pub fn new(
        toolbox: &Toolbox,
        interface: &Interface,
        members: usize,
        search: &SearchSection,
        is_frozen: bool,
    ) -> Result<Self, BadSetting> {
        let ((program, taps), is_bred) =
            (toolbox.compile(interface)?, search.kind != SearchKind::Lifetime);
        let structure = if is_frozen { Structure::Fixed } else { search.stack.structure };
        Ok(Self {
            toolbox: toolbox.clone(),
            sizes: toolbox.sizes(!is_bred && !is_frozen),
            settings: StackSettings { structure, ..search.stack },
            inheritance: is_bred.then_some(search.inheritance),
            programs: vec![program; members],
            taps,
            lanes: Default::default(),
            loaded: LaneSet::NONE,
            learning: LaneSet::NONE,
            outputs: vec![Lanes::ZERO; members * interface.outputs.len()],
        })
    }

    pub fn load(&mut self, lane: usize, arrangement: &Arrangement, genes: &[u16]) {
        let outing = Outing::new(
            self.toolbox.stack(arrangement, genes),
            self.programs.len(),
            &self.toolbox.sizes(false),
        );
        self.lanes[lane] = Lane {
            arrangement: arrangement.clone(),
            genes: genes.to_vec(),
            outing,
            ..Lane::default()
        };
        self.loaded.set(lane, true);
        self.learning.set(lane, false);
    }

    pub fn reset(&mut self, lane: usize, _seed: Seed) {
        self.programs.iter_mut().for_each(|program| program.reset(lane));
        let Lane { architect, outing, stream, has_diverged, .. } = &mut self.lanes[lane];
        *has_diverged = false;
        if let Some(architect) = architect {
            *outing = architect.begin(self.programs.len(), stream);
        }
    }

    pub fn act(&mut self, inputs: &[Lanes]) -> &[Lanes] {
        let [reads, sets] = [inputs.len(), self.outputs.len()].map(|all| all / self.programs.len());
        self.outputs.fill(Lanes::splat(REST));
        for (member, (program, outputs)) in
            self.programs.iter_mut().zip(self.outputs.chunks_mut(sets)).enumerate()
        {
            program.evaluate(Timing::EveryStep, &inputs[member * reads..]);
            for lane in if self.learning.is_empty() { self.loaded } else { self.learning } {
                let bit = |state: usize, &seen| {
                    state << 1 | usize::from(is_true(program.get(seen)[lane]))
                };
                let own = &mut self.lanes[lane];
                let control = own.outing.decide(member, |behaviour| {
                    self.taps[behaviour].sees.iter().rev().fold(0, bit)
                });
                if member == 0 {
                    own.in_control = control.map(|it| it.behaviour);
                }
                for &(output, value) in
                    control.iter().flat_map(|it| &self.taps[it.behaviour].actions[it.action])
                {
                    let value = program.get(value)[lane];
                    own.has_diverged |= value.is_nan();
                    outputs[output][lane] +=
                        if value.is_nan() { 0.0 } else { 0.5 * value.clamp(-1.0, 1.0) };
                }
            }
        }
        &self.outputs
    }

    pub fn has_diverged(&self, lane: usize) -> bool {
        self.lanes[lane].has_diverged
    }

    pub fn inspect(&self, lane: usize, values: &mut Vec<f32>) {
        values.push(self.lanes[lane].in_control.map_or(f32::NAN, |behaviour| behaviour as f32));
    }

    pub fn start_learning(&mut self, lane: usize, seed: Seed) {
        let Lane { arrangement, genes, architect, stream, .. } = &mut self.lanes[lane];
        if self.inheritance.is_some() {
            (arrangement.knowledge, arrangement.credits) = (Knowledge::default(), Vec::new());
        }
        let (stack, knowledge) =
            (self.toolbox.stack(arrangement, genes), arrangement.knowledge.clone());
        let new = Architect::new(self.sizes.clone(), stack, knowledge, self.settings);
        let architect =
            architect.insert(new.expect("the scenario and the genome have been checked"));
        *stream = seed.stream();
        match self.inheritance {
            _ if arrangement.order.is_empty() => architect.shuffle(stream),
            Some(Inheritance { memes: true, bias, .. }) => architect.favour(bias),
            Some(_) => architect.shuffle(stream),
            None if arrangement.knowledge.order_episodes == 0 => architect.shuffle(stream),
            None => {}
        }
        self.learning.set(lane, true);
    }

    pub fn reward(&mut self, live: LaneSet, rewards: &[Lanes]) {
        for lane in live {
            let own = &mut self.lanes[lane];
            for (member, reward) in rewards.iter().enumerate() {
                own.has_diverged |= !reward[lane].is_finite();
                own.outing.reward(member, reward[lane].into());
            }
        }
    }

    pub fn end_trial(&mut self, lane: usize, _outcome: &Outcome) {
        let Lane {
            architect: Some(architect),
            outing,
            stream,
            arrangement,
            has_diverged: false,
            ..
        } = &mut self.lanes[lane]
        else {
            return;
        };
        architect.learn(outing, stream);
        arrangement.credits.resize(self.sizes.len(), [0.0; 2]);
        for (behaviour, credit) in arrangement.credits.iter_mut().enumerate() {
            credit
                .iter_mut()
                .zip(outing.credit(behaviour))
                .for_each(|(old, new)| *old = old.midpoint(new));
        }
    }

    pub fn hand_back(&mut self, lane: usize, arrangement: &mut Arrangement, genes: &mut [u16]) {
        let Lane { architect: Some(architect), arrangement: own, .. } =
            std::mem::take(&mut self.lanes[lane])
        else {
            return;
        };
        *arrangement = Arrangement {
            order: architect.stack().order.clone(),
            knowledge: architect.knowledge().clone(),
            ..own
        };
        let tables = architect
            .stack()
            .tables
            .iter()
            .zip(&self.toolbox.behaviours)
            .filter(|it| it.1.is_table);
        genes.iter_mut().zip(tables.flat_map(|it| it.0)).for_each(|(gene, &entry)| *gene = entry);
        self.loaded.set(lane, false);
        self.learning.set(lane, false);
    }
}
