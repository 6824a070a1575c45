//! Seeds, and the randomness of a trial: a plain stream for setting up and lanes of noise.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u32x16};

use crate::{LANES, Wide};

/// 2^64 divided by the golden ratio: the stride of SplitMix64.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014), a bijection.
#[inline]
fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// The name of one random outcome. Zero is as good as any other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Seed(pub u64);

impl Seed {
    /// What names the controller's noise, in the trial that this names.
    pub fn of_controller(self) -> Self {
        self.child(u64::MAX - 1)
    }

    /// An unrelated seed for each `index`.
    #[inline]
    pub fn child(self, index: u64) -> Self {
        Self(scramble(scramble(self.0.wrapping_add(GOLDEN)) ^ index.wrapping_mul(GOLDEN)))
    }

    /// The random numbers that this seed names.
    #[inline]
    pub fn stream(self) -> Stream {
        Stream(self.0)
    }
}

/// A SplitMix64 generator: cheap enough to start afresh for every trial.
#[derive(Clone, Debug, Default)]
pub struct Stream(u64);

impl Stream {
    /// A uniform number in `0..1`.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as i64 as f64 / (1_u64 << 53) as f64
    }

    /// A uniform index into a list of `length` items.
    #[inline]
    pub fn index(&mut self, length: usize) -> usize {
        ((u128::from(self.bits()) * length as u128) >> 64) as usize
    }

    /// The next 64 bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN);
        scramble(self.0)
    }

    /// A uniform number from `low` to `high`.
    #[inline]
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        let unit = (self.bits() >> 40) as i32 as f32 / (1 << 24) as f32;
        low + (high - low) * unit
    }

    /// A uniform whole number from `low` to `high`, both included.
    #[inline]
    pub fn whole_between(&mut self, low: u32, high: u32) -> u32 {
        let choices = u128::from(high - low) + 1;
        low + ((u128::from(self.bits()) * choices) >> 64) as u32
    }
}

/// Noise for every lane. A sample depends only on the lane's seed, the step and the channel.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub struct Noise {
    /// Distinguishes the lanes' steps.
    clock: [u32; LANES],
    /// How far a lane's clock moves in a step. It is odd, so the clock takes 2^32 steps to repeat.
    stride: [u32; LANES],
}

impl Noise {
    /// No sample is further than this from zero.
    pub const LARGEST: f32 = 3.46;

    /// Starts a lane at step zero of `seed`.
    #[inline]
    pub fn reset(&mut self, lane: usize, seed: Seed) {
        let bits = seed.stream().bits();
        self.clock[lane] = bits as u32;
        self.stride[lane] = (bits >> 32) as u32 | 1;
    }

    /// Moves every lane to its next step.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S) {
        let clock = u32x16::load_array_ref(simd, &self.clock);
        (clock + u32x16::load_array_ref(simd, &self.stride)).store_array(&mut self.clock);
    }

    /// This step's sample on `channel`, with mean 0 and standard deviation 1.
    ///
    /// It is the sum of four uniform bytes: bell-shaped, and bounded.
    #[inline(always)]
    pub fn normal<S: Simd>(&self, simd: S, channel: u32) -> Wide<S> {
        const BYTE_PAIRS: u32 = 0x00ff_00ff;
        const MEAN: f32 = 4.0 * 127.5;
        const DEVIATION: f32 = 147.800_54;

        // The finaliser of MurmurHash3.
        let mut bits =
            u32x16::load_array_ref(simd, &self.clock) ^ channel.wrapping_mul(0x9e37_79b9);
        bits = (bits ^ (bits >> 16)) * 0x85eb_ca6b;
        bits = (bits ^ (bits >> 13)) * 0xc2b2_ae35;
        bits ^= bits >> 16;

        let pairs = (bits & BYTE_PAIRS) + ((bits >> 8) & BYTE_PAIRS);
        let sum: i32x16<S> = ((pairs & 0xffff) + (pairs >> 16)).bitcast();
        (Wide(f32x16::float_from(sum)) - MEAN) * (1.0 / DEVIATION)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Lanes, dispatch};

    #[test]
    fn the_stream_is_splitmix64() {
        // The first outputs of Vigna's reference implementation from state 0.
        let mut stream = Seed(0).stream();
        assert_eq!([stream.bits(), stream.bits()], [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
    }

    #[test]
    fn whole_numbers_cover_both_ends_evenly() {
        let mut stream = Seed(3).stream();
        let mut counts = [0_i32; 3];
        for _ in 0..30_000 {
            counts[stream.whole_between(1, 3) as usize - 1] += 1;
        }
        assert!(counts.iter().all(|count| (count - 10_000).abs() < 300), "{counts:?}");
    }

    #[test]
    fn noise_is_standard_and_uncorrelated() {
        let mut noise = Noise::default();
        (0..LANES).for_each(|lane| noise.reset(lane, Seed(lane as u64)));
        let mut steps = vec![[Lanes::ZERO; 2]; 20_000];
        for [first, second] in &mut steps {
            dispatch!(simd => {
                first.store(noise.normal(simd, 0));
                second.store(noise.normal(simd, 1));
                noise.advance(simd);
            });
        }
        let mean = |of: fn(&[[Lanes; 2]], usize) -> f32| {
            let samples = steps.windows(2).flat_map(|pair| (0..LANES).map(move |l| of(pair, l)));
            samples.map(f64::from).sum::<f64>() / (steps.len() * LANES) as f64
        };
        assert!(mean(|at, l| at[0][0][l]).abs() < 0.01);
        assert!((mean(|at, l| at[0][0][l] * at[0][0][l]) - 1.0).abs() < 0.01);
        assert!(mean(|at, l| at[0][0][l] * at[0][1][l]).abs() < 0.01, "across channels");
        assert!(mean(|at, l| at[0][0][l] * at[1][0][l]).abs() < 0.01, "across steps");
        assert!(mean(|at, l| at[0][0][l] * at[0][0][(l + 1) % LANES]).abs() < 0.01, "across lanes");
    }
}
