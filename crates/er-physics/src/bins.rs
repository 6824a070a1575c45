//! Numbered discs, sorted into a grid by their centres, so that those near a point are quick to find.

use er_lanes::Vec2;

use crate::Disc;
use crate::bodies::NOWHERE;
use crate::grid::Grid;

/// Up to this many discs, testing them all is quicker than sorting them.
pub(crate) const FEW: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Bins {
    grid: Grid,
    /// The first disc of each cell. With few discs there are no cells.
    firsts: Vec<Option<u16>>,
    /// For each disc, the next in its cell.
    nexts: Vec<Option<u16>>,
    /// The greatest radius.
    widest: f32,
}

impl Bins {
    /// Empties these, for up to `most` discs in an arena of this `size`.
    pub fn clear(&mut self, size: Vec2, most: usize) {
        self.firsts.clear();
        self.nexts.clear();
        self.widest = 0.0;
        if most > FEW {
            self.grid = Grid::new(size, (size.x * size.y / most as f32).sqrt());
            self.firsts.resize(self.grid.cell_count(), None);
        }
    }

    /// Gives `disc` the next number.
    #[inline]
    pub fn add(&mut self, disc: Disc) {
        self.widest = self.widest.max(disc.radius);
        self.nexts.push(None);
        self.shift(self.nexts.len() - 1, NOWHERE, disc.centre);
    }

    /// Notes that the disc with this `number` has moved.
    #[inline]
    pub fn shift(&mut self, number: usize, from: Vec2, to: Vec2) {
        let own = Some(number as u16);
        if let Some(cell) = self.cell(from) {
            let before = self.members(cell).find(|&other| self.nexts[other] == own);
            let next = self.nexts[number];
            *before.map_or(&mut self.firsts[cell], |before| &mut self.nexts[before]) = next;
        }
        if let Some(cell) = self.cell(to) {
            self.nexts[number] = std::mem::replace(&mut self.firsts[cell], own);
        }
    }

    /// In no order, numbers that include that of every disc which meets the square round `area`.
    #[inline]
    pub fn around(&self, area: Disc) -> impl Iterator<Item = usize> {
        // The margin covers rounding.
        let reach = (area.radius + self.widest) * 1.01;
        let places = move |axis, at: f32| {
            self.grid.place(axis, at - reach)..self.grid.place(axis, at + reach) + 1
        };
        let (unsorted, rows) = if self.firsts.is_empty() {
            (0..self.nexts.len(), 0..0)
        } else {
            (0..0, places(1, area.centre.y))
        };
        let cells = rows.flat_map(move |row| {
            places(0, area.centre.x).map(move |column| self.grid.index(column, row))
        });
        unsorted.chain(cells.flat_map(|cell| self.members(cell)))
    }

    #[inline]
    fn cell(&self, point: Vec2) -> Option<usize> {
        let index = || self.grid.index(self.grid.place(0, point.x), self.grid.place(1, point.y));
        (!self.firsts.is_empty() && point != NOWHERE).then(index)
    }

    fn members(&self, cell: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.firsts[cell], |&disc| self.nexts[usize::from(disc)])
            .map(usize::from)
    }
}

#[cfg(test)]
mod tests {
    use er_lanes::Seed;

    use super::*;

    #[test]
    fn every_disc_that_is_near_is_found_once_and_few_others_however_they_move() {
        let (mut stream, mut bins, mut listed) = (Seed(1).stream(), Bins::default(), 0);
        let mut disc = || Disc {
            centre: Vec2::new(stream.between(-0.2, 5.2), stream.between(-0.2, 3.2)),
            radius: stream.between(0.0, 0.1),
        };
        let mut all: Vec<_> = (0..300).map(|_| disc()).collect();
        bins.clear(Vec2::new(5.0, 3.0), all.len());
        all.iter().for_each(|&disc| bins.add(disc));
        for round in 0..5000 {
            let (moved, to, area) =
                (round * 7 % 300, if round % 11 == 0 { NOWHERE } else { disc().centre }, disc());
            bins.shift(moved, std::mem::replace(&mut all[moved].centre, to), to);
            let times = |number| bins.around(area).filter(|&found| found == number).count();
            assert!((0..300).all(|number| !area.is_within(0.0, all[number]) || times(number) == 1));
            listed += bins.around(area).count();
        }
        assert!(listed < 5000 * 10, "{listed}");
    }
}
