//! A least-significant-digit radix sort, for the sweep's entries and for the pairs.

use std::ops::Range;

const MOST_DIGIT_BITS: u32 = 10;

/// With fewer pairs than this, a comparison sort is quicker.
const MIN_RADIX_SORTED: usize = 256;

/// Sorts by a range of bits, and keeps the order of values that are equal in them.
pub(crate) fn radix_sort(values: &mut Vec<u64>, spare: &mut Vec<u64>, bits: Range<u32>) {
    let width = bits.end - bits.start;
    let passes = width.div_ceil(MOST_DIGIT_BITS);
    spare.resize(values.len(), 0);
    for pass in 0..passes {
        let (from, to) = (bits.start + width * pass / passes, bits.start + width * (pass + 1) / passes);
        let mask = ((1 << (to - from)) - 1) % (1 << MOST_DIGIT_BITS);
        let digit = |value: u64| (value >> from) as usize & mask;
        let mut next = [0u32; 1 << MOST_DIGIT_BITS];
        values.iter().for_each(|&value| next[digit(value)] += 1);
        let mut total = 0;
        for count in &mut next[..=mask] {
            total += std::mem::replace(count, total);
        }
        let sorted = &mut spare[..];
        for &value in values.iter() {
            let next = &mut next[digit(value)];
            sorted[*next as usize] = value;
            *next += 1;
        }
        std::mem::swap(values, spare);
    }
}

/// Pairs of ids, each with the lower id in its high 32 bits, so that they sort as numbers.
#[derive(Debug, Default)]
pub(crate) struct PairList(pub(crate) Vec<u64>);

impl PairList {
    #[inline(always)]
    pub(crate) fn push(&mut self, a: u32, b: u32) {
        self.0.push(u64::from(a.min(b)) << 32 | u64::from(a.max(b)));
    }

    /// Moves them into `sorted`, in order and without repeats.
    pub(crate) fn drain_into(&mut self, sorted: &mut Vec<[u32; 2]>, spare: &mut Vec<u64>) {
        if self.0.len() < MIN_RADIX_SORTED {
            self.0.sort_unstable();
        } else {
            let width = u32::BITS - self.0.iter().fold(0, |all, &pair| all | pair as u32).leading_zeros();
            radix_sort(&mut self.0, spare, 0..width);
            radix_sort(&mut self.0, spare, 32..32 + width);
        }
        self.0.dedup();
        sorted.extend(self.0.drain(..).map(|pair| [(pair >> 32) as u32, pair as u32]));
    }
}
