//! Pixels: one moment, or a film as a GIF, in which each frame holds only what changed.

use std::collections::HashMap;

use er_lanes::Vec2;
use er_lanes::picture::{Figure, Ink, Part, Shape};
use tiny_skia::{Color, FillRule, LineCap, Paint, PathBuilder, Pixmap, Stroke, Transform};

use super::stage::Lens;
use super::{Colour, Film, PAPER, Pen};
use crate::replay::SIGNATURE;

pub(crate) const MOST_FRAMES: usize = 500;
/// Of the longer side.
const PIXELS: f64 = 560.0;
/// In hundredths of a second.
const DELAY: u16 = 5;
const LAST_DELAY: u16 = 150;
/// The index of a pixel that is as it was.
const UNCHANGED: u8 = 255;

/// A `film`'s lens, what takes that to pixels, and a picture of its scenery.
fn set(film: &Film) -> (Lens, Transform, Pixmap) {
    let lens = Lens::on(film);
    let [left, top, width, height] = lens.view(film);
    let zoom = PIXELS / width.max(height);
    let [columns, rows] = [width, height].map(|extent| (extent * zoom).ceil() as u32);
    let view =
        Transform::from_translate(-left as f32, -top as f32).post_scale(zoom as f32, zoom as f32);
    let mut backdrop = Pixmap::new(columns, rows).expect("a view is never empty");
    backdrop.fill(colour(PAPER, 1.0));
    film.scenery.iter().for_each(|figure| paint(&mut backdrop, lens, figure, view));
    (lens, view, backdrop)
}

/// The RGBA pixels of a `picture` with these `parts` on it.
fn shoot(mut picture: Pixmap, lens: Lens, view: Transform, parts: &[Part]) -> Vec<u8> {
    for part in parts {
        let [x, y, turn] = lens.place(part).map(|number| number as f32);
        let (sin, cos) = libm::sincosf(turn.to_radians());
        let placed = view.pre_concat(Transform::from_row(cos, sin, -sin, cos, x, y));
        part.figures.iter().for_each(|figure| paint(&mut picture, lens, figure, placed));
    }
    picture.take()
}

/// One moment as a square picture: the red, green and blue of each pixel row by row, and the number of rows.
pub fn still(scenery: Vec<Figure>, parts: Vec<Part>) -> (Vec<u8>, usize) {
    let film = Film::of_moment(scenery, parts);
    let (lens, view, backdrop) = set(&film);
    let (side, columns) = (PIXELS as usize, backdrop.width() as usize);
    let pixels = shoot(backdrop, lens, view, &film.frames[0].parts);
    let rows: Vec<_> = pixels.as_chunks::<4>().0.chunks(columns).collect();
    let paper = &PAPER.0.to_be_bytes()[1..];
    let pixel = |at: usize| {
        rows.get(at / side).and_then(|row| row.get(at % side)).map_or(paper, |it| &it[..3])
    };
    ((0..side * side).flat_map(pixel).copied().collect(), side)
}

pub(crate) fn gif(film: &Film) -> Vec<u8> {
    let ((lens, view, mut backdrop), mut palette) = (set(film), Palette::default());
    let [columns, rows] = [backdrop.width(), backdrop.height()].map(|extent| extent as u16);
    let (mut frames, mut shown, mut before) = (Vec::new(), Vec::new(), &film.frames[0]);
    for frame in &film.frames {
        for (agent, ink) in film.agents() {
            let stretch = Shape::Line(before.parts[agent].position, frame.parts[agent].position);
            paint(&mut backdrop, lens, &Figure { shape: stretch, ink, strength: 0.3 }, view);
        }
        let pixels = shoot(backdrop.clone(), lens, view, &frame.parts);
        frames.push(difference(&shown, &pixels, columns, &mut palette));
        (shown, before) = (pixels, frame);
    }
    frames.last_mut().into_iter().for_each(|last| last.delay = LAST_DELAY);

    let mut colours = palette.colours.concat();
    colours.resize(3 * 256, 0);
    let encode = || {
        let mut encoder = gif::Encoder::new(Vec::new(), columns, rows, &colours)?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        encoder.write_raw_extension(gif::Extension::Comment.into(), &[SIGNATURE.as_bytes()])?;
        frames.iter().try_for_each(|frame| encoder.write_frame(frame))?;
        encoder.into_inner()
    };
    encode().expect("memory cannot fill up")
}

fn colour(Colour(rgb): Colour, strength: f32) -> Color {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Color::from_rgba8(red, green, blue, (strength * 255.0) as u8)
}

fn paint(picture: &mut Pixmap, lens: Lens, figure: &Figure, transform: Transform) {
    let (pen, mut path) = (Pen::of(figure.ink), PathBuilder::new());
    let at = |point: &Vec2| lens.point(*point).map(|coordinate| coordinate as f32);
    let mut chain = |points: &[Vec2]| {
        for (index, [x, y]) in points.iter().map(at).enumerate() {
            if index == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
        }
    };
    match &figure.shape {
        Shape::Disc(centre, radius) => {
            path.push_circle(at(centre)[0], at(centre)[1], lens.length(*radius) as f32)
        }
        Shape::Line(from, to) => chain(&[*from, *to]),
        Shape::Lines(lines) => lines.iter().for_each(|line| chain(line)),
        Shape::Area(outlines) => outlines.iter().for_each(|outline| chain(outline)),
    }
    let Some(path) = path.finish() else { return };
    let mut paint = Paint::default();
    // Coarse steps keep a ray's noise from changing its pixels in every frame.
    let strength = if figure.ink == Ink::Ray {
        (figure.strength * 4.0).round() / 4.0
    } else {
        figure.strength
    };
    paint.set_color(colour(pen.colour, strength));
    if matches!(figure.shape, Shape::Disc(..) | Shape::Area(_)) {
        picture.fill_path(&path, &paint, FillRule::Winding, transform, None);
    } else {
        let stroke = Stroke { width: pen.width, line_cap: LineCap::Round, ..Stroke::default() };
        picture.stroke_path(&path, &paint, &stroke, transform, None);
    }
}

/// The least frame that turns the `old` RGBA pixels into the `new`.
fn difference(old: &[u8], new: &[u8], columns: u16, palette: &mut Palette) -> gif::Frame<'static> {
    let (old, new, columns) =
        (old.as_chunks::<4>().0, new.as_chunks::<4>().0, usize::from(columns));
    let has_changed = |&at: &usize| old.get(at) != Some(&new[at]);
    let widen = |[left, top, right, bottom]: [usize; 4], [x, y, ..]: [usize; 4]| {
        [left.min(x), top.min(y), right.max(x), bottom.max(y)]
    };
    let changed = (0..new.len())
        .filter(has_changed)
        .map(|at| [at % columns, at / columns, at % columns, at / columns]);
    let [left, top, right, bottom] = changed.reduce(widen).unwrap_or_default();
    let pixels =
        (top..=bottom).flat_map(|row| (left..=right).map(move |column| row * columns + column));
    gif::Frame {
        delay: DELAY,
        dispose: gif::DisposalMethod::Keep,
        transparent: Some(UNCHANGED),
        left: left as u16,
        top: top as u16,
        width: (right - left + 1) as u16,
        height: (bottom - top + 1) as u16,
        buffer: pixels
            .map(|at| if has_changed(&at) { palette.index(new[at]) } else { UNCHANGED })
            .collect(),
        ..gif::Frame::default()
    }
}

/// It grows as colours come that are not near any that it has, until it is full.
#[derive(Default)]
struct Palette {
    colours: Vec<[u8; 3]>,
    known: HashMap<[u8; 3], u8>,
}

impl Palette {
    const NEAR: u32 = 130;

    fn index(&mut self, [red, green, blue, _]: [u8; 4]) -> u8 {
        let wanted = [red, green, blue];
        *self.known.entry(wanted).or_insert_with(|| {
            let distance = |colour: &[u8; 3]| {
                (0..3).map(|at| u32::from(colour[at].abs_diff(wanted[at])).pow(2)).sum::<u32>()
            };
            match self.colours.iter().map(distance).zip(0..).min() {
                Some((distance, nearest))
                    if distance < Self::NEAR || self.colours.len() == usize::from(UNCHANGED) =>
                {
                    nearest
                }
                _ => {
                    self.colours.push(wanted);
                    (self.colours.len() - 1) as u8
                }
            }
        })
    }
}
