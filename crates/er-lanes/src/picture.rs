//! How a task shows itself in a replay: a few shapes, and some named numbers.

use crate::Vec2;

/// A shape, in the task's own units, with y upwards.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A filled circle, by its centre and radius.
    Disc(Vec2, f32),
    /// A straight line.
    Line(Vec2, Vec2),
    /// Many straight lines. They cannot change during a trial.
    Lines(Vec<[Vec2; 2]>),
    /// What lies inside more anticlockwise outlines than clockwise ones. It cannot change either.
    Area(Vec<Vec<Vec2>>),
}

/// What a shape is. A report chooses the colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// Where things happen.
    Floor,
    /// Something that never moves.
    Solid,
    /// A wall.
    Wall,
    /// A marked area.
    Zone,
    /// A source of light.
    Lamp,
    /// Something that can be moved.
    Loose,
    /// The body of an agent of this team.
    Body(usize),
    /// A limb, a finger or a mark on a body.
    Limb,
    /// A sensor's line of sight.
    Ray,
}

/// A shape as it is drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// Its geometry.
    pub shape: Shape,
    /// What it is.
    pub ink: Ink,
    /// From 0, which hides it, to 1.
    pub strength: f32,
}

/// Figures that move as one. Every moment of a trial has the same parts and figures, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Where the origin of its figures is.
    pub position: Vec2,
    /// The unit vector along their x axis.
    pub heading: Vec2,
    /// Its figures, from the bottom up. A part with a [`Ink::Body`] leaves a trail.
    pub figures: Vec<Figure>,
    /// A word to write on it, or nothing.
    pub label: String,
}

impl Figure {
    /// A figure at full strength.
    pub fn new(shape: Shape, ink: Ink) -> Self {
        Self { shape, ink, strength: 1.0 }
    }
}

impl Part {
    /// An unlabelled part that is not turned.
    pub fn at(position: Vec2, figures: Vec<Figure>) -> Self {
        Self { position, heading: Vec2::new(1.0, 0.0), figures, label: String::new() }
    }
}

/// A number that is followed through a trial.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gauge {
    /// What sort of number it is.
    pub kind: GaugeKind,
    /// What it is called.
    pub name: String,
    /// For a rule or a choice, what each value from 0 stands for, if that is known.
    pub labels: Vec<String>,
}

/// The sorts of [`Gauge`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GaugeKind {
    /// 1 just after something happens, and otherwise 0.
    Event,
    /// 1 while a foot is on the ground, and otherwise 0.
    Foot,
    /// An input, from about 0 to 1.
    Sensor,
    /// A unit's activity, from 0 to 1.
    Neuron,
    /// The number, from 0, of the module, move, option or layer that is in control.
    Choice,
    /// The number, from 0, of the rule that fires.
    Rule,
    /// An output, from 0 to 1.
    Motor,
    /// The fitness, if the trial ended now.
    Fitness,
    /// The same for one of its terms.
    Term,
    /// Something that is drawn against time. Those whose names differ only in a last number share a chart.
    Curve,
    /// Anything else, such as a position.
    State,
}

impl Gauge {
    /// The gauge of this `kind` and `name`.
    pub fn new(kind: GaugeKind, name: impl Into<String>) -> Self {
        Self { kind, name: name.into(), labels: Vec::new() }
    }
}
