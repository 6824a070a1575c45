use er_lanes::{LaneSet, Lanes, Seed};
use er_physics::RingKind::RangeFinder;
use er_physics::amount::{Angle, Ratio};
use er_physics::{Ring, Robot, Sensor, Setup, Simulations, World};

use crate::{ENGINES, RADIUS, assert_near, khepera};

#[test]
fn each_lane_has_the_body_that_its_genes_give() {
    let mut robot = Robot {
        genes: vec!["range_finder.bearings".into(), "body.wheel_gain".into()],
        ..khepera(0.5, 0.3, 0.0)
    };
    let bearings = vec![Angle::between(0.0, 2.0)];
    *robot.ring(RangeFinder) =
        Ring { bearings, count: None, mirrored: true, noise: 0.0.into(), ..RangeFinder.ring() };
    (robot.body.wheel_gain, robot.inputs) =
        (Ratio::between(0.2, 1.0), [0, 1].map(|at| Sensor::Ring(RangeFinder, at)).to_vec());
    for engine in ENGINES {
        let setup = Setup::new(World::new(1.0, 1.0), robot.clone(), engine);
        assert_eq!(setup.mirror(0).unwrap(), [vec![1, 0], vec![1, 0, 2, 3]]);
        let (mut all, live) = (Simulations::new(setup).unwrap(), LaneSet::first(2));
        for (lane, genes) in [[0.25, std::f32::consts::FRAC_PI_2], [9.0, 0.0]].iter().enumerate() {
            all.embody(lane, genes);
            all.reset(lane, Seed(1)).unwrap();
        }
        let readings = all.sense(live).to_vec();
        for (reading, distance) in [readings[0][0], readings[1][0], readings[0][1], readings[1][1]]
            .into_iter()
            .zip([0.7, 0.3, 0.5, 0.5])
        {
            assert_near(reading, distance - RADIUS, 1e-4);
        }
        (0..20).for_each(|_| all.step(live, &[1.0, 1.0, 0.0, 0.0].map(Lanes::splat)));
        assert_near(all.pose(0, 0).position.x, 0.55, 2e-3);
        assert_near(all.pose(1, 0).position.x, 0.7, 2e-3);
    }
}
