use er_lanes::Vec2;
use er_physics::{Hinge, Linkage, Rod};

use crate::assert_near;

fn rod(ends: [[f32; 2]; 2], mass: f32, hinge: Option<Hinge>) -> Rod {
    Rod { ends: ends.map(|[x, y]| Vec2::new(x, y)), radius: 0.01, mass, friction: 1.0, hinge }
}

#[test]
fn a_rod_falls_freely_until_it_lands() {
    let mut linkage = Linkage::new(&[rod([[0.0, 1.0], [0.2, 1.0]], 1.0, None)]);
    linkage.step(&[], 0.4);
    assert_near(linkage.ends(0)[0].y, 1.0 - 9.81 * 0.08, 2e-3);
    assert!(!linkage.is_grounded(0));
    linkage.step(&[], 1.0);
    assert_near(linkage.ends(0)[0].y, 0.01, 2e-3);
    assert!(linkage.is_grounded(0));
}

#[test]
fn a_servo_turns_at_its_speed_and_lifts_only_what_its_torque_can() {
    // An arm of 100 g and 20 cm needs 0.098 Nm to be lifted from level.
    for (torque, angle) in [(0.11, 0.5), (0.085, 0.0)] {
        let hinge = Some(Hinge { parent: 0, torque, speed: 0.5 });
        let mut linkage = Linkage::new(&[
            rod([[-0.2, 0.01], [0.0, 0.01]], 2.0, None),
            rod([[0.0, 0.01], [0.2, 0.01]], 0.1, hinge),
        ]);
        linkage.step(&[1.5], 1.0);
        let [root, tip] = linkage.ends(1);
        assert_near(libm::atan2f(tip.y - root.y, tip.x - root.x), angle, 0.03);
    }
}
