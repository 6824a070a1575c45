//! Kimura and Kobayashi's crawler, on rapier: an arm of two links, whose tip grips while the body slides.
//!
//! Each output moves its joint's target by up to a `stride`, and each sensor says where that target is.

use er_lanes::picture::{Figure, GaugeKind, Ink, Part, Shape};
use er_lanes::setting::BadSetting;
use er_lanes::{LANES, LaneSet, Lanes, Real, Seed, Stream, Vec2};
use er_physics::amount::{Angle, Length, Mass, Ratio};
use er_physics::{Channel, Evolvable, Hinge, Linkage, Rod, Variants, Visitor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Ground, foot, side_view, trunk};
use crate::rig::{Plant, Ports};

/// Each joint's name, and its least, first and greatest angles in degrees.
const JOINTS: [(&str, [f32; 3]); 2] =
    [("shoulder", [-4.0, 20.0, 35.0]), ("elbow", [-120.0, -30.0, 10.0])];
/// The body is twice this high, with the shoulder on top at the front.
const GIRTH: f32 = 0.09;
const LENGTH: f32 = 0.3;
const TIP: f32 = 0.005;
/// Where the signals are.
const X: usize = 0;
const VELOCITY: usize = 1;
const DOWN: usize = 2;
const ANGLES: usize = 3;

/// The arm's lengths and moves are the paper's, as we recall them. The rest is our own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Crawler {
    /// From its shoulder to its elbow.
    pub upper_arm: Length,
    /// From its elbow to its tip.
    pub forearm: Length,
    /// How far a full output moves a joint, drawn anew for each move.
    pub stride: Angle,
    /// That of its body. Each link has a tenth as much.
    pub mass: Mass,
    /// The body's coefficient of friction.
    pub friction: Ratio,
    /// That of the arm.
    pub grip: Ratio,
}

impl Default for Crawler {
    fn default() -> Self {
        Self {
            upper_arm: 0.34.into(),
            forearm: 0.2.into(),
            stride: Angle::between(8_f32.to_radians(), 16_f32.to_radians()),
            mass: 1.0.into(),
            friction: 0.3.into(),
            grip: 2.0.into(),
        }
    }
}

impl Evolvable for Crawler {
    fn visit(&mut self, visitor: &mut Visitor) {
        visitor.see("crawler.upper_arm", &mut self.upper_arm);
        visitor.see("crawler.forearm", &mut self.forearm);
        visitor.see("crawler.stride", &mut self.stride);
        visitor.see("crawler.mass", &mut self.mass);
        visitor.see("crawler.friction", &mut self.friction);
        visitor.see("crawler.grip", &mut self.grip);
    }
}

/// A [`Crawler`] in every lane.
pub(crate) struct Dragger {
    ground: Ground,
    variants: Variants<Crawler>,
    step: f32,
    /// The rods are the body, the upper arm and the forearm.
    trials: [Option<(Box<Linkage>, Stream)>; LANES],
}

impl Dragger {
    pub fn new(crawler: &Crawler, genes: &[String], step: f32) -> Result<Self, BadSetting> {
        crawler.upper_arm.check("crawler.upper_arm", 0.05..=1.0)?;
        crawler.forearm.check("crawler.forearm", 0.05..=1.0)?;
        crawler.stride.check("crawler.stride", 0.0..=1.6)?;
        crawler.mass.check("crawler.mass", 0.01..=1000.0)?;
        crawler.friction.check("crawler.friction", 0.0..=10.0)?;
        crawler.grip.check("crawler.grip", 0.0..=10.0)?;
        let ground = Ground {
            reach: LENGTH + crawler.upper_arm.high + crawler.forearm.high,
            sides: [-0.05, 0.0],
        };
        Ok(Self {
            ground,
            variants: Variants::new(crawler, genes)?,
            step,
            trials: Default::default(),
        })
    }
}

impl Plant for Dragger {
    fn ports(&self) -> Ports {
        let states =
            [("x", GaugeKind::State), ("velocity", GaugeKind::State), ("down", GaugeKind::Foot)];
        Ports {
            states: states.map(|(name, kind)| (name.to_owned(), kind)).to_vec(),
            sensors: JOINTS
                .map(|(name, [low, _, high])| {
                    Channel::new(format!("{name}.angle"), "degrees", [low, high])
                })
                .to_vec(),
            usual: vec![0, 1],
            is_discrete: false,
            motors: JOINTS.map(|(name, _)| Channel::new(name, "strides", [-1.0, 1.0])).to_vec(),
            genes: self.variants.genes().to_vec(),
        }
    }

    fn embody(&mut self, lane: usize, mut genes: &[f32]) {
        self.variants.embody(lane, &mut genes);
    }

    fn reset(&mut self, lane: usize, seed: Seed, signals: &mut [Lanes]) {
        let (like, mut stream) = (self.variants.of(lane), seed.stream());
        let (mass, grip) = (like.mass.draw(&mut stream), like.grip.draw(&mut stream));
        let ends = [-0.5, 0.5].map(|along| Vec2::new(along * LENGTH, GIRTH));
        let mut rods = vec![Rod {
            ends,
            radius: GIRTH,
            mass,
            friction: like.friction.draw(&mut stream),
            hinge: None,
        }];
        let (mut root, mut angle) = (Vec2::new(LENGTH / 2.0, 2.0 * GIRTH), 0.0);
        for (parent, (length, (_, [low, first, high]))) in
            [like.upper_arm, like.forearm].into_iter().zip(JOINTS).enumerate()
        {
            angle += first.to_radians();
            let end =
                root + Vec2::new(libm::cosf(angle), libm::sinf(angle)) * length.draw(&mut stream);
            let hinge = Some(Hinge { parent, torque: 5.0 * mass, speed: 3.0 });
            rods.push(Rod {
                ends: [root, end],
                radius: TIP,
                mass: mass / 10.0,
                friction: grip,
                hinge,
            });
            (root, signals[ANGLES + parent][lane]) = (end, (first - low) / (high - low));
        }
        self.trials[lane] = Some((Box::new(Linkage::new(&rods)), stream));
    }

    fn step(&mut self, live: LaneSet, motors: &[Lanes], signals: &mut [Lanes]) {
        for lane in live {
            let Some((linkage, stream)) = &mut self.trials[lane] else { continue };
            let targets = [0, 1].map(|joint| {
                let ([low, first, high], share) =
                    (JOINTS[joint].1.map(f32::to_radians), &mut signals[ANGLES + joint][lane]);
                let stride = (2.0 * motors[joint][lane].within(0.0, 1.0) - 1.0)
                    * self.variants.of(lane).stride.draw(stream);
                *share = (*share + stride / (high - low)).within(0.0, 1.0);
                low + *share * (high - low) - first
            });
            linkage.step(&targets, self.step);
            let [rear, front] = linkage.ends(0);
            let x = f32::midpoint(rear.x, front.x);
            signals[VELOCITY][lane] = (x - signals[X][lane]) / self.step;
            (signals[X][lane], signals[DOWN][lane]) = (x, linkage.is_grounded(2).into());
        }
    }

    fn scenery(&self) -> Vec<Figure> {
        side_view(self.ground, 0.6 * self.ground.reach)
    }

    fn draw(&self, lane: usize, signals: &[Lanes]) -> Vec<Part> {
        let Some((linkage, _)) = &self.trials[lane] else { return Vec::new() };
        let [body, upper, fore] = [0, 1, 2]
            .map(|rod| linkage.ends(rod).map(|end| end - Vec2::new(signals[X][lane], 0.0)));
        let mut arm =
            [upper, fore].map(|[from, to]| Figure::new(Shape::Line(from, to), Ink::Limb)).to_vec();
        arm.push(foot(fore[1], 3.0 * TIP, signals[DOWN][lane] > 0.0));
        vec![
            self.ground.marks(signals[X][lane], Ink::Wall),
            trunk(body, GIRTH),
            Part::at(Vec2::default(), arm),
        ]
    }
}
