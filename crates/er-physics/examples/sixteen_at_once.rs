//! Sixteen Kheperas avoid walls, each with its own threshold. Which gets furthest?

#![expect(clippy::print_stdout, reason = "an example")]

use er_lanes::setting::BadSetting;
use er_lanes::{LaneSet, Lanes, Seed};
use er_physics::{EngineKind, Model, Setup, Signal, Simulations, State, World};

fn main() -> Result<(), BadSetting> {
    let mut setup = Setup::new(World::new(0.6, 0.35), Model::Khepera.robot(), EngineKind::Fast);
    let speed = setup.watch(0, Signal::State(State::Speed));
    let mut simulations = Simulations::new(setup)?;
    for lane in LaneSet::ALL {
        simulations.reset(lane, Seed(1))?;
    }

    let threshold = |lane: usize| lane as f32 * 0.075;
    let mut distance = Lanes::ZERO;
    for _ in 0..1000 {
        let ir = simulations.sense(LaneSet::ALL);
        let mut motors = [Lanes::splat(1.0); 2];
        for lane in
            LaneSet::ALL.filter(|&lane| ir[..6].iter().any(|one| one[lane] > threshold(lane)))
        {
            motors[1][lane] = 0.0;
        }
        simulations.step(LaneSet::ALL, &motors);
        LaneSet::ALL.for_each(|lane| distance[lane] += simulations.signals()[speed][lane] * 0.1);
    }
    for lane in LaneSet::ALL {
        println!("turning above {:.3}: {:5.2} m", threshold(lane), distance[lane]);
    }
    Ok(())
}
