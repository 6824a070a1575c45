//! Pictures. Each SVG carries its own colours, so that it stands alone; a page's style sheet then
//! changes the neutral ones, by class, for a dark screen.

pub(crate) mod animation;
pub(crate) mod chart;
pub(crate) mod ciao;
pub(crate) mod circuit;
mod film;
pub(crate) mod footfall;
pub(crate) mod hierarchy;
pub(crate) mod network;
pub(crate) mod stage;
pub(crate) mod value_map;

use er_lanes::picture::Ink;
use maud::{Html, html};

pub(crate) use self::film::{Film, Frame};

/// The palette of Okabe and Ito, which people with any common colour blindness can tell apart. Grey
/// stands in for their black, which would vanish on a dark screen.
pub(crate) const SERIES: [Colour; 8] = [
    Colour(0x0072b2),
    Colour(0xe69f00),
    Colour(0x009e73),
    Colour(0xcc79a7),
    Colour(0x56b4e9),
    Colour(0xd55e00),
    Colour(0x808080),
    Colour(0xc9bb1e),
];
const TEXT: Colour = Colour(0x22272e);
const FAINT: Colour = Colour(0xdde1e6);
const PAPER: Colour = Colour(0xffffff);

/// Red, green and blue.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Colour(u32);

impl maud::ToHtml for Colour {
    fn append_html_to(&self, output: &mut maud::Output) {
        output.push(format_args!("#{:06x}", self.0));
    }
}

/// How an [`Ink`] is drawn.
struct Pen {
    class: &'static str,
    colour: Colour,
    /// Of a line, in thousandths of the scenery's longer side.
    width: f32,
}

impl Pen {
    fn of(ink: Ink) -> Self {
        let (class, colour, width) = match ink {
            Ink::Floor => ("floor", Colour(0xf3f1ec), 0.0),
            Ink::Solid => ("solid", Colour(0xaab1ba), 0.0),
            Ink::Wall => ("wall", TEXT, 4.0),
            Ink::Zone => ("zone", SERIES[2], 0.0),
            Ink::Lamp => ("lamp", Colour(0xf0c419), 0.0),
            Ink::Loose => ("loose", SERIES[1], 0.0),
            Ink::Body(team) => {
                ("body", [SERIES[0], SERIES[3], SERIES[2], SERIES[4]][team % 4], 2.0)
            }
            Ink::Limb => ("limb", TEXT, 4.5),
            Ink::Ray => ("ray", SERIES[5], 2.0),
        };
        Self { class, colour, width }
    }
}

/// To a tenth, which is all that a picture needs.
fn tenths(number: impl Into<f64>) -> f64 {
    (number.into() * 10.0).round() / 10.0 + 0.0
}

/// `text` with no more than `most` characters, and none that XML forbids.
fn clipped(text: &str, most: usize) -> String {
    let fits = text.chars().count() <= most;
    let kept = text.chars().take(if fits { most } else { most - 1 });
    kept.map(|c| if c.is_control() || c == '\u{fffe}' || c == '\u{ffff}' { ' ' } else { c })
        .chain((!fits).then_some('…'))
        .collect()
}

/// A whole picture of this `view`: left, top, width and height.
fn svg(title: &str, view: [f64; 4], content: Html) -> Html {
    let [x, y, width, height] = view.map(tenths);
    html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox=(format!("{x} {y} {width} {height}")) role="img"
            aria-label=(clipped(title, 200)) font-family="system-ui, Helvetica, Arial, sans-serif" font-size="13" fill=(TEXT) {
            rect.paper x=(x) y=(y) width=(width) height=(height) fill=(PAPER) {}
            (content)
        }
    }
}

/// The `d` of a path through each of `chains`.
fn path<C: IntoIterator<Item = [f64; 2]>>(chains: impl IntoIterator<Item = C>) -> String {
    let chain = |points: C| -> String {
        let step = |(at, [x, y]): (usize, [f64; 2])| {
            format!("{}{} {}", if at == 0 { "M" } else { "L" }, tenths(x), tenths(y))
        };
        points.into_iter().enumerate().map(step).collect()
    };
    chains.into_iter().map(chain).collect()
}
