//! The description of a ring of like sensors, which sit on a robot's rim and look outwards.

use std::f32::consts::TAU;

use er_lanes::setting::{BadSetting, require, require_within};
use er_lanes::{Seed, Vec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Response;
use crate::amount::{Angle, Length, Ratio};
use crate::fans::RAYS;
use crate::geometry::direction;
use crate::limits::SIZES;

pub(crate) const MOST_SENSORS: usize = 2048;
const MOST_RAYS: usize = 64;

/// What the sensors of a ring measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RingKind {
    /// The echo of infrared light: 0 is nothing near, and 1 is touching.
    Infrared,
    /// The distance to the nearest thing in a cone, as a share of the range.
    Sonar,
    /// The same, along one ray.
    RangeFinder,
    /// 1 if anything is within range.
    Whisker,
    /// The light of the lamps that are in sight, up to 1.
    Light,
    /// The mean shade of what is in a cone. Where there is nothing, the shade is 0.
    Photoreceptor,
    /// The same, for each of a row of pixels.
    Camera,
}

/// A ring of like sensors. A range of values is drawn for each sensor separately.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("required" = []))]
pub struct Ring {
    /// Where each sensor sits and points, anticlockwise from ahead.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bearings: Vec<Angle>,
    /// Gives each of the `bearings` a pair of sensors: one there, and then its mirror image. Twins are
    /// alike in every range.
    #[serde(default)]
    pub mirrored: bool,
    /// In place of `bearings`: this many sensors, evenly spaced and numbered clockwise. Without an
    /// `arc` they go all round, and the first points ahead.
    pub count: Option<usize>,
    /// The field that those `count` sensors share, with its middle ahead. Each points along the
    /// middle of its share.
    pub arc: Option<Angle>,
    /// The width of one sensor's cone: its acceptance angle.
    pub spread: Angle,
    /// How many rays sample that cone, each along the middle of its share. Infrared always has
    /// three, and a light sensor needs none.
    pub rays: usize,
    /// How far a sensor reaches from the rim.
    pub range: Length,
    /// The standard deviation of the noise that is added to a reading.
    pub noise: Ratio,
    /// Takes the place of the built-in response of a sensor that measures distance.
    #[serde(skip)]
    pub response: Option<Response>,
}

/// One sensor of a [`Ring`], as drawn for one trial.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mount {
    /// In degrees.
    pub bearing: f32,
    /// In degrees.
    pub spread: f32,
    pub range: f32,
    pub noise: f32,
}

impl RingKind {
    /// Whether the engine casts such a `ring`'s rays as fans, sixteen robots at a time, on a robot of this `radius`. That
    /// is quicker for a few short rays. Many or long ones are cast one robot at a time.
    pub(crate) fn is_fanned(self, ring: &Ring, radius: f32) -> bool {
        let is_slight = ring.sensors() * ring.rays <= 12 && ring.range.high <= 16.0 * radius;
        self == Self::Infrared
            || is_slight && matches!(self, Self::Sonar | Self::RangeFinder | Self::Whisker)
    }

    /// Every kind.
    pub const ALL: [Self; 7] = [
        Self::Infrared,
        Self::Sonar,
        Self::RangeFinder,
        Self::Whisker,
        Self::Light,
        Self::Photoreceptor,
        Self::Camera,
    ];

    /// What scenarios call it.
    pub fn name(self) -> &'static str {
        ["ir", "sonar", "range_finder", "whisker", "light", "photoreceptor", "camera"]
            [self as usize]
    }

    /// Whether its reading depends on distance alone, so that it can have a [`Response`].
    pub(crate) fn measures_distance(self) -> bool {
        matches!(self, Self::Infrared | Self::Sonar | Self::RangeFinder)
    }

    /// A ring of this kind, for a robot that does not come with one.
    pub fn ring(self) -> Ring {
        let unlimited = *SIZES.end();
        match self {
            Self::Infrared => Ring::all_round(8, Ring::cone(92.25, RAYS, 0.0427, 0.03)),
            Self::Sonar => Ring::all_round(16, Ring::cone(22.5, 3, 2.0, 0.01)),
            Self::RangeFinder => Ring::all_round(8, Ring::cone(0.0, 1, 1.0, 0.01)),
            Self::Whisker => Ring::at(&[30.0, -30.0], Ring::cone(0.0, 1, 0.03, 0.0)),
            Self::Light => Ring::all_round(8, Ring::cone(180.0, 1, unlimited, 0.03)),
            Self::Photoreceptor => Ring::at(&[30.0, -30.0], Ring::cone(45.0, 8, unlimited, 0.01)),
            Self::Camera => Ring {
                count: Some(16),
                arc: Some(48_f32.to_radians().into()),
                ..Ring::cone(0.0, 1, unlimited, 0.01)
            },
        }
    }
}

impl Ring {
    fn cone(degrees: f32, rays: usize, range: f32, noise: f32) -> Self {
        let [spread, range, noise] = [degrees.to_radians(), range, noise];
        Self {
            bearings: Vec::new(),
            mirrored: false,
            count: None,
            arc: None,
            spread: spread.into(),
            rays,
            range: range.into(),
            noise: noise.into(),
            response: None,
        }
    }

    pub(crate) fn all_round(count: usize, like: Self) -> Self {
        Self { bearings: Vec::new(), count: Some(count), arc: None, ..like }
    }

    /// Sensors `like` those of another ring, at these bearings in degrees.
    pub fn at(degrees: &[f32], like: Self) -> Self {
        let bearings = degrees.iter().map(|bearing| bearing.to_radians().into()).collect();
        Self { bearings, count: None, arc: None, ..like }
    }

    /// How many sensors it has.
    pub fn sensors(&self) -> usize {
        self.count.unwrap_or(self.bearings.len() * (1 + usize::from(self.mirrored)))
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.bearings.iter().chain(&self.arc).all(|angle| angle.is_exact())
            && self.spread.is_exact()
            && self.range.is_exact()
            && self.noise.is_exact()
    }

    /// In degrees, for a ring that shares out this `arc`.
    fn bearing(&self, number: usize, arc: Option<f32>, listed: impl FnOnce(Angle) -> f32) -> f32 {
        let share = number as f32 / self.sensors() as f32;
        degrees(match (self.count, arc) {
            (None, _) if self.mirrored => {
                [1.0, -1.0][number % 2] * listed(self.bearings[number / 2])
            }
            (None, _) => listed(self.bearings[number]),
            (Some(count), Some(arc)) => arc * (0.5 - share - 0.5 / count as f32),
            (Some(_), None) => TAU * -share,
        })
    }

    /// Where a sensor points on average, from -180 to 180 degrees.
    pub(crate) fn usual_bearing(&self, number: usize) -> f32 {
        let middle = |angle: Angle| (angle.low + angle.high) / 2.0;
        libm::remainderf(self.bearing(number, self.arc.map(middle), middle), 360.0)
    }

    /// All its sensors, so that one's values do not depend on which others are read.
    pub(crate) fn draw(&self, seed: Seed, mounts: &mut Vec<Mount>) {
        let stream = &mut seed.stream();
        let arc = self.arc.map(|arc| arc.draw(stream));
        mounts.clear();
        for number in (0..self.sensors()).step_by(1 + usize::from(self.mirrored)) {
            let mount = Mount {
                range: self.range.draw(stream),
                noise: self.noise.draw(stream),
                bearing: self.bearing(number, arc, |bearing| bearing.draw(stream)),
                spread: degrees(self.spread.draw(stream)),
            };
            mounts.push(mount);
            mounts.extend(self.mirrored.then_some(Mount { bearing: -mount.bearing, ..mount }));
        }
    }

    pub(crate) fn check(&self, kind: RingKind) -> Result<(), BadSetting> {
        let is_counted = self.count.is_some();
        require(!is_counted || self.bearings.is_empty(), "count", "give this or `bearings`")?;
        require(is_counted || self.arc.is_none(), "arc", "needs a `count`, and no `bearings`")?;
        require(!is_counted || !self.mirrored, "mirrored", "needs `bearings`, and no `count`")?;
        let cause = format!("a ring has from 1 to {MOST_SENSORS} sensors");
        let key = if is_counted { "count" } else { "bearings" };
        require((1..=MOST_SENSORS).contains(&self.sensors()), key, cause)?;
        for (index, bearing) in self.bearings.iter().enumerate() {
            bearing.check(&format!("bearings.{index}"), -TAU..=TAU)?;
        }
        self.arc.unwrap_or_default().check("arc", 0.0..=TAU)?;
        let narrowest = if kind == RingKind::Light { 0.01 } else { 0.0 };
        self.spread.check("spread", narrowest..=TAU)?;
        require_within("rays", self.rays, 1..=MOST_RAYS)?;
        let has_its_rays = kind != RingKind::Infrared || self.rays == RAYS;
        require(has_its_rays, "rays", "an infrared sensor always has three")?;
        self.range.check("range", SIZES)?;
        let cause = "only a sensor that measures distance can have a response";
        require(self.response.is_none() || kind.measures_distance(), "", cause)?;
        self.noise.check("noise", 0.0..=10.0)
    }
}

/// To a thousandth of a degree, so that 90° is exactly that and mirrored sensors are exactly so.
fn degrees(radians: f32) -> f32 {
    (radians.to_degrees() * 1000.0).round() / 1000.0
}

impl Mount {
    /// The way that it points, in the robot's frame.
    pub fn axis(self) -> Vec2 {
        direction(self.bearing.to_radians())
    }

    /// The direction of one of its `rays`, which are numbered anticlockwise.
    pub fn ray(self, number: usize, rays: usize) -> Vec2 {
        let from_middle = number as f32 - (rays - 1) as f32 / 2.0;
        direction((self.bearing + from_middle * (self.spread / rays as f32)).to_radians())
    }
}
