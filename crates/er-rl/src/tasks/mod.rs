//! A graph of subtasks, which MAXQ, HAM and ALisp all learn to carry out.
//!
//! Each list here is by state. One that is empty has its documented default everywhere. A view gives states
//! that look alike one number, and so one entry of a table; by default, none are alike.

mod machines;
mod maxq;
mod parts;

use er_lanes::setting::{BadSetting, require, require_within};
use serde::{Deserialize, Serialize};

pub use self::machines::Machines;
pub use self::maxq::{Maxq, MaxqSettings};
use crate::{Decision, Node, require_room};

/// It bounds the recursion.
const MOST_SUBTASKS: usize = 200;
/// A subtask is valued once for each way down to it.
const MOST_PATHS: usize = 10_000;

/// What a subtask can call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Callee {
    /// The action with this number.
    Action(usize),
    /// The subtask with this index.
    Subtask(usize),
}

/// One of a subtask's choices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// What it calls.
    pub callee: Callee,
    /// The argument that it passes, or else 0. It cannot be made where the callee has no such argument.
    pub argument: Vec<u32>,
    /// The view on which the value of finishing its caller, after it, depends.
    pub view: Vec<u32>,
    /// Whether it always finishes its caller, so that this value is zero.
    pub is_last: bool,
}

impl From<Callee> for Call {
    fn from(callee: Callee) -> Self {
        Self { callee, argument: Vec::new(), view: Vec::new(), is_last: false }
    }
}

/// Something to be done. It makes its calls until it ends, or has none that it can make.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Subtask {
    /// What it is called.
    pub name: String,
    /// Where it can be called: by default, anywhere. A view stores nothing for states in which it cannot be running.
    pub starts: Vec<bool>,
    /// For each argument that it takes, where it ends. By default it takes only 0, and never ends.
    pub ends: Vec<Vec<bool>>,
    /// Its choices.
    pub calls: Vec<Call>,
    /// For MAXQ: for each argument, what it is told that ending in each state is worth. Its callers never hear.
    pub pseudo_rewards: Vec<Vec<f64>>,
    /// For MAXQ: the part of a step's reward, by the state that follows, that is its own and not the action's.
    pub share: Vec<f64>,
    /// For MAXQ: what its own exploration is multiplied by when it ends, if not by the usual decay.
    pub cooling: Option<f64>,
    /// For HAM and ALisp: whether it makes its calls in turn, and not by choice.
    pub is_ordered: bool,
    /// For ALisp: the view on which the value of all that follows it depends, whatever it chooses.
    pub exit_view: Vec<u32>,
}

/// Subtasks with no cycle among them. The first is the root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskGraph {
    states: usize,
    subtasks: Vec<Subtask>,
    /// For each action, the view on which its reward depends.
    views: Vec<Vec<u32>>,
}

/// A subtask under way.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
struct Frame {
    task: usize,
    argument: usize,
    /// In an ordered one, the call whose turn it is.
    turn: usize,
}

/// What a call comes to in some state.
#[derive(Clone, Copy)]
enum Child {
    Action(usize),
    Subtask(Frame),
}

impl TaskGraph {
    /// That of these `subtasks` among this many `states`, with one of the `views` for each action.
    pub fn new(
        states: usize,
        subtasks: Vec<Subtask>,
        views: Vec<Vec<u32>>,
    ) -> Result<Self, BadSetting> {
        require(
            (1..=MOST_SUBTASKS).contains(&subtasks.len()),
            "subtask",
            format_args!("needs from 1 to {MOST_SUBTASKS}"),
        )?;
        require(
            views.iter().all(|view| view.is_empty() || view.len() == states),
            "views",
            "each needs a number for each state",
        )?;
        let mut graph = Self { states, subtasks, views };
        for (index, subtask) in graph.subtasks.iter().enumerate() {
            graph.check(subtask).map_err(|bad| bad.under(format!("subtask.{index}")))?;
        }
        require_room(
            "subtask",
            graph
                .subtasks
                .iter()
                .map(|it| it.calls.len() * it.ends.len().max(1))
                .sum::<usize>()
                .saturating_mul(states),
        )?;
        let mut paths = vec![0; graph.subtasks.len()];
        (0..paths.len()).try_for_each(|task| graph.close(&mut vec![task], &mut paths))?;
        match graph.subtasks[0].ends[0].iter().position(|&ends| ends) {
            Some(state) => Err(BadSetting::new(
                "subtask.0",
                format!(
                    "the root must go on until the episode ends, but in state {state} it has ended or can call nothing"
                ),
            )),
            None => Ok(graph),
        }
    }

    fn check(&self, subtask: &Subtask) -> Result<(), BadSetting> {
        let Subtask { starts, ends, calls, pseudo_rewards, share, cooling, exit_view, .. } =
            subtask;
        require(!calls.is_empty(), "calls", "needs at least one")?;
        for (index, call) in calls.iter().enumerate() {
            let (Callee::Action(at) | Callee::Subtask(at)) = call.callee;
            let count = if let Callee::Action(_) = call.callee {
                self.views.len()
            } else {
                self.subtasks.len()
            };
            require(
                at < count,
                format_args!("calls.{index}"),
                format_args!("there is no number {at}"),
            )?;
        }
        let mut lengths = [starts.len(), share.len(), exit_view.len()]
            .into_iter()
            .chain(calls.iter().flat_map(|it| [it.argument.len(), it.view.len()]));
        let are_whole = ends
            .iter()
            .map(Vec::len)
            .chain(pseudo_rewards.iter().map(Vec::len))
            .all(|length| length == self.states);
        let is_rewarded = pseudo_rewards.is_empty() || pseudo_rewards.len() == ends.len();
        require(
            lengths.all(|length| length == 0 || length == self.states) && are_whole && is_rewarded,
            "",
            "a list is for other states or arguments",
        )?;
        require_within("cooling", cooling.unwrap_or(1.0), 0.0..=1.0)
    }

    /// Makes the last task of a `path`, and all below it, end wherever it can call nothing. It counts the
    /// `paths` down from each.
    fn close(&mut self, path: &mut Vec<usize>, paths: &mut [usize]) -> Result<(), BadSetting> {
        let task = path[path.len() - 1];
        if paths[task] > 0 {
            return Ok(());
        }
        let mut count = 0;
        for index in 0..self.subtasks[task].calls.len() {
            let Callee::Subtask(child) = self.subtasks[task].calls[index].callee else {
                count += 1;
                continue;
            };
            if let Some(first) = path.iter().position(|&own| own == child) {
                let names: Vec<_> = path[first..]
                    .iter()
                    .chain([&child])
                    .map(|&it| self.subtasks[it].name.as_str())
                    .collect();
                return Err(BadSetting::new(
                    format!("subtask.{task}.calls.{index}"),
                    format!("this makes a cycle: {}", names.join(" calls ")),
                ));
            }
            path.push(child);
            self.close(path, paths)?;
            path.pop();
            count += paths[child];
        }
        require(
            count <= MOST_PATHS,
            format_args!("subtask.{task}"),
            format_args!("it may have at most {MOST_PATHS} ways down to an action"),
        )?;
        paths[task] = count;
        let is_stuck =
            |state| self.subtasks[task].calls.iter().all(|call| self.child(call, state).is_none());
        let stuck: Vec<_> = (0..self.states).map(is_stuck).collect();
        let ends = &mut self.subtasks[task].ends;
        ends.resize(ends.len().max(1), vec![false; stuck.len()]);
        ends.iter_mut()
            .flat_map(|ends| ends.iter_mut().zip(&stuck))
            .for_each(|(ends, &is_stuck)| *ends |= is_stuck);
        Ok(())
    }

    #[inline]
    fn can_start(&self, task: usize, state: usize) -> bool {
        self.subtasks[task].starts.get(state).is_none_or(|&starts| starts)
    }

    #[inline]
    fn has_ended(&self, frame: Frame, state: usize) -> bool {
        self.subtasks[frame.task].ends.get(frame.argument).is_none_or(|ends| ends[state])
    }

    /// How many frames of a `stack` go on in a `state`. One that ends takes those inside it along.
    #[inline]
    fn going_on(&self, stack: &[Frame], state: usize) -> usize {
        stack.iter().position(|&frame| self.has_ended(frame, state)).unwrap_or(stack.len())
    }

    /// What a `call` comes to in a `state`, if it can be made there.
    #[inline]
    fn child(&self, call: &Call, state: usize) -> Option<Child> {
        match call.callee {
            Callee::Action(action) => Some(Child::Action(action)),
            Callee::Subtask(task) => {
                let frame = Frame { task, argument: call.argument_in(state), turn: 0 };
                (self.can_start(task, state) && !self.has_ended(frame, state))
                    .then_some(Child::Subtask(frame))
            }
        }
    }

    /// Goes on from a `stack` to an action, with the calls that `choose` picks.
    fn descend(
        &self,
        stack: &mut Vec<Frame>,
        state: usize,
        mut choose: impl FnMut(&mut Vec<Frame>) -> usize,
    ) -> Decision {
        stack.truncate(self.going_on(stack, state));
        stack.extend(stack.is_empty().then(Frame::default));
        loop {
            let task = stack[stack.len() - 1].task;
            match self.child(&self.subtasks[task].calls[choose(stack)], state) {
                Some(Child::Subtask(frame)) => stack.push(frame),
                Some(Child::Action(action)) => return Decision { task, ..Decision::of(action) },
                None => return Decision::default(),
            }
        }
    }

    fn outline(&self) -> Vec<Node> {
        let node = |subtask: &Subtask| {
            let mut node =
                Node { name: subtask.name.clone(), calls: Vec::new(), actions: Vec::new() };
            subtask.calls.iter().for_each(|call| match call.callee {
                Callee::Action(action) => node.actions.push(action),
                Callee::Subtask(task) => node.calls.push(task),
            });
            node
        };
        self.subtasks.iter().map(node).collect()
    }

    fn named<'a>(&'a self, counts: &[u64]) -> Vec<(&'a str, u64)> {
        self.subtasks
            .iter()
            .map(|it| it.name.as_str())
            .zip(counts.iter().copied())
            .filter(|it| it.1 > 0)
            .collect()
    }
}

impl Call {
    #[inline]
    fn argument_in(&self, state: usize) -> usize {
        self.argument.get(state).map_or(0, |&argument| argument as usize)
    }
}
