//! The built-in units. Each is an exact multiple of its dimension's base unit.

use polya_base::Number;
use polya_model::{Dimension, Unit};

pub const DIMENSIONS: [&str; 6] = ["volume", "mass", "length", "time", "data", "money"];

/// Dimension, size, and names. A name of three letters or more also takes a plural `s`.
/// Liquid measures are those of the United States.
const UNITS: &[(&str, &str, &str)] = &[
    ("volume", "1", "litre liter l L"),
    ("volume", "0.001", "ml mL millilitre milliliter cc"),
    ("volume", "0.01", "cl centilitre centiliter"),
    ("volume", "0.1", "dl decilitre deciliter"),
    ("volume", "100", "hl hectolitre hectoliter"),
    ("volume", "1000", "m3 cubic_metre cubic_meter"),
    ("volume", "3.785411784", "gallon gal"),
    ("volume", "0.946352946", "quart qt"),
    ("volume", "0.473176473", "pint pt"),
    ("volume", "0.2365882365", "cup"),
    ("volume", "0.0295735295625", "floz fl_oz"),
    ("volume", "0.01478676478125", "tablespoon tbsp"),
    ("volume", "0.00492892159375", "teaspoon tsp"),
    ("mass", "1", "kg kilogram kilo"),
    ("mass", "0.001", "gram g"),
    ("mass", "0.000001", "mg milligram"),
    ("mass", "1000", "tonne"),
    ("mass", "0.45359237", "lb lbs pound"),
    ("mass", "0.028349523125", "ounce oz"),
    ("length", "1", "metre meter m"),
    ("length", "0.001", "mm millimetre millimeter"),
    ("length", "0.01", "cm centimetre centimeter"),
    ("length", "1000", "km kilometre kilometer"),
    ("length", "0.0254", "inch inches"),
    ("length", "0.3048", "foot feet ft"),
    ("length", "0.9144", "yard yd"),
    ("length", "1609.344", "mile mi"),
    ("time", "1", "second sec s"),
    ("time", "0.001", "ms millisecond"),
    ("time", "60", "min minute"),
    ("time", "3600", "hour hr hrs h"),
    ("time", "86400", "day"),
    ("time", "604800", "week"),
    ("data", "1", "byte B"),
    ("data", "0.125", "bit"),
    ("data", "1e3", "kB KB kilobyte"),
    ("data", "1e6", "MB megabyte"),
    ("data", "1e9", "GB gigabyte"),
    ("data", "1e12", "TB terabyte"),
    ("data", "1024", "KiB"),
    ("data", "1048576", "MiB"),
    ("data", "1073741824", "GiB"),
    ("data", "1099511627776", "TiB"),
    ("money", "1", "usd USD dollar"),
    ("money", "1", "gbp GBP"),
    ("money", "1", "eur EUR euro"),
    ("money", "0.01", "cent"),
    ("money", "0.01", "pence penny"),
];

fn row(name: &str) -> Option<&'static (&'static str, &'static str, &'static str)> {
    let singular = name.strip_suffix('s').filter(|stem| stem.len() >= 3);
    UNITS.iter().find(|row| row.2.split(' ').any(|known| known == name || Some(known) == singular))
}

pub fn built_in(name: &str) -> Option<Unit> {
    let (dimension, size, _) = row(name)?;
    Some(Unit {
        name: name.to_owned(),
        dimension: Dimension::base(dimension),
        size: Number::parse(size)?,
    })
}

pub fn names() -> impl Iterator<Item = &'static str> {
    UNITS.iter().flat_map(|row| row.2.split(' '))
}

/// The first unit of a built-in dimension.
pub fn base_unit(dimension: &str) -> Option<Unit> {
    built_in(UNITS.iter().find(|row| row.0 == dimension)?.2.split(' ').next()?)
}

/// The currency that a unit belongs to. There are no exchange rates, so a file may use only one.
pub fn currency(name: &str) -> Option<&'static str> {
    match row(name)?.2.split(' ').next()? {
        "pence" => Some("gbp"),
        code @ ("usd" | "gbp" | "eur") => Some(code),
        _ => None,
    }
}
