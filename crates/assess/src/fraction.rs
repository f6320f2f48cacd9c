//! Exact values of any size.

use std::fmt;

use num_bigint::BigInt;
use num_integer::Integer;

/// In lowest terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fraction(BigInt, BigInt);

impl Fraction {
    /// `below` is positive.
    pub fn new(above: impl Into<BigInt>, below: impl Into<BigInt>) -> Fraction {
        let (above, below) = (above.into(), below.into());
        let common = above.gcd(&below);
        Fraction(above / &common, below / &common)
    }

    pub fn is_below(&self, other: &Fraction) -> bool {
        &self.0 * &other.1 < &other.0 * &self.1
    }

    /// Rounded to six places.
    pub fn decimal(&self) -> String {
        let millionths: BigInt = (&self.0 * 2_000_000u32 + &self.1).div_floor(&(&self.1 * 2u32));
        let sign = if millionths < BigInt::ZERO { "-" } else { "" };
        let digits = format!("{:0>7}", millionths.magnitude().to_string());
        let (whole, part) = digits.split_at(digits.len() - 6);
        format!("{sign}{whole}.{part}").trim_end_matches('0').trim_end_matches('.').into()
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.0)?;
        if self.1 == 1.into() { Ok(()) } else { write!(out, "/{}", self.1) }
    }
}
