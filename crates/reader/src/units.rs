//! The units that a text may name.

use polya_base::Number;

/// A unit of measurement.
#[derive(Debug, PartialEq, Eq)]
pub struct Unit {
    /// The notation's name for it.
    pub name: &'static str,
    pub dimension: &'static str,
    /// Units convert only within one system, since a gallon has no one size in litres.
    pub system: &'static str,
    /// Its size, in the smallest unit of its system.
    size: i32,
    spellings: &'static str,
}

const fn unit(
    name: &'static str,
    dimension: &'static str,
    system: &'static str,
    size: i32,
    spellings: &'static str,
) -> Unit {
    Unit { name, dimension, system, size, spellings }
}

static UNITS: &[Unit] = &[
    unit("ml", "volume", "litres", 1, "ml millilitre milliliter cc"),
    unit("cl", "volume", "litres", 10, "cl centilitre centiliter"),
    unit("dl", "volume", "litres", 100, "dl decilitre deciliter"),
    unit("litre", "volume", "litres", 1000, "l litre liter ltr"),
    unit("cup", "volume", "gallons", 1, "cup"),
    unit("pint", "volume", "gallons", 2, "pint pt"),
    unit("quart", "volume", "gallons", 4, "quart qt"),
    unit("gallon", "volume", "gallons", 16, "gallon gal"),
    unit("gills", "amount", "gills", 1, "gill"),
    unit("floz", "volume", "ounces", 1, "floz oz ounce"),
    unit("units", "amount", "units", 1, "unit"),
    unit("kWh", "energy", "kWh", 1, "kwh"),
    unit("g", "mass", "grams", 1, "g gram gramme"),
    unit("kg", "mass", "grams", 1000, "kg kilo kilogram"),
    unit("tonne", "mass", "grams", 1_000_000, "tonne"),
    unit("lb", "mass", "lb", 1, "lb"),
    unit("cm", "length", "metres", 1, "cm centimetre centimeter"),
    unit("m", "length", "metres", 100, "m metre meter"),
    unit("km", "length", "metres", 100_000, "km kilometre kilometer"),
    unit("mile", "length", "miles", 1, "mile mi"),
    unit("ms", "time", "seconds", 1, "ms millisecond"),
    unit("s", "time", "seconds", 1000, "s sec second"),
    unit("min", "time", "seconds", 60_000, "min minute"),
    unit("hour", "time", "seconds", 3_600_000, "h hr hour"),
    unit("day", "time", "seconds", 86_400_000, "day"),
    unit("week", "age", "weeks", 1, "week"),
    unit("month", "age", "months", 1, "month"),
    unit("year", "age", "years", 1, "year yr"),
    unit("usd", "money", "usd", 1, "$ usd dollar"),
    unit("gbp", "money", "gbp", 1, "£ gbp pound quid"),
    unit("eur", "money", "eur", 1, "€ eur euro"),
    unit("clock", "clock", "clock", 1, "am pm o'clock"),
    unit("degree", "temperature", "degrees", 1, "° degree"),
    unit("speed", "speed", "speed", 1, "mph kph"),
];

impl Unit {
    /// The unit that a lower-case word names, in the singular or the plural.
    pub fn named(word: &str) -> Option<&'static Unit> {
        let spelled =
            |word| UNITS.iter().find(|unit| unit.spellings.split(' ').any(|one| one == word));
        spelled(word).or_else(|| spelled(word.strip_suffix('s').filter(|stem| stem.len() > 1)?))
    }

    /// Whether any unit has this dimension.
    pub fn is_dimension(dimension: &str) -> bool {
        UNITS.iter().any(|unit| unit.dimension == dimension)
    }

    /// `amount` of this unit, in another of its system.
    pub fn convert(&self, amount: Number, to: &Unit) -> Option<Number> {
        amount.checked_mul(self.size.into())?.checked_div(to.size.into())
    }
}
