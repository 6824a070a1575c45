//! Weighted sums. However the weights are kept, a sum starts from its bias and adds its sources in order.

use er_lanes::Real;

/// The weights of a network that a step has yet to use.
pub(crate) trait Weights<R: Real> {
    /// Fills the next `layer` with its weighted sums of the `sources`.
    fn weigh(&mut self, token: R::Token, sources: &[R::Cell], layer: &mut [R::Cell]);
}

impl<R: Real> Weights<R> for &[R::Cell] {
    #[inline(always)]
    fn weigh(&mut self, token: R::Token, sources: &[R::Cell], layer: &mut [R::Cell]) {
        *self = weigh::<R>(token, self, sources, Whole, layer);
    }
}

/// A way to read a source.
pub(crate) trait Tap<R: Real>: Copy {
    fn read(self, token: R::Token, source: &R::Cell) -> R;
}

#[derive(Clone, Copy)]
struct Whole;

impl<R: Real> Tap<R> for Whole {
    #[inline(always)]
    fn read(self, token: R::Token, source: &R::Cell) -> R {
        R::read(token, source)
    }
}

/// Fills a layer with its weighted sums, and returns the weights that it did not use.
#[inline(always)]
pub(crate) fn weigh<'a, R: Real>(
    token: R::Token,
    mut weights: &'a [R::Cell],
    sources: &[R::Cell],
    tap: impl Tap<R>,
    layer: &mut [R::Cell],
) -> &'a [R::Cell] {
    // Several sums at a time share each load of a source, and hide each other's latency.
    let (fours, rest) = layer.as_chunks_mut::<4>();
    for four in fours {
        weights = weigh_together::<R, 4>(token, weights, sources, tap, four);
    }
    let (pairs, odd) = rest.as_chunks_mut::<2>();
    for pair in pairs {
        weights = weigh_together::<R, 2>(token, weights, sources, tap, pair);
    }
    for unit in odd {
        weights = weigh_together::<R, 1>(token, weights, sources, tap, std::array::from_mut(unit));
    }
    weights
}

#[inline(always)]
fn weigh_together<'a, R: Real, const N: usize>(
    token: R::Token,
    mut weights: &'a [R::Cell],
    sources: &[R::Cell],
    tap: impl Tap<R>,
    units: &mut [R::Cell; N],
) -> &'a [R::Cell] {
    let mut sums = [R::splat(token, 0.0); N];
    let mut rows = [weights; N];
    for unit in 0..N {
        sums[unit] = R::read(token, &weights[0]);
        (rows[unit], weights) = weights[1..].split_at(sources.len());
    }
    for (index, source) in sources.iter().enumerate() {
        let source = tap.read(token, source);
        for unit in 0..N {
            sums[unit] = sums[unit] + R::read(token, &rows[unit][index]) * source;
        }
    }
    for unit in 0..N {
        sums[unit].write(&mut units[unit]);
    }
    weights
}
