//! A finite Markov decision problem, in memory that is in proportion to its transitions.

use er_lanes::setting::{BadSetting, require, require_within};
use er_lanes::{Seed, Stream};

use crate::tuning::draw;
use crate::{End, Environment, Observation};

/// Chances that add up to within this of 1 are scaled to do so exactly. It allows for 0.333333.
const ROUNDING: f64 = 1e-5;
const MOST_PAIRS: usize = 50_000_000;

/// One thing that an action can lead to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition {
    /// How likely it is.
    pub probability: f64,
    /// The state that follows.
    pub next: u32,
    /// What it pays.
    pub reward: f64,
    /// Whether it ends the episode, whatever could be done from `next`.
    pub is_terminal: bool,
}

impl Transition {
    /// One that does not end the episode.
    pub fn new(probability: f64, next: usize, reward: f64) -> Self {
        Self { probability, next: next.try_into().unwrap_or(u32::MAX), reward, is_terminal: false }
    }
}

/// States, actions, and what each action can lead to in each state.
#[derive(Clone, Debug, PartialEq)]
pub struct Mdp {
    actions: usize,
    /// Each state that an episode can start in, and the chance of it or any before it.
    starts: Vec<(usize, f64)>,
    /// Where the transitions of each state and action begin, and then where the last end.
    offsets: Vec<usize>,
    transitions: Vec<Transition>,
}

impl Mdp {
    /// The problem in which `outcomes` lists what an action does in a state, and episodes `start` in these
    /// states with these chances.
    pub fn new(
        states: usize,
        actions: usize,
        start: &[(usize, f64)],
        outcomes: impl FnMut(usize, usize, &mut Vec<Transition>),
    ) -> Result<Self, BadSetting> {
        require_within("actions", actions, 1..=1000)?;
        require_within("states", states, 1..=MOST_PAIRS / actions)?;
        let mut mdp = Self::unchecked(states, actions, outcomes);
        for (pair, ends) in mdp.offsets.windows(2).enumerate() {
            let place = format_args!("state {}, action {}", pair / actions, pair % actions);
            let own = &mut mdp.transitions[ends[0]..ends[1]];
            for it in &*own {
                require(
                    (it.next as usize) < states,
                    place,
                    format_args!("it leads to state {}, but the last is {}", it.next, states - 1),
                )?;
                require(it.reward.abs() <= 1e30, place, "its reward must be from -1e30 to 1e30")?;
            }
            let sum =
                sum_of(own.iter().map(|it| it.probability)).map_err(|bad| bad.under(place))?;
            own.iter_mut().for_each(|it| it.probability /= sum);
        }
        let (sum, mut so_far) =
            (sum_of(start.iter().map(|it| it.1)).map_err(|bad| bad.under("start"))?, 0.0);
        for &(state, chance) in start.iter().filter(|it| it.1 > 0.0) {
            require(
                state < states,
                "start",
                format_args!("it has state {state}, but the last is {}", states - 1),
            )?;
            so_far += chance / sum;
            mdp.starts.push((state, so_far));
        }
        Ok(mdp)
    }

    /// One with no starts, whose probabilities may have a discount in them.
    pub(crate) fn unchecked(
        states: usize,
        actions: usize,
        mut outcomes: impl FnMut(usize, usize, &mut Vec<Transition>),
    ) -> Self {
        let (mut offsets, mut transitions, mut own) = (vec![0], Vec::new(), Vec::new());
        for pair in 0..states * actions {
            outcomes(pair / actions, pair % actions, &mut own);
            transitions.append(&mut own);
            offsets.push(transitions.len());
        }
        Self { actions, starts: Vec::new(), offsets, transitions }
    }

    /// How many states it has.
    pub fn states(&self) -> usize {
        self.offsets.len().saturating_sub(1) / self.actions
    }

    /// How many actions.
    pub fn actions(&self) -> usize {
        self.actions
    }

    /// Each state that an episode can start in, with its chance.
    pub fn starts(&self) -> impl Iterator<Item = (usize, f64)> {
        self.starts.iter().scan(0.0, |before, &(state, so_far)| {
            Some((state, so_far - std::mem::replace(before, so_far)))
        })
    }

    /// What an `action` can lead to in a `state`.
    #[inline]
    pub fn outcomes(&self, state: usize, action: usize) -> &[Transition] {
        let pair = state * self.actions + action;
        &self.transitions[self.offsets[pair]..self.offsets[pair + 1]]
    }

    /// The worth of an `action` in a `state`, if other states have these `values`.
    #[inline]
    pub(crate) fn backup(&self, state: usize, action: usize, discount: f64, values: &[f64]) -> f64 {
        let worth = |it: &Transition| {
            it.probability
                * (it.reward
                    + if it.is_terminal { 0.0 } else { discount * values[it.next as usize] })
        };
        self.outcomes(state, action).iter().map(worth).sum()
    }

    /// Two states that an episode can be in, and that have one `region` but no way between them within it.
    pub fn split_region(&self, region: impl Fn(usize) -> u32) -> Option<[usize; 2]> {
        fn head(heads: &mut [usize], mut state: usize) -> usize {
            while heads[state] != state {
                (heads[state], state) = (heads[heads[state]], heads[state]);
            }
            state
        }
        let (mut heads, mut is_reached) =
            ((0..self.states()).collect::<Vec<_>>(), vec![false; self.states()]);
        let mut open: Vec<_> = self.starts().map(|(state, _)| state).collect();
        while let Some(state) = open.pop() {
            if std::mem::replace(&mut is_reached[state], true) {
                continue;
            }
            for it in (0..self.actions)
                .flat_map(|action| self.outcomes(state, action))
                .filter(|it| !it.is_terminal)
            {
                let (own, other) = (head(&mut heads, state), head(&mut heads, it.next as usize));
                heads[own] = if region(own) == region(other) { other } else { own };
                open.push(it.next as usize);
            }
        }
        let mut firsts = std::collections::HashMap::new();
        (0..self.states())
            .filter(|&state| is_reached[state] && heads[state] == state)
            .find_map(|state| Some([firsts.insert(region(state), state)?, state]))
    }

    pub(crate) fn least_reward(&self) -> f64 {
        self.transitions.iter().map(|it| it.reward).fold(0.0, f64::min)
    }

    /// A state to start in.
    #[inline]
    pub fn draw_start(&self, stream: &mut Stream) -> usize {
        let share = stream.unit();
        self.starts[self.starts.partition_point(|it| it.1 <= share).min(self.starts.len() - 1)].0
    }

    /// What an `action` does in a `state` this time.
    #[inline]
    pub fn draw(&self, state: usize, action: usize, stream: &mut Stream) -> &Transition {
        match self.outcomes(state, action) {
            [only] => only,
            all => &all[draw(all.iter().map(|it| it.probability), stream)],
        }
    }

    /// It as an environment, whose episodes time out after `limit` steps.
    pub fn walk(&self, limit: usize) -> Walk<'_> {
        Walk {
            mdp: self,
            looks: &[],
            limit,
            state: 0,
            steps: 0,
            seen: Observation::default(),
            stream: Stream::default(),
        }
    }
}

fn sum_of(chances: impl Iterator<Item = f64> + Clone) -> Result<f64, BadSetting> {
    require(chances.clone().all(|chance| chance >= 0.0), "", "a probability cannot be negative")?;
    let sum = chances.fold(0.0, |sum, chance| sum + chance);
    require(
        (sum - 1.0).abs() <= ROUNDING,
        "",
        format_args!("its probabilities add up to {sum}, not 1"),
    )?;
    Ok(sum)
}

/// Episodes of an [`Mdp`].
#[derive(Clone, Debug)]
pub struct Walk<'a> {
    pub(crate) mdp: &'a Mdp,
    looks: &'a [u32],
    pub(crate) limit: usize,
    state: usize,
    steps: usize,
    seen: Observation,
    stream: Stream,
}

impl<'a> Walk<'a> {
    /// The same, for an agent to which each state `looks` like the one with this number.
    #[must_use]
    pub fn seen_as(self, looks: &'a [u32]) -> Self {
        Self { looks, ..self }
    }

    #[inline]
    pub(crate) fn look_of(&self, state: usize) -> usize {
        self.looks.get(state).map_or(state, |&look| look as usize)
    }

    #[inline]
    fn enter(&mut self, state: usize) {
        (self.state, self.seen.state) = (state, self.look_of(state));
    }
}

impl Environment for Walk<'_> {
    #[inline]
    fn reset(&mut self, seed: Seed) {
        (self.stream, self.steps) = (seed.stream(), 0);
        let start = self.mdp.draw_start(&mut self.stream);
        self.enter(start);
    }

    #[inline]
    fn observe(&self) -> &Observation {
        &self.seen
    }

    #[inline]
    fn step(&mut self, action: usize) -> (f64, Option<End>) {
        let &Transition { next, reward, is_terminal, .. } =
            self.mdp.draw(self.state, action, &mut self.stream);
        self.enter(next as usize);
        self.steps += 1;
        (
            reward,
            if is_terminal {
                Some(End::Terminal)
            } else {
                (self.steps >= self.limit).then_some(End::TimeOut)
            },
        )
    }
}
