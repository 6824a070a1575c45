//! Eligibility traces, at a cost in proportion to those that are not yet negligible.

use std::collections::HashMap;

const NEGLIGIBLE: f64 = 1e-6;

#[derive(Default)]
pub(crate) struct Traces {
    /// The index of each weight that has one, and its strength.
    pub slopes: Vec<(usize, f64)>,
    /// Where each of those weights is in that list.
    places: HashMap<usize, usize>,
}

impl Traces {
    /// Adds some `slopes`, each times a `factor`, or else lets them take the place of the old.
    pub fn add(&mut self, slopes: &[(usize, f64)], factor: f64, replaces: bool) {
        for &(weight, slope) in slopes {
            let place = *self.places.entry(weight).or_insert(self.slopes.len());
            self.slopes.extend((place == self.slopes.len()).then_some((weight, 0.0)));
            let trace = &mut self.slopes[place].1;
            *trace = factor * slope + if replaces { 0.0 } else { *trace };
        }
    }

    pub fn fade(&mut self, kept: f64) {
        for place in (0..self.slopes.len()).rev() {
            self.slopes[place].1 *= kept;
            if self.slopes[place].1.abs() < NEGLIGIBLE {
                self.places.remove(&self.slopes.swap_remove(place).0);
                self.places.extend(self.slopes.get(place).map(|moved| (moved.0, place)));
            }
        }
    }
}
