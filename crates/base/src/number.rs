//! Exact numbers.

use std::cmp::Ordering;
use std::fmt;

/// A fraction of 64-bit integers in lowest terms, with a positive denominator.
///
/// Operations work in 128 bits and return `None` only when the exact result does not fit, or
/// on division by zero. The numerator is never `i64::MIN`, so negation cannot fail.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Number {
    numerator: i64,
    denominator: i64,
}

fn gcd(mut a: u128, mut b: u128) -> u128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl Number {
    pub const ZERO: Number = Number { numerator: 0, denominator: 1 };
    pub const ONE: Number = Number { numerator: 1, denominator: 1 };

    #[inline]
    pub fn ratio(numerator: i128, denominator: i128) -> Option<Number> {
        let (numerator, denominator) = match denominator {
            0 => return None,
            1 => (numerator, 1),
            _ => {
                let common = gcd(numerator.unsigned_abs(), denominator.unsigned_abs()) as i128;
                let common = common * denominator.signum();
                (numerator / common, denominator / common)
            }
        };
        let numerator = i64::try_from(numerator).ok().filter(|&n| n != i64::MIN)?;
        Some(Number { numerator, denominator: denominator.try_into().ok()? })
    }

    #[inline]
    pub fn whole(value: i64) -> Option<Number> {
        Number::ratio(value.into(), 1)
    }

    /// Reads `12`, `1_000`, `-0.25`, `1e3` or `1½`.
    pub fn parse(text: &str) -> Option<Number> {
        if let Some(part) = text.chars().next_back().and_then(crate::typed::fraction) {
            let whole = &text[..text.char_indices().next_back()?.0];
            let digits = whole.strip_prefix('-').unwrap_or(whole);
            let size = if digits.is_empty() { 0 } else { digits.parse::<u32>().ok()? };
            let size = Number::whole(size.into())?.checked_add(part)?;
            return Some(if digits.len() < whole.len() { -size } else { size });
        }
        let text = text.replace('_', "");
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let exponent =
            exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let scale = 10i128.checked_pow(exponent.unsigned_abs())?;
        if exponent < 0 {
            Number::ratio(digits, scale)
        } else {
            Number::ratio(digits.checked_mul(scale)?, 1)
        }
    }

    pub fn numerator(self) -> i64 {
        self.numerator
    }

    pub fn denominator(self) -> i64 {
        self.denominator
    }

    pub fn is_zero(self) -> bool {
        self.numerator == 0
    }

    pub fn is_whole(self) -> bool {
        self.denominator == 1
    }

    pub fn to_integer(self) -> Option<i64> {
        self.is_whole().then_some(self.numerator)
    }

    /// The nearest float: for display only.
    pub fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    /// Both numerators over the product of the denominators.
    #[inline]
    fn common(self, other: Number) -> (i128, i128, i128) {
        let (a, b) = (i128::from(self.denominator), i128::from(other.denominator));
        (i128::from(self.numerator) * b, i128::from(other.numerator) * a, a * b)
    }

    #[inline]
    pub fn checked_add(self, other: Number) -> Option<Number> {
        let (a, b, denominator) = self.common(other);
        Number::ratio(a + b, denominator)
    }

    #[inline]
    pub fn checked_sub(self, other: Number) -> Option<Number> {
        self.checked_add(-other)
    }

    pub fn checked_mul(self, other: Number) -> Option<Number> {
        let numerator = i128::from(self.numerator) * i128::from(other.numerator);
        Number::ratio(numerator, self.common(other).2)
    }

    pub fn checked_div(self, other: Number) -> Option<Number> {
        let (a, b, _) = self.common(other);
        Number::ratio(a, b)
    }

    /// Python's `//`: rounds down.
    pub fn floor_div(self, other: Number) -> Option<Number> {
        let (a, b, _) = self.common(other);
        Number::ratio((a * b.signum()).checked_div_euclid(b.abs())?, 1)
    }

    /// Python's `%`: takes the sign of `other`.
    pub fn modulo(self, other: Number) -> Option<Number> {
        let (a, b, denominator) = self.common(other);
        Number::ratio((a * b.signum()).checked_rem_euclid(b.abs())? * b.signum(), denominator)
    }

    pub fn checked_pow(self, exponent: i64) -> Option<Number> {
        let power = |base: i64| {
            i128::from(base.checked_pow(exponent.unsigned_abs().try_into().ok()?)?).into()
        };
        let (a, b): (Option<i128>, Option<i128>) = (power(self.numerator), power(self.denominator));
        if exponent < 0 { Number::ratio(b?, a?) } else { Number::ratio(a?, b?) }
    }

    /// The greatest number of which both are whole multiples; zero only if both are zero.
    pub fn gcd(self, other: Number) -> Option<Number> {
        let (a, b, denominator) = self.common(other);
        Number::ratio(gcd(a.unsigned_abs(), b.unsigned_abs()) as i128, denominator)
    }

    #[must_use]
    pub fn floor(self) -> Number {
        Number { numerator: self.numerator.div_euclid(self.denominator), denominator: 1 }
    }

    #[must_use]
    pub fn ceil(self) -> Number {
        -(-self).floor()
    }

    #[must_use]
    pub fn abs(self) -> Number {
        Number { numerator: self.numerator.abs(), ..self }
    }

    /// `7/3`, or `7` when whole.
    pub fn fraction(self) -> String {
        match self.denominator {
            1 => self.numerator.to_string(),
            denominator => format!("{}/{denominator}", self.numerator),
        }
    }

    /// The exact decimal, if a short one exists.
    pub fn decimal(self) -> Option<String> {
        let places = (0..=12).find(|&places| 10i64.pow(places) % self.denominator == 0)?;
        if places == 0 {
            return Some(self.numerator.to_string());
        }
        let unit = 10i128.pow(places);
        let scaled = i128::from(self.numerator.abs()) * (unit / i128::from(self.denominator));
        let sign = if self.numerator < 0 { "-" } else { "" };
        Some(format!("{sign}{}.{:0width$}", scaled / unit, scaled % unit, width = places as usize))
    }
}

impl std::ops::Neg for Number {
    type Output = Number;

    fn neg(self) -> Number {
        Number { numerator: -self.numerator, ..self }
    }
}

impl From<i32> for Number {
    fn from(value: i32) -> Number {
        Number { numerator: value.into(), denominator: 1 }
    }
}

impl From<usize> for Number {
    /// Lengths and positions are at most `isize::MAX`, so they always fit.
    fn from(value: usize) -> Number {
        Number { numerator: i64::try_from(value).unwrap_or(i64::MAX), denominator: 1 }
    }
}

impl From<bool> for Number {
    fn from(value: bool) -> Number {
        Number { numerator: value.into(), denominator: 1 }
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Number) -> Ordering {
        let (a, b, _) = self.common(*other);
        a.cmp(&b)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.decimal().unwrap_or_else(|| self.fraction()))
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn n(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn arithmetic_is_exact_and_follows_python() {
        assert_eq!(n("0.1").checked_add(n("0.2")), Some(n("0.3")));
        assert_eq!(n("-7").floor_div(n("2")), Some(n("-4")));
        assert_eq!(n("7").modulo(n("-2")), Some(n("-1")));
        assert_eq!(n("-7.5").modulo(n("2")), Some(n("0.5")));
        assert_eq!(n("2").checked_pow(-2), Some(n("0.25")));
        assert_eq!(n("0.75").gcd(n("2")), Some(n("0.25")));
        assert_eq!(n("7").checked_div(n("3")).unwrap().to_string(), "7/3");
        assert_eq!([n("¾"), n("-1½")], [n("0.75"), n("-1.5")]);
        assert_eq!(n("-5e-2").to_string(), "-0.05");
    }

    #[test]
    fn overflow_and_zero_divisors_give_nothing() {
        assert_eq!(n("9223372036854775807").checked_add(Number::ONE), None);
        assert_eq!(Number::parse("1e400"), None);
        assert_eq!(Number::ONE.modulo(Number::ZERO), None);
        assert_eq!(Number::ONE.checked_div(Number::ZERO), None);
    }
}
