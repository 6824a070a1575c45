//! Feudal Q-learning (Dayan and Hinton, 1993): managers of nested regions, who learn to obey.
//!
//! A manager is told either to seek the goal in its region, or to leave for a neighbouring one. It sees only
//! which part of its region the agent is in, and gives the manager of that part a command of the same kind.
//! The lowest choose actions. None hears the world's rewards:
//!
//! ```text
//! target = -steps + (0 if it has obeyed, -penalty if it has left some other way, or else its best value)
//! ```
//!
//! So it finds the quickest way to end an episode. The paper's commands are points of the compass; here
//! they are the neighbours that have been met, so that a region can have any shape that is in one piece. No
//! manager gives a command that would disobey its own, or it could come to prefer the penalty to trying again.

use er_lanes::setting::{BadSetting, require};
use serde::{Deserialize, Serialize};

use crate::table::number;
use crate::tuning::{BARRED, best};
use crate::{Agent, Automaton, Decision, Environment, Episode, Node, Policy, Tuning, require_room};

/// The command to seek the goal. Each later one is to leave for a neighbour.
const SEEK: usize = 0;
/// A manager gives up after this many steps for each state of its region. That is also its penalty.
const PATIENCE: usize = 2;

/// A learner with a manager for each region of each level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feudal {
    tuning: Tuning,
    actions: usize,
    /// From the whole world down.
    levels: Vec<Level>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Level {
    /// The region of each state.
    regions: Vec<u32>,
    /// By region: how many states it has, the region above it, and the neighbours that have been met.
    sizes: Vec<usize>,
    parents: Vec<u32>,
    neighbours: Vec<Vec<u32>>,
    /// By the part that the agent is in, the command received, and that given. What is missing is zero.
    values: Vec<Vec<Vec<f64>>>,
}

impl Feudal {
    /// One whose `levels`, from the coarsest, each give the region of every one of the `states`. A region
    /// that spans two of the level above is cut in two.
    pub fn new(
        states: usize,
        actions: usize,
        levels: &[Vec<u32>],
        tuning: Tuning,
    ) -> Result<Self, BadSetting> {
        tuning.check()?;
        require((1..=32).contains(&levels.len()), "levels", "needs from 1 to 32")?;
        require(
            levels.iter().all(|level| level.len() == states),
            "levels",
            "each needs a region for every state",
        )?;
        require_room("levels", states.saturating_mul(actions * 5))?;
        let (mut all, mut above) = (Vec::<Level>::new(), vec![0; states]);
        for level in [&above.clone()].into_iter().chain(levels) {
            let (regions, count) = number(above.iter().zip(level).map(Some));
            let (mut sizes, mut parents) = (vec![0; count], vec![0; count]);
            for (&region, &parent) in regions.iter().zip(&above) {
                sizes[region as usize] += 1;
                parents[region as usize] = parent;
            }
            above.clone_from(&regions);
            all.push(Level {
                regions,
                sizes,
                parents,
                neighbours: vec![Vec::new(); count],
                values: vec![Vec::new(); states],
            });
        }
        Ok(Self { tuning, actions, levels: all })
    }

    /// The region of each state at each level, from the coarsest.
    pub fn regions(&self) -> impl Iterator<Item = &[u32]> {
        self.levels[1..].iter().map(|level| &level.regions[..])
    }

    /// The part of its region that the manager at a `level` sees a `state` to be in.
    fn part(&self, level: usize, state: usize) -> usize {
        self.levels.get(level + 1).map_or(state, |below| below.regions[state] as usize)
    }

    /// The region that a `command` tells the manager at a `level` to leave for.
    fn goal(&self, level: usize, command: usize, state: usize) -> Option<u32> {
        let Level { regions, neighbours, .. } = &self.levels[level];
        Some(neighbours[regions[state] as usize][command.checked_sub(1)?])
    }

    /// The value of each thing that it can do about a `command` there.
    fn row(&self, level: usize, command: usize, state: usize) -> impl Iterator<Item = f64> {
        let (part, below) = (self.part(level, state), self.levels.get(level + 1));
        let known = self.levels[level].values[part].get(command);
        let count = below.map_or(self.actions, |below| 1 + below.neighbours[part].len());
        let allowed = [Some(self.levels[level].regions[state]), self.goal(level, command, state)];
        let obeys = move |choice: usize| {
            below.is_none_or(|below| {
                allowed.contains(&Some(below.parents[below.neighbours[part][choice - 1] as usize]))
            })
        };
        // A part that has no known way on can only be searched.
        let may_seek = below.is_none() || command == SEEK || !(1..count).any(obeys);
        (0..count).map(move |choice| {
            let is_open = if choice == SEEK { may_seek } else { obeys(choice) };
            if is_open {
                known.and_then(|it| it.get(choice)).copied().unwrap_or(0.0)
            } else {
                BARRED
            }
        })
    }

    fn act(&mut self, action: usize, episode: &mut Episode<impl Environment>) {
        let state = episode.state();
        episode.step(action);
        for Level { regions, neighbours, .. } in &mut self.levels {
            let (from, to) = (regions[state], regions[episode.state()]);
            let known = &mut neighbours[from as usize];
            known.extend((from != to && !known.contains(&to)).then_some(to));
        }
    }

    /// Has the manager at a `level` carry out a `command`.
    fn run(&mut self, level: usize, command: usize, episode: &mut Episode<impl Environment>) {
        let (home, began) = (self.levels[level].regions[episode.state()], episode.steps());
        let patience = if level == 0 {
            usize::MAX
        } else {
            PATIENCE * self.levels[level].sizes[home as usize]
        };
        let (goal, mut row) = (self.goal(level, command, episode.state()), Vec::new());
        loop {
            let (part, first) = (self.part(level, episode.state()), episode.steps());
            row.clear();
            row.extend(self.row(level, command, episode.state()));
            let choice = self.tuning.choose(&mut row, &mut episode.stream);
            if level + 1 == self.levels.len() {
                self.act(choice, episode)
            } else {
                self.run(level + 1, choice, episode)
            }

            let region = self.levels[level].regions[episode.state()];
            let rest = match () {
                () if episode.is_terminal() => 0.0,
                () if region == home => best(self.row(level, command, episode.state())).1,
                () if Some(region) == goal => 0.0,
                () => -(patience as f64),
            };
            // A search in vain is no way to travel, even if it strays the right way.
            let is_in_vain = choice == SEEK && !episode.is_over();
            let waste = self
                .levels
                .get(level + 1)
                .filter(|_| is_in_vain)
                .map_or(0, |below| PATIENCE * below.sizes[part]);
            // To end the episode on the way to a neighbour is neither to obey nor to fail.
            if !episode.is_terminal() || command == SEEK {
                let commands = &mut self.levels[level].values[part];
                commands.resize(commands.len().max(command + 1), Vec::new());
                let choices = &mut commands[command];
                choices.resize(choices.len().max(row.len()), 0.0);
                self.tuning
                    .nudge(&mut choices[choice], rest - (episode.steps() - first + waste) as f64);
            }
            if region != home || episode.is_over() || episode.steps() - began >= patience {
                return;
            }
        }
    }
}

impl Agent for Feudal {
    fn learn(&mut self, episode: &mut Episode<impl Environment>) {
        self.run(0, SEEK, episode);
        self.tuning.end_episode();
    }

    /// Its task is the level of the highest manager that is not told to seek the goal, or else the root.
    fn policy(&self) -> Policy {
        let (states, depth) = (self.levels[0].regions.len(), self.levels.len());
        let automaton = Automaton::unroll(states, |(): &mut (), state| {
            (0..depth).fold(Decision::of(SEEK), |Decision { action: command, task, .. }, level| {
                Decision {
                    task: if task == 0 && command != SEEK { level } else { task },
                    ..Decision::of(best(self.row(level, command, state)).0)
                }
            })
        });
        let node = |level: usize| Node {
            name: if level == 0 {
                "root".to_owned()
            } else {
                format!("{} regions", self.levels[level].sizes.len())
            },
            calls: (level + 1..depth).take(1).collect(),
            actions: (0..self.actions).filter(|_| level + 1 == depth).collect(),
        };
        let values = (0..states).map(|state| best(self.row(0, SEEK, state)).1);
        Policy::Table(automaton.with(values.collect(), (0..depth).map(node).collect()))
    }

    fn size(&self) -> usize {
        self.levels.iter().flat_map(|level| level.values.iter().flatten()).map(Vec::len).sum()
    }
}
