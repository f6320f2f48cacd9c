//! The generator that the Java platform specifies, so that a program which sets its own seed draws
//! the numbers that it draws in Jason.

#[derive(Clone)]
pub struct Random(u64);

const MULTIPLIER: u64 = 0x5_deec_e66d;

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed ^ MULTIPLIER)
    }

    /// One of many unrelated streams for a seed. Near seeds of [`Random::new`] start alike.
    pub fn stream(seed: u64, stream: u64) -> Self {
        let mix = |x: u64| (x ^ x >> 31).wrapping_add(1).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        Self::new(mix(mix(mix(mix(seed)) ^ stream)) >> 16)
    }

    fn bits(&mut self, count: u32) -> u64 {
        self.0 = self.0.wrapping_mul(MULTIPLIER).wrapping_add(11) & ((1 << 48) - 1);
        self.0 >> (48 - count)
    }

    /// At least 0 and less than 1.
    pub fn fraction(&mut self) -> f64 {
        ((self.bits(26) << 27) + self.bits(27)) as f64 / (1u64 << 53) as f64
    }

    /// Less than `bound`, which is from 1 to 2³¹.
    pub fn below(&mut self, bound: usize) -> usize {
        let bound = bound as u64;
        if bound.is_power_of_two() {
            return ((bound * self.bits(31)) >> 31) as usize;
        }
        loop {
            let drawn = self.bits(31);
            if drawn - drawn % bound + bound <= 1 << 31 {
                return (drawn % bound) as usize;
            }
        }
    }
}
