//! Headings and distances. A heading is in degrees, clockwise from north.

use super::{Call, Outcome};
use crate::symbols::{Meaning, Value};

/// The same heading, above -180 and up to 180.
fn normal(heading: f64) -> f64 {
    180.0 - (180.0 - heading).rem_euclid(360.0)
}

/// To the nearest multiple. As in Soar, an integer step works in whole numbers and a float in tenths.
pub fn round_off(call: &mut Call, is_heading: bool) -> Outcome {
    let whole = matches!(call.meaning(1), Meaning::Int(_));
    let scale = if whole { 1.0 } else { 10.0 };
    let (number, step) = ((call.number(0)? * scale).trunc(), (call.number(1)? * scale).trunc());
    if step == 0.0 {
        return Err("needs a step of at least 0.1".into());
    }
    let rounded = step * ((number + (step / 2.0).trunc() * number.signum()) / step).trunc() / scale;
    let rounded = if is_heading { normal(rounded) } else { rounded };
    if whole { call.int(rounded as i64) } else { call.float(rounded) }
}

/// From the first point of the arguments to the second, in whole degrees.
pub fn heading(call: &mut Call) -> Outcome {
    let at = |index| call.number(index).map(f64::trunc);
    let (east, north) = (at(2)? - at(0)?, at(3)? - at(1)?);
    let east = if (east, north) == (0.0, 0.0) { 1.0 } else { east };
    let degrees = east.atan2(north).to_degrees();
    // Rounding error must not cut an exact 45 down to 44.
    call.int(normal((degrees + 1e-9 * degrees.signum()).trunc()) as i64)
}

pub fn range(call: &mut Call) -> Outcome {
    call.int((call.number(2)? - call.number(0)?).hypot(call.number(3)? - call.number(1)?) as i64)
}

/// One coordinate after moving on a heading at a speed for a time; y grows southwards.
pub fn predict(call: &mut Call, share: fn(f64) -> f64) -> Outcome {
    let distance = call.whole(2)? as f64 * call.whole(3)? as f64;
    let moved = (distance * share((call.whole(1)? as f64).to_radians())).round();
    call.int(call.whole(0)?.saturating_add(moved as i64))
}

/// The `^id` of the point that lies most nearly on a heading; of two, the nearer.
pub fn closest_intercept(call: &mut Call) -> Outcome {
    let (x, y, heading) = (call.whole(0)? as f64, call.whole(1)? as f64, call.whole(2)? as f64);
    let (memory, symbols) = (&call.agent.memory, &call.agent.symbols);
    let field = |point: Value, name| memory.values(point, symbols.find_text(name)?).next();
    let points = memory.elements(call.id(3)?).filter_map(|wme| {
        let point = memory.wmes[wme].element.fields[crate::rule::VALUE];
        let east = symbols.as_float(field(point, "x")?)?.trunc() - x;
        let north = y - symbols.as_float(field(point, "y")?)?.trunc();
        let off = normal(east.atan2(north).to_degrees() - heading).abs();
        Some((off, east.hypot(north), field(point, "id")?))
    });
    let best = points.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    call.text(&best.map_or("no_valid_point".into(), |(.., id)| symbols.plain(id)))
}
