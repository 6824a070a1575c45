//! Bodies that walk. Each is drawn where it is, with the ground passing under it.

mod crawler;
mod foot_path;
mod insect;
mod quadruped;

use er_lanes::Vec2;
use er_lanes::picture::{Figure, Ink, Part, Shape};

pub use self::crawler::Crawler;
pub(crate) use self::crawler::Dragger;
pub use self::foot_path::{FootPath, FootPaths, Locus};
pub(crate) use self::insect::Insect;
pub use self::insect::Leg;
pub use self::quadruped::Quadruped;
pub(crate) use self::quadruped::Trotter;

/// How many marks there are on the ground.
const MARKS: u8 = 8;

/// A strip of ground from `x = -reach` to `reach`, between two values of y.
#[derive(Clone, Copy)]
struct Ground {
    reach: f32,
    sides: [f32; 2],
}

impl Ground {
    fn figure(self, ink: Ink) -> Figure {
        let Self { reach, sides: [low, high] } = self;
        let corners = [[-reach, low], [reach, low], [reach, high], [-reach, high]];
        Figure::new(Shape::Area(vec![corners.map(|[x, y]| Vec2::new(x, y)).to_vec()]), ink)
    }

    /// Lines across it, as seen from a body that has `travelled` this far.
    fn marks(self, travelled: f32, ink: Ink) -> Part {
        let gap = 2.0 * self.reach / f32::from(MARKS);
        let mark = |index| {
            let [from, to] = self.sides.map(|y| Vec2::new(f32::from(index) * gap - self.reach, y));
            Figure { strength: 0.15, ..Figure::new(Shape::Line(from, to), ink) }
        };
        Part::at(Vec2::new((-travelled).rem_euclid(gap), 0.0), (0..MARKS).map(mark).collect())
    }
}

/// The ground and the sky, from the side.
fn side_view(ground: Ground, height: f32) -> Vec<Figure> {
    vec![Ground { sides: [0.0, height], ..ground }.figure(Ink::Floor), ground.figure(Ink::Solid)]
}

/// A body with round ends, as thick as twice its `girth`.
fn trunk([rear, front]: [Vec2; 2], girth: f32) -> Part {
    let (half, along) = ((front - rear).length() / 2.0, front - rear);
    let outline = [[-half, -girth], [half, -girth], [half, girth], [-half, girth]]
        .map(|[x, y]| Vec2::new(x, y));
    let shapes = [-half, half]
        .map(|x| Shape::Disc(Vec2::new(x, 0.0), girth))
        .into_iter()
        .chain([Shape::Area(vec![outline.to_vec()])]);
    Part {
        heading: along * (0.5 / half),
        ..Part::at(
            rear + along * 0.5,
            shapes.map(|shape| Figure::new(shape, Ink::Body(0))).collect(),
        )
    }
}

/// A foot, which is faint while it is up.
fn foot(centre: Vec2, radius: f32, is_down: bool) -> Figure {
    Figure {
        shape: Shape::Disc(centre, radius),
        ink: Ink::Loose,
        strength: if is_down { 1.0 } else { 0.2 },
    }
}

/// `leg.part`, or just `part` on a body with one leg.
fn name(leg: &str, part: &str) -> String {
    if leg.is_empty() { part.to_owned() } else { format!("{leg}.{part}") }
}
