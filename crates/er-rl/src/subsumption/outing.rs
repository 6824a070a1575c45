//! One episode under one stack, and the account of it.

use super::{Behaviour, Stack};

/// Who is in control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Control {
    /// Its index in the toolbox.
    pub behaviour: usize,
    /// The index of its action, from 0.
    pub action: usize,
}

/// An episode under way. In each step, every robot [decides](Self::decide) and is then [rewarded](Self::reward), in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outing {
    pub(super) stack: Stack,
    /// The behaviours whose tables are learned.
    learners: u64,
    /// By robot: the behaviour in control, and those below it that were active too.
    decisions: Vec<Option<(usize, u64)>>,
    /// How many rewards there have been, and by behaviour, how many were in its control and their sum.
    count: f64,
    credits: Vec<[f64; 2]>,
    /// That sum, shared between those that it suppressed, or else itself.
    pub(super) pairs: Vec<Vec<f64>>,
    /// If tables are learned: every reward, and for each use of an entry, that reward's index, the behaviour and its state.
    pub(super) rewards: Vec<f64>,
    pub(super) uses: Vec<[u32; 3]>,
}

impl Outing {
    /// That of this many `robots`, with a `stack` of a `toolbox`.
    pub fn new(stack: Stack, robots: usize, toolbox: &[Behaviour]) -> Self {
        let count = toolbox.len();
        Self {
            stack,
            learners: toolbox.iter().rev().fold(0, |set, it| set << 1 | u64::from(it.learns)),
            decisions: vec![None; robots],
            credits: vec![[0.0; 2]; count],
            pairs: vec![vec![0.0; count]; count],
            ..Self::default()
        }
    }

    pub(super) fn robots(&self) -> usize {
        self.decisions.len()
    }

    /// Who controls a `robot`, given the `state` of each behaviour. If none is active, no one does.
    #[inline]
    pub fn decide(
        &mut self,
        robot: usize,
        mut state: impl FnMut(usize) -> usize,
    ) -> Option<Control> {
        let (mut control, mut suppressed) = (None, 0);
        for &behaviour in &self.stack.order {
            let state = state(behaviour);
            let entry = usize::from(self.stack.tables[behaviour][state]);
            if control.is_some() {
                suppressed |= u64::from(entry > 0) << behaviour;
                continue;
            }
            if self.learners >> behaviour & 1 == 1 {
                self.uses.push([self.rewards.len() + robot, behaviour, state].map(|it| it as u32));
            }
            control = entry.checked_sub(1).map(|action| Control { behaviour, action });
        }
        self.decisions[robot] = control.map(|it| (it.behaviour, suppressed));
        control
    }

    /// The same for behaviours that are written by hand: each is a function of the `senses`, and gives an action or none.
    pub fn act<S, A>(
        &mut self,
        robot: usize,
        toolbox: &[impl Fn(&S) -> Option<A>],
        senses: &S,
    ) -> Option<A> {
        let mut actions: Vec<_> = toolbox.iter().map(|behaviour| behaviour(senses)).collect();
        let control = self.decide(robot, |behaviour| actions[behaviour].is_some().into())?;
        actions.swap_remove(control.behaviour)
    }

    /// Gives a `robot` the `reward` for its last decision.
    #[inline]
    pub fn reward(&mut self, robot: usize, reward: f64) {
        self.count += 1.0;
        if self.learners != 0 {
            self.rewards.push(reward);
        }
        let Some((behaviour, mut suppressed)) = self.decisions[robot] else { return };
        let ([steps, sum], pairs) = (&mut self.credits[behaviour], &mut self.pairs[behaviour]);
        (*steps, *sum) = (*steps + 1.0, *sum + reward);
        if suppressed == 0 {
            suppressed = 1 << behaviour;
        }
        let share = reward / f64::from(suppressed.count_ones());
        while suppressed != 0 {
            pairs[suppressed.trailing_zeros() as usize] += share;
            suppressed &= suppressed - 1;
        }
    }

    /// The share of the steps that a `behaviour` controlled, and the part of the mean reward that came in those.
    pub fn credit(&self, behaviour: usize) -> [f64; 2] {
        self.credits[behaviour].map(|sum| self.mean(sum))
    }

    pub(super) fn mean(&self, sum: f64) -> f64 {
        sum / self.count.max(1.0)
    }
}
