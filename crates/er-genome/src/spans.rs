//! Parameters with ranges of their own, which a search sees as genes of one common range.

use serde::{Deserialize, Serialize};

/// The values that a parameter may take. If all are above zero, equal steps of its gene multiply it
/// by equal factors; otherwise they add equal amounts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 2]", into = "[f32; 2]")]
pub struct Span {
    /// The least.
    pub low: f32,
    /// The greatest.
    pub high: f32,
}

impl From<[f32; 2]> for Span {
    fn from([low, high]: [f32; 2]) -> Self {
        Self { low, high }
    }
}

impl From<Span> for [f32; 2] {
    fn from(span: Span) -> Self {
        [span.low, span.high]
    }
}

impl Span {
    /// Whether it has only one value, and so needs no gene.
    pub fn is_fixed(self) -> bool {
        self.low == self.high
    }

    /// The nearest of its values to `value`.
    pub fn hold(self, value: f32) -> f32 {
        value.max(self.low).min(self.high)
    }

    /// The value a `share` of the way along it. A share past either end is reflected back, so that a
    /// search which strays there still finds a slope.
    pub fn at(self, share: f32) -> f32 {
        let is_within = (0.0..=1.0).contains(&share);
        let share =
            f64::from(if is_within { share } else { 1.0 - (share.rem_euclid(2.0) - 1.0).abs() });
        let [low, high] = [self.low, self.high].map(f64::from);
        let value =
            if low > 0.0 { low * libm::pow(high / low, share) } else { low + (high - low) * share };
        self.hold(value as f32)
    }

    /// How far along it the nearest of its values to `value` is, from 0 to 1.
    pub fn share_of(self, value: f32) -> f32 {
        let [low, high, value] = [self.low, self.high, self.hold(value)].map(f64::from);
        let share = match () {
            () if self.is_fixed() => 0.5,
            () if low > 0.0 => libm::log(value / low) / libm::log(high / low),
            () => (value - low) / (high - low),
        };
        share as f32
    }
}

/// Turns genes from `-range` to `range` into parameters, and back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spans {
    /// The gene that stands for the top of a span.
    pub range: f32,
    /// That of each parameter. One that has none, or is past the last, is its gene itself.
    pub each: Vec<Option<Span>>,
}

impl Spans {
    /// The parameters that `genes` stand for.
    pub fn values(&self, mut genes: Vec<f32>) -> Vec<f32> {
        for (gene, &span) in genes.iter_mut().zip(&self.each) {
            *gene = self.value(*gene, span);
        }
        genes
    }

    /// The genes that come nearest to these `values`.
    pub fn genes(&self, mut values: Vec<f32>) -> Vec<f32> {
        for (value, span) in values.iter_mut().zip(&self.each) {
            *value = span.map_or(*value, |span| (2.0 * span.share_of(*value) - 1.0) * self.range);
        }
        values
    }

    /// Makes a `change` to the genes of some `values`. Those whose genes it leaves keep their bits.
    pub fn vary(&self, values: &mut Vec<f32>, change: impl FnOnce(&mut Vec<f32>)) {
        if self.each.iter().all(Option::is_none) {
            return change(values);
        }
        let before = self.genes(values.clone());
        let mut after = before.clone();
        change(&mut after);
        for (at, value) in values.iter_mut().enumerate().filter(|&(at, _)| before[at] != after[at])
        {
            *value = self.value(after[at], self.each.get(at).copied().flatten());
        }
    }

    fn value(&self, gene: f32, span: Option<Span>) -> f32 {
        span.map_or(gene, |span| span.at(0.5 + 0.5 * gene / self.range))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn genes_are_stretched_evenly_or_by_factors_and_reflected_past_the_ends() {
        let each = vec![None, Some([-16.0, 8.0].into()), Some([0.01, 100.0].into())];
        let spans = Spans { range: 4.0, each };
        for (gene, values) in [
            (-4.0, [-4.0, -16.0, 0.01]),
            (0.0, [0.0, -4.0, 1.0]),
            (2.0, [2.0, 2.0, 10.0]),
            (6.0, [6.0, 2.0, 10.0]),
            (-8.0, [-8.0, -4.0, 1.0]),
        ] {
            let found = spans.values(vec![gene; 3]);
            assert!(found.iter().zip(values).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
        }
        assert_eq!(spans.genes(vec![9.0, 99.0, 10.0]), [9.0, 4.0, 2.0]);

        let mut values = vec![0.3, 0.123_456_7, 7.654_321];
        spans.vary(&mut values, |genes| genes[1] = 4.0);
        assert_eq!(values, [0.3, 8.0, 7.654_321]);
    }
}
