//! A sensor's reading against distance, as measured on a real robot.

use er_lanes::Real;
use er_lanes::setting::{BadSetting, require};
use serde::{Deserialize, Serialize};

const MOST_POINTS: usize = 1000;

/// Readings at rising distances, joined by straight lines and level beyond both ends.
///
/// A sensor gives the reading for the nearest thing that its rays meet. The distances are
/// stretched so that the last is the sensor's range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Response {
    /// In metres from the rim.
    pub distances: Vec<f32>,
    /// A reading at each distance, for each sensor that was measured. A ring of as many sensors
    /// takes one each, and any other ring takes their mean.
    pub readings: Vec<Vec<f32>>,
}

impl Response {
    /// Refuses a table that is not a curve.
    pub fn check(&self) -> Result<(), BadSetting> {
        let Self { distances, readings } = self;
        let cause = format!("needs from 2 to {MOST_POINTS} distances, not {}", distances.len());
        require((2..=MOST_POINTS).contains(&distances.len()), "", cause)?;
        let rises = distances.is_sorted_by(|near, far| near < far) && distances[0] >= 0.0;
        require(rises && self.range().is_finite(), "", "its distances must rise, from 0 or more")?;
        let is_whole = |curve: &Vec<f32>| {
            curve.len() == distances.len() && curve.iter().all(|reading| reading.is_finite())
        };
        let cause = "needs a reading for each sensor at each distance";
        require(!readings.is_empty() && readings.iter().all(is_whole), "", cause)
    }

    /// Its last distance.
    pub fn range(&self) -> f32 {
        self.distances.last().copied().unwrap_or_default()
    }

    /// The curve for the sensor with this `number` in a ring of `sensors`.
    pub(crate) fn curve(&self, number: usize, sensors: usize) -> Curve {
        let all = &self.readings;
        let own = if all.len() == sensors { &all[number..=number] } else { all };
        let point = |at: usize| {
            let sum: f32 = own.iter().map(|curve| curve[at]).sum();
            (self.distances[at] / self.range(), sum / own.len() as f32)
        };
        let ramp = |at: usize| {
            let ((near, from), (far, to)) = (point(at - 1), point(at));
            Ramp { near, inverse_width: 1.0 / (far - near), rise: to - from }
        };
        Curve { start: point(0).1, ramps: (1..self.distances.len()).map(ramp).collect() }
    }
}

/// One sensor's [`Response`], as a sum of ramps so that lanes need no look-up.
pub(crate) struct Curve {
    start: f32,
    ramps: Vec<Ramp>,
}

struct Ramp {
    near: f32,
    inverse_width: f32,
    rise: f32,
}

impl Curve {
    /// The reading at this `share` of the range.
    #[inline(always)]
    pub fn at<R: Real>(&self, share: R) -> R {
        let mut reading = share.constant(self.start);
        for ramp in &self.ramps {
            let climbed = ((share - ramp.near) * ramp.inverse_width).within(0.0, 1.0);
            reading = reading + climbed * ramp.rise;
        }
        reading
    }
}
