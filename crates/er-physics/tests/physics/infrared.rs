use er_lanes::Seed;
use er_physics::RingKind::Infrared;
use er_physics::{Pose, Simulation, World};

use crate::{CAN, RADIUS, arena, assert_near, both, khepera, wall};

/// Means over the eight sensors of a real Khepera, from Stefano Nolfi's recordings: the gap in mm,
/// the peak reading of a wall and of a cylinder, and the degrees over which each reads above 0.5.
const HARDWARE: [(f32, [f32; 2], [f32; 2]); 11] = [
    (5.0, [1.0, 1.0], [107.0, 64.0]),
    (13.0, [1.0, 0.99], [82.0, 44.0]),
    (17.0, [0.98, 0.81], [65.0, 25.0]),
    (19.0, [0.92, 0.58], [53.0, 13.0]),
    (21.0, [0.81, 0.42], [41.0, 6.0]),
    (23.0, [0.69, 0.28], [26.0, 0.0]),
    (25.0, [0.51, 0.15], [11.0, 0.0]),
    (27.0, [0.33, 0.07], [3.0, 0.0]),
    (31.0, [0.20, 0.03], [0.0, 0.0]),
    (35.0, [0.10, 0.01], [0.0, 0.0]),
    (39.0, [0.05, 0.01], [0.0, 0.0]),
];

/// One sensor's peak, and its arc above one half, as the robot turns on the spot at `x`.
fn sweep(simulation: &mut Simulation, x: f32) -> (f32, f32) {
    let reading = |degrees: u16| {
        simulation.teleport(0, Pose::new(x, 0.175, f32::from(degrees).to_radians()));
        simulation.sense()[2]
    };
    let readings: Vec<_> = (0..360).map(reading).collect();
    let arc = readings.iter().filter(|&&reading| reading > 0.5).count();
    (readings.into_iter().fold(0.0, f32::max), arc as f32)
}

#[test]
fn the_cone_fits_the_hardware_and_a_wall_is_wider_than_a_can() {
    for mut simulation in both(&arena(&[(0.3, 0.175)]), &khepera(0.1, 0.175, 0.0)) {
        for (gap, peaks, arcs) in HARDWARE {
            let faces =
                [0.6, 0.3 - CAN].map(|face| sweep(&mut simulation, face - gap / 1000.0 - RADIUS));
            for (thing, (peak, arc)) in faces.into_iter().enumerate() {
                assert_near(peak, peaks[thing], 0.10);
                assert_near(arc, arcs[thing], 12.0);
            }
            assert!(gap > 23.0 || faces[0].1 > faces[1].1 + 20.0, "at {gap} mm: {faces:?}");
        }
    }
}

#[test]
fn sensors_are_numbered_clockwise_from_the_left() {
    for (sensor, bearing) in
        [73.0_f32, 44.0, 12.0, -12.0, -44.0, -73.0, -168.0, 168.0].into_iter().enumerate()
    {
        for mut simulation in
            both(&arena(&[(0.357, 0.175)]), &khepera(0.3, 0.175, -bearing.to_radians()))
        {
            let readings = simulation.sense();
            assert_eq!((0..8).max_by(|&a, &b| readings[a].total_cmp(&readings[b])), Some(sensor));
        }
    }
}

#[test]
fn readings_are_right_at_once_after_a_reset_and_a_teleport() {
    for mut simulation in both(&arena(&[]), &khepera(0.6 - RADIUS - 0.005, 0.2, 0.0)) {
        assert_eq!(simulation.sense()[2], 1.0);
        simulation.teleport(0, Pose::new(0.3, 0.2, 0.0));
        assert!(
            simulation.sense()[..8].iter().all(|&reading| reading < 1e-9),
            "it saw itself, or its past"
        );
        simulation.reset(5).unwrap();
        assert_eq!(simulation.sense()[2], 1.0);
    }
}

#[test]
fn a_sensor_inside_an_obstacle_reads_touching() {
    for mut simulation in both(&arena(&[(0.3, 0.175)]), &khepera(0.1, 0.175, 0.0)) {
        for x in [0.6 - RADIUS + 0.004, 0.3 - RADIUS - 0.003, 0.3 - RADIUS + 0.004] {
            simulation.teleport(0, Pose::new(x, 0.175, -0.2));
            let readings = simulation.sense();
            assert_eq!(readings[2], 1.0, "at {x}");
            assert!(readings[6] < 1e-9 && readings[7] < 1e-9, "at {x}");
        }
    }
}

#[test]
fn nothing_shows_through_a_wall_or_its_corner() {
    let walls = vec![wall(&[(0.2, 0.1), (0.3, 0.175), (0.2, 0.25)])];
    let cans = [(0.315, 0.175), (0.295, 0.197), (0.295, 0.153)];
    let robot = khepera(0.1, 0.175, 0.0);
    let [with, without] =
        [&cans[..], &[]].map(|cans| both(&World { walls: walls.clone(), ..arena(cans) }, &robot));
    for (mut with, mut without) in with.into_iter().zip(without) {
        let mut stream = Seed(1).stream();
        // The first pose aims a ray exactly at the corner.
        let poses = (0..2000).map(|_| (stream.between(0.23, 0.253), stream.between(-3.2, 3.2)));
        for (x, heading) in [(0.25, -12_f32.to_radians())].into_iter().chain(poses) {
            with.teleport(0, Pose::new(x, 0.175, heading));
            without.teleport(0, Pose::new(x, 0.175, heading));
            with.sense()
                .into_iter()
                .zip(without.sense())
                .for_each(|(a, b)| assert_near(a, b, 1e-5));
        }
    }
}

#[test]
fn noise_has_the_stated_deviation_and_is_the_same_on_both_engines() {
    let mut robot = khepera(0.3, 0.175, 0.0);
    robot.ring(Infrared).noise = 0.03.into();
    let [fast, rigid] = both(&arena(&[]), &robot).map(|mut simulation| {
        let sample = |_| {
            simulation.step(&[0.5, 0.5, 0.0, 0.0]);
            simulation.sense().into_iter().take(8)
        };
        (0..2000).flat_map(sample).collect::<Vec<_>>()
    });
    assert_eq!(fast, rigid);
    assert_near(
        (fast.iter().map(|error| error * error).sum::<f32>() / 16_000.0).sqrt(),
        0.03,
        0.0005,
    );
}
