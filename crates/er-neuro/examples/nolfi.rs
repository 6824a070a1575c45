//! The five architectures of Nolfi's garbage collector: seven sensors, four motors.

#![expect(clippy::print_stdout, reason = "an example")]

use er_lanes::Seed;
use er_lanes::setting::BadSetting;
use er_neuro::{Architecture, Feedback, Network, Wiring};

fn main() -> Result<(), BadSetting> {
    let barrier = 6;
    let mut stream = Seed(1).stream();
    for (name, hidden, wiring) in [
        ("A, feed-forward", vec![], Wiring::FeedForward),
        ("B, with a hidden layer", vec![4], Wiring::FeedForward),
        ("C, recurrent", vec![], Wiring::Recurrent(Feedback::Memory(2))),
        ("D, split by hand", vec![], Wiring::Gated { gates: vec![barrier] }),
        ("E, emergent-modular", vec![], Wiring::EmergentModular { modules: 2 }),
    ] {
        let architecture = Architecture { hidden, ..Architecture::new(7, 4, wiring) };
        let weights: Vec<_> =
            (0..architecture.weight_count()).map(|_| stream.between(-1.0, 1.0)).collect();
        let mut network = Network::new(architecture, &weights)?;
        let motors = network.step(&[0.0, 0.1, 0.8, 0.7, 0.0, 0.0, 1.0]);
        println!("{name:24} {:3} weights, motors {motors:.2?}", weights.len());
    }
    Ok(())
}
