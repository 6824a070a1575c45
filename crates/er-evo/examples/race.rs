//! Five evolution strategies race over a landscape with many peaks. The highest is 0, at the origin.

#![expect(clippy::print_stdout, reason = "an example")]

use std::error::Error;

use er_evo::{Es, EsSettings, Optimiser, Race};

fn heights(points: &[Vec<f32>]) -> Vec<f64> {
    let ridges = |x: &f32| f64::from(x * x / 20.0 + (x - x.round()).abs());
    points.iter().map(|point| -point.iter().map(ridges).sum::<f64>()).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let settings = EsSettings { sigma: 0.1, learning_rate: 0.02, decay: 0.0 };
    let start = |seed: u8| Es::new(vec![3.3 - f32::from(seed); 4], settings, 20, seed.into());
    let mut race = Race::new((0..5).map(start).collect::<Result<Vec<_>, _>>()?, 1);
    for generation in 1..=60 {
        let batch = race.ask();
        let scores = heights(&batch);
        race.tell(batch, &scores)?;
        if generation % 20 == 0 {
            let scores =
                race.validate(generation, |leaders| Ok::<_, Box<dyn Error>>(heights(leaders)))?;
            println!("generation {generation}: {scores:.2?}");
        }
    }
    println!("the winner is at {:.2?}", race.finalists()[0].genome);
    Ok(())
}
