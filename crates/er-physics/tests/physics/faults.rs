use er_physics::{Fault, FaultKind, Sensor, Side};

use crate::{RADIUS, arena, both_reading, khepera};

/// What the left encoder and the bumper read before each step, as the robot speeds up into a wall.
fn readings(faults: Vec<Fault>) -> Vec<Vec<f32>> {
    let robot = er_physics::Robot { faults, ..khepera(0.6 - RADIUS - 0.01, 0.2, 0.0) };
    let [fast, rigid] =
        both_reading(&[Sensor::Encoder(Side::Left), Sensor::Bumper], &arena(&[]), &robot).map(
            |mut simulation| {
                let read_then_drive = |speed: f32| {
                    let readings = simulation.sense();
                    simulation.step(&[speed, speed, 0.0, 0.0]);
                    readings
                };
                Vec::from([0.625, 0.75, 1.0, 1.0].map(read_then_drive))
            },
        );
    assert_eq!(fast, rigid);
    fast
}

#[test]
fn a_sensor_dies_sticks_or_swaps_after_its_good_steps() {
    let fault = |kind, after: u32| {
        let with = (kind == FaultKind::Swapped).then(|| "bumper".to_owned());
        readings(vec![Fault {
            sensor: "encoder.left".to_owned(),
            kind,
            with,
            after: Some(after.into()),
        }])
    };
    assert_eq!(readings(Vec::new()), [[0.5, 0.0], [0.625, 0.0], [0.75, 0.0], [1.0, 1.0]]);
    assert_eq!(fault(FaultKind::Dead, 2), [[0.5, 0.0], [0.625, 0.0], [0.0, 0.0], [0.0, 1.0]]);
    assert_eq!(fault(FaultKind::Stuck, 2), [[0.5, 0.0], [0.625, 0.0], [0.625, 0.0], [0.625, 1.0]]);
    assert_eq!(fault(FaultKind::Stuck, 0), [[0.5, 0.0], [0.5, 0.0], [0.5, 0.0], [0.5, 1.0]]);
    assert_eq!(fault(FaultKind::Swapped, 2), [[0.5, 0.0], [0.625, 0.0], [0.0, 0.75], [1.0, 1.0]]);
}
