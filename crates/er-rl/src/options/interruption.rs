//! Interrupting options in a world that can be simulated, however many states it has.
//!
//! An option is dropped wherever going on with it is worth less than choosing again. No state loses by that.

/// A world without chance, some options in it, and a policy over those.
pub trait Simulator {
    /// All that decides what follows.
    type State: Clone;

    /// The option that the policy would start in a `state`, or none if the episode is over.
    fn choose(&self, state: &Self::State) -> Option<usize>;
    /// Takes one step of an `option`, and returns the reward.
    fn step(&self, state: &mut Self::State, option: usize) -> f64;
    /// Whether an `option` ends in a `state`.
    fn ends(&self, state: &Self::State, option: usize) -> bool;

    /// The undiscounted return of at most `limit` steps from a `state`, with any option that is `running` there.
    fn follow(
        &self,
        mut state: Self::State,
        mut running: Option<usize>,
        limit: usize,
        interrupts: bool,
    ) -> f64 {
        let mut total = 0.0;
        for left in (0..limit).rev() {
            let Some(option) = running.or_else(|| self.choose(&state)) else { break };
            total += self.step(&mut state, option);
            let worth = |running| self.follow(state.clone(), running, left, false);
            let stops =
                self.ends(&state, option) || interrupts && worth(Some(option)) < worth(None);
            running = (!stops).then_some(option);
        }
        total
    }
}
