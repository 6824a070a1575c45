//! The mass task of Sutton, Precup and Singh (1999): interrupting an option saves 88 steps of 210.

#![expect(clippy::print_stdout, reason = "an example")]

use er_rl::Simulator;

/// A mass that must come to rest at 2. Option 0 pulls it to 1. Option 1 pulls it to 2, but only from past 0.5.
struct Mass;

impl Simulator for Mass {
    /// Its place and its speed.
    type State = [f64; 2];

    fn choose(&self, state: &[f64; 2]) -> Option<usize> {
        (!self.ends(state, 1)).then_some(usize::from(state[0] > 0.5))
    }

    fn step(&self, [place, speed]: &mut [f64; 2], option: usize) -> f64 {
        *speed += 0.01 * ((option + 1) as f64 - *place) - 0.175 * *speed;
        *place += *speed;
        -1.0
    }

    fn ends(&self, [place, speed]: &[f64; 2], option: usize) -> bool {
        ((option + 1) as f64 - place).abs() < 1e-4 && speed.abs() < 1e-4
    }
}

fn steps() -> [f64; 2] {
    [false, true].map(|interrupts| -Mass.follow([0.0; 2], None, 1000, interrupts))
}

fn main() {
    let [whole, interrupted] = steps();
    println!("{whole} steps with whole options, and {interrupted} with interruption");
}

#[test]
fn interruption_saves_the_published_steps() {
    assert_eq!(steps(), [210.0, 122.0]);
}
