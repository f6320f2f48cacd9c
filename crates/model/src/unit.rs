//! Dimensions and units. They are checked by the front end; the Model keeps them to show values.

use std::collections::BTreeMap;
use std::fmt;

use polya_base::Number;

/// A product of powers of base dimensions, such as `length/time`. The default is a pure number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dimension(BTreeMap<String, i64>);

impl Dimension {
    pub fn base(name: &str) -> Dimension {
        Dimension([(name.to_owned(), 1)].into())
    }

    pub fn is_pure(&self) -> bool {
        self.0.is_empty()
    }

    /// This dimension times `other` to the `power`.
    #[must_use]
    pub fn times(&self, other: &Dimension, power: i64) -> Dimension {
        let mut powers = self.0.clone();
        for (base, exponent) in &other.0 {
            let sum = powers.entry(base.clone()).or_default();
            *sum = sum.saturating_add(exponent.saturating_mul(power));
        }
        powers.retain(|_, exponent| *exponent != 0);
        Dimension(powers)
    }

    pub fn powers(&self) -> impl Iterator<Item = (&str, i64)> {
        self.0.iter().map(|(base, &exponent)| (base.as_str(), exponent))
    }

    /// Writes the product with `name` for each base: `a*b/c`, or `1/c`.
    pub fn spell<'a>(&'a self, name: impl Fn(&'a str) -> &'a str) -> String {
        let factor = |base, exponent: i64| match exponent.unsigned_abs() {
            1 => name(base).to_owned(),
            power => format!("{}**{power}", name(base)),
        };
        let above: Vec<_> =
            self.powers().filter(|p| p.1 > 0).map(|(base, n)| factor(base, n)).collect();
        let mut text = if above.is_empty() { "1".to_owned() } else { above.join("*") };
        for (base, exponent) in self.powers().filter(|p| p.1 < 0) {
            text = format!("{text}/{}", factor(base, exponent));
        }
        text
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(|base| base))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    pub name: String,
    pub dimension: Dimension,
    /// In base units; positive.
    pub size: Number,
}

/// The dimensions of the numbers inside a value. Lists, sets and `None` are looked through.
#[derive(Clone, Debug, Default)]
pub enum Measure {
    #[default]
    Pure,
    Of(Dimension),
    Tuple(Vec<Measure>),
}
