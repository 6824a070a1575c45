//! Learning what each behaviour does.
//!
//! An entry is used in a step if its behaviour is in control, or gives No Action with none in control above it. So
//! No Action comes to be worth what the layers below make of that state, and a behaviour that is suppressed
//! learns nothing. After an episode,
//!
//! ```text
//! value[behaviour][state][choice] moves towards the mean reward, weighted by discount^(steps since its last use)
//! ```
//!
//! A behaviour sees too little for one state's value to stand for what follows, so nothing is bootstrapped, and
//! an entry that is explored is kept for the whole episode.

use er_lanes::Stream;

use super::{Architect, Behaviour, Outing};
use crate::Choosing;

impl Architect {
    pub(super) fn learn_tables(&mut self, outing: &Outing, stream: &mut Stream) {
        let Self { toolbox, settings, stack, knowledge } = self;
        // For each robot's step: the discounted sum of its rewards from then on, and that of their weights.
        let (robots, mut ahead) = (
            outing.robots(),
            outing.rewards.iter().map(|&reward| [reward, 1.0]).collect::<Vec<_>>(),
        );
        for later in (robots..ahead.len()).rev() {
            let rest = ahead[later];
            ahead[later - robots]
                .iter_mut()
                .zip(rest)
                .for_each(|(own, rest)| *own += settings.discount * rest);
        }
        let states = |it: &Behaviour| if it.learns { it.states } else { 0 };
        let mut sums: Vec<_> = toolbox.iter().map(|it| vec![[0.0; 2]; states(it)]).collect();
        let mut next_uses: Vec<_> =
            toolbox.iter().map(|it| vec![None; states(it) * robots]).collect();
        for [at, behaviour, state] in outing
            .uses
            .iter()
            .rev()
            .map(|it| it.map(|it| it as usize))
            .filter(|it| it[0] < ahead.len())
        {
            let counted = next_uses[behaviour][state * robots + at % robots].replace(at).map_or(
                [0.0; 2],
                |next| {
                    let kept = if next == at + robots {
                        settings.discount
                    } else {
                        libm::pow(settings.discount, ((next - at) / robots) as f64)
                    };
                    ahead[next].map(|rest| kept * rest)
                },
            );
            (0..2).for_each(|part| sums[behaviour][state][part] += ahead[at][part] - counted[part]);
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
