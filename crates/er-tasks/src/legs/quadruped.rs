//! A quadruped on rapier, seen from the side: a trunk, and four legs of a thigh and a shin.
//!
//! Its motors say where each foot should be, from its hip and in the trunk's frame. Its own firmware
//! finds the angles for that, with the knees towards the middle, and its servos seek those.

use er_lanes::picture::{Figure, GaugeKind, Ink, Part, Shape};
use er_lanes::setting::BadSetting;
use er_lanes::{LANES, LaneSet, Lanes, Real, Seed, Vec2};
use er_physics::amount::{Length, Mass, Ratio, Spin, Torque};
use er_physics::{Channel, Evolvable, Hinge, Linkage, Rod, Variants, Visitor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Ground, foot, name, side_view, trunk};
use crate::rig::{Plant, Ports};

pub(super) const LEGS: [&str; 4] = ["front.left", "front.right", "rear.left", "rear.right"];
/// The share of its mass that is in each thigh and each shin.
const LIMB_SHARE: f32 = 0.05;
/// Half the thickness of the trunk and of a limb, and the height of its hips at the start, as shares of
/// the length of a leg.
const GIRTH: f32 = 0.2;
const LIMB_GIRTH: f32 = 0.06;
const STANCE: f32 = 0.8;
/// Where the signals are: these three, each leg's `down`, each leg's `touch`, and `pitch`.
const X: usize = 0;
const VELOCITY: usize = 1;
const FALLEN: usize = 2;
const DOWN: usize = 3;
const TOUCH: usize = DOWN + 4;
const PITCH: usize = TOUCH + 4;

/// A robot of about an Aibo's size. The figures are our own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Quadruped {
    /// From its front hips to its rear ones.
    pub trunk: Length,
    /// From a hip to its knee.
    pub thigh: Length,
    /// From a knee to its foot.
    pub shin: Length,
    /// That of all of it. Each leg has a tenth.
    pub mass: Mass,
    /// The most that a joint's motor gives, drawn for each joint.
    pub torque: Torque,
    /// The fastest that it turns, drawn for each joint.
    pub top_spin: Spin,
    /// Its coefficient of friction on the ground.
    pub friction: Ratio,
}

impl Default for Quadruped {
    fn default() -> Self {
        Self {
            trunk: 0.16.into(),
            thigh: 0.065.into(),
            shin: 0.065.into(),
            mass: 1.5.into(),
            torque: 0.6.into(),
            top_spin: 5.0.into(),
            friction: 0.8.into(),
        }
    }
}

impl Quadruped {
    fn check(&self) -> Result<(), BadSetting> {
        self.trunk.check("trunk", 0.01..=5.0)?;
        self.thigh.check("thigh", 0.01..=2.0)?;
        self.shin.check("shin", 0.01..=2.0)?;
        self.mass.check("mass", 0.01..=1000.0)?;
        self.torque.check("torque", 0.0..=10_000.0)?;
        self.top_spin.check("top_spin", 0.0..=100.0)?;
        self.friction.check("friction", 0.0..=10.0)
    }

    /// The farthest that a foot can be from its hip.
    fn reach(&self) -> f32 {
        self.thigh.high + self.shin.high
    }
}

impl Evolvable for Quadruped {
    fn visit(&mut self, visitor: &mut Visitor) {
        visitor.see("quadruped.trunk", &mut self.trunk);
        visitor.see("quadruped.thigh", &mut self.thigh);
        visitor.see("quadruped.shin", &mut self.shin);
        visitor.see("quadruped.mass", &mut self.mass);
        visitor.see("quadruped.torque", &mut self.torque);
        visitor.see("quadruped.top_spin", &mut self.top_spin);
        visitor.see("quadruped.friction", &mut self.friction);
    }
}

/// A [`Quadruped`] in every lane.
pub(crate) struct Trotter {
    written: Quadruped,
    variants: Variants<Quadruped>,
    step: f32,
    animals: [Option<Box<Animal>>; LANES],
}

/// One trial's robot. Its rods are the trunk, and then each leg's thigh and shin.
struct Animal {
    linkage: Linkage,
    bones: Bones,
    /// The angles that each leg started with.
    starts: [[f32; 2]; 4],
}

#[derive(Clone, Copy)]
struct Bones {
    thigh: f32,
    shin: f32,
}

impl Bones {
    fn length(self) -> f32 {
        self.thigh + self.shin
    }

    /// The angles of a `leg`'s thigh from straight down, and of its shin from that thigh, which bring its
    /// foot nearest to a point this far `ahead` of the hip and `below` it.
    fn angles(self, leg: usize, ahead: f32, below: f32) -> [f32; 2] {
        let Self { thigh, shin } = self;
        let cosine =
            (ahead * ahead + below * below - thigh * thigh - shin * shin) / (2.0 * thigh * shin);
        let knee = libm::acosf(cosine.within(-0.95, 1.0)) * if leg < 2 { 1.0 } else { -1.0 };
        let (sine, cosine) = libm::sincosf(knee);
        [libm::atan2f(ahead, below) - libm::atan2f(shin * sine, thigh + shin * cosine), knee]
    }
}

/// The unit vector at this `angle` anticlockwise from straight down.
fn hanging(angle: f32) -> Vec2 {
    let (sine, cosine) = libm::sincosf(angle);
    Vec2::new(sine, -cosine)
}

impl Animal {
    /// It stands with its feet under its hips.
    fn new(like: &Quadruped, seed: Seed) -> Self {
        let stream = &mut seed.stream();
        let [trunk, thigh, shin] = [like.trunk, like.thigh, like.shin].map(|it| it.draw(stream));
        let (bones, mass, friction) =
            (Bones { thigh, shin }, like.mass.draw(stream), like.friction.draw(stream));
        let (height, radius) =
            ((STANCE * bones.length()).max((thigh - shin).abs()), LIMB_GIRTH * bones.length());
        let hips = [-0.5, 0.5].map(|along| Vec2::new(along * trunk, height + radius));
        let starts = [0, 1, 2, 3].map(|leg| bones.angles(leg, 0.0, height));

        let body = mass * (1.0 - 8.0 * LIMB_SHARE);
        let mut rods = vec![Rod {
            ends: hips,
            radius: GIRTH * bones.length(),
            mass: body,
            friction,
            hinge: None,
        }];
        for (leg, [upper, lower]) in starts.into_iter().enumerate() {
            let hip = hips[usize::from(leg < 2)];
            let knee = hip + hanging(upper) * thigh;
            for (parent, ends) in
                [(0, [hip, knee]), (rods.len(), [knee, knee + hanging(upper + lower) * shin])]
            {
                let hinge = Hinge {
                    parent,
                    torque: like.torque.draw(stream),
                    speed: like.top_spin.draw(stream),
                };
                rods.push(Rod {
                    ends,
                    radius,
                    mass: mass * LIMB_SHARE,
                    friction,
                    hinge: Some(hinge),
                });
            }
        }
        Self { linkage: Linkage::new(&rods), bones, starts }
    }
}

impl Trotter {
    pub fn new(quadruped: &Quadruped, genes: &[String], step: f32) -> Result<Self, BadSetting> {
        quadruped.check().map_err(|bad| bad.under("quadruped"))?;
        let variants = Variants::new(quadruped, genes)?;
        Ok(Self { written: *quadruped, variants, step, animals: Default::default() })
    }

    fn ground(&self) -> Ground {
        let reach = self.written.reach();
        Ground { reach: self.written.trunk.high + 1.5 * reach, sides: [-0.2 * reach, 0.0] }
    }
}

impl Plant for Trotter {
    fn ports(&self) -> Ports {
        let reach = self.written.reach();
        let states =
            [("x", GaugeKind::State), ("velocity", GaugeKind::State), ("fallen", GaugeKind::Event)];
        let states = states.map(|(name, kind)| (name.to_owned(), kind)).into_iter();
        let touches = LEGS.map(|leg| Channel::new(name(leg, "touch"), "touching", [0.0, 1.0]));
        let motors = [("ahead", [-reach, reach]), ("below", [0.0, reach])];
        Ports {
            states: states.chain(LEGS.map(|leg| (name(leg, "down"), GaugeKind::Foot))).collect(),
            sensors: touches
                .into_iter()
                .chain([Channel::new("pitch", "sine", [-1.0, 1.0])])
                .collect(),
            motors: LEGS
                .iter()
                .flat_map(|leg| {
                    motors.map(|(part, scale)| Channel::new(name(leg, part), "m", scale))
                })
                .collect(),
            genes: self.variants.genes().to_vec(),
            ..Ports::default()
        }
    }

    fn embody(&mut self, lane: usize, mut genes: &[f32]) {
        self.variants.embody(lane, &mut genes);
    }

    fn reset(&mut self, lane: usize, seed: Seed, signals: &mut [Lanes]) {
        self.animals[lane] = Some(Box::new(Animal::new(self.variants.of(lane), seed)));
        signals[PITCH][lane] = 0.5;
    }

    fn step(&mut self, live: LaneSet, motors: &[Lanes], signals: &mut [Lanes]) {
        let reach = self.written.reach();
        for lane in live {
            let Some(Animal { linkage, bones, starts }) = self.animals[lane].as_deref_mut() else {
                continue;
            };
            let targets = [0, 1, 2, 3].map(|leg| {
                let [ahead, below] = [0, 1].map(|at| motors[2 * leg + at][lane].within(0.0, 1.0));
                let angles = bones.angles(leg, (2.0 * ahead - 1.0) * reach, below * reach);
                [0, 1].map(|joint| angles[joint] - starts[leg][joint])
            });
            linkage.step(targets.as_flattened(), self.step);

            let [rear, front] = linkage.ends(0);
            let (x, along) = (f32::midpoint(rear.x, front.x), front - rear);
            signals[VELOCITY][lane] = (x - signals[X][lane]) / self.step;
            signals[X][lane] = x;
            signals[FALLEN][lane] = f32::from(linkage.is_grounded(0) || along.x <= 0.0);
            signals[PITCH][lane] = 0.5 + 0.5 * along.y / along.length();
            for leg in 0..LEGS.len() {
                let is_down = f32::from(linkage.is_grounded(2 + 2 * leg));
                (signals[DOWN + leg][lane], signals[TOUCH + leg][lane]) = (is_down, is_down);
            }
        }
    }

    fn mishap(&self, lane: usize, signals: &[Lanes]) -> Option<&'static str> {
        (signals[FALLEN][lane] > 0.0).then_some("fell")
    }

    fn scenery(&self) -> Vec<Figure> {
        side_view(self.ground(), 1.6 * self.written.reach())
    }

    fn draw(&self, lane: usize, signals: &[Lanes]) -> Vec<Part> {
        let Some(Animal { linkage, bones, .. }) = self.animals[lane].as_deref() else {
            return Vec::new();
        };
        let ends = |rod| linkage.ends(rod).map(|end| end - Vec2::new(signals[X][lane], 0.0));
        let legs = |side: usize, strength| {
            let of_leg = |leg: usize| {
                let ([hip, knee], [_, end]) = (ends(1 + 2 * leg), ends(2 + 2 * leg));
                let [thigh, shin] = [(hip, knee), (knee, end)].map(|(from, to)| Figure {
                    shape: Shape::Line(from, to),
                    ink: Ink::Limb,
                    strength,
                });
                [
                    thigh,
                    shin,
                    foot(end, LIMB_GIRTH * bones.length(), signals[DOWN + leg][lane] > 0.0),
                ]
            };
            Part::at(Vec2::default(), [side, side + 2].into_iter().flat_map(of_leg).collect())
        };
        let trunk = trunk(ends(0), GIRTH * bones.length());
        vec![self.ground().marks(signals[X][lane], Ink::Wall), legs(0, 0.35), trunk, legs(1, 1.0)]
    }
}
