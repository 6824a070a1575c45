//! Learning what each behaviour does.
//!
//! An entry is used in a step if its behaviour is in control, or gives No Action with none in control above it. So
//! No Action comes to be worth what the layers below make of that state, and a behaviour that is suppressed
//! learns nothing. After an episode,
//!
//! ```text
//! value[behaviour][state][choice] moves towards the mean of the rewards from each use on, weighted by discount^delay
//! ```
//!
//! A behaviour sees too little for one state's value to stand for what follows, so nothing is bootstrapped, and
//! an entry that is explored is kept for the whole episode.

use er_lanes::Stream;

use super::{Architect, Outing};
use crate::Choosing;

impl Architect {
    pub(super) fn learn_tables(&mut self, outing: &Outing, stream: &mut Stream) {
        let Self { toolbox, settings, stack, knowledge } = self;
        let mut ahead: Vec<_> = outing.rewards.iter().map(|&reward| [reward, 1.0]).collect();
        for later in (outing.robots()..ahead.len()).rev() {
            let rest = ahead[later];
            ahead[later - outing.robots()]
                .iter_mut()
                .zip(rest)
                .for_each(|(own, rest)| *own += settings.discount * rest);
        }
        let mut sums: Vec<_> = toolbox
            .iter()
            .map(|it| vec![[0.0; 2]; if it.learns { it.states } else { 0 }])
            .collect();
        for &[at, behaviour, state] in &outing.uses {
            let rest = ahead.get(at as usize).into_iter().flatten();
            sums[behaviour as usize][state as usize]
                .iter_mut()
                .zip(rest)
                .for_each(|(sum, rest)| *sum += rest);
        }
        for (behaviour, sums) in sums.iter().enumerate().filter(|it| !it.1.is_empty()) {
            knowledge.tables.resize(toolbox.len(), Vec::new());
            let values = &mut knowledge.tables[behaviour];
            values.resize(sums.len(), vec![0.0; toolbox[behaviour].actions + 1]);
            for (state, &[sum, weight]) in sums.iter().enumerate().filter(|it| it.1[1] > 0.0) {
                let value = &mut values[state][usize::from(outing.stack.tables[behaviour][state])];
                *value += settings.table_rate * (sum / weight - *value);
                stack.tables[behaviour][state] =
                    Choosing::EpsilonGreedy.choose(0.0, &mut values[state], stream) as u16;
            }
        }
    }
}
