//! A robot on a line learns which of its behaviours should overrule which.

#![expect(clippy::print_stdout, reason = "an example")]

use er_rl::{Architect, Behaviour, Knowledge, Seed, Stack, StackSettings, Structure};

const NAMES: [&str; 3] = ["go on", "dance", "stop at the edge"];
const EDGE: i32 = 10;

fn learned_order() -> Result<Vec<&'static str>, er_lanes::setting::BadSetting> {
    let toolbox: [fn(&i32) -> Option<i32>; 3] =
        [|_| Some(1), |place| (place % 4 == 0).then_some(0), |&place| (place == EDGE).then_some(0)];
    let settings = StackSettings { structure: Structure::FirstOrder, ..StackSettings::default() };
    let mut architect = Architect::new(
        vec![Behaviour::WRITTEN; 3],
        Stack::written(3, 2),
        Knowledge::default(),
        settings,
    )?;
    let mut stream = Seed(1).stream();
    for _ in 0..200 {
        let (mut outing, mut place) = (architect.begin(1, &mut stream), 0);
        for _ in 0..30 {
            place += outing.act(0, &toolbox, &place).unwrap_or(0);
            outing.reward(0, -f64::from((place - EDGE).signum().abs()) + 0.5);
        }
        architect.learn(&outing, &mut stream);
    }
    Ok(architect.stack().order.iter().map(|&behaviour| NAMES[behaviour]).collect())
}

fn main() -> Result<(), er_lanes::setting::BadSetting> {
    println!("From the top: {:?}", learned_order()?);
    Ok(())
}

#[test]
fn the_useless_behaviour_is_left_out() {
    assert_eq!(learned_order().unwrap(), ["stop at the edge", "go on"]);
}
