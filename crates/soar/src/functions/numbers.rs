//! Arithmetic. A result is an integer if every argument is.

use super::{Call, Outcome};
use crate::symbols::Meaning;

/// Combines the arguments from the left, starting from `start` or else from the first.
#[inline]
pub fn fold(
    call: &mut Call,
    start: Option<i64>,
    ints: fn(i64, i64) -> (i64, bool),
    floats: fn(f64, f64) -> f64,
) -> Outcome {
    let mut total = start.map(Meaning::Int);
    let mut wrapped = false;
    for index in 0..call.arguments.len() {
        total = Some(match (total, call.meaning(index)) {
            (None, Meaning::Int(int)) => Meaning::Int(int),
            (Some(Meaning::Int(a)), Meaning::Int(b)) => {
                let (result, overflow) = ints(a, b);
                wrapped |= overflow;
                Meaning::Int(result)
            }
            (Some(Meaning::Int(a)), _) => Meaning::Float(floats(a as f64, call.number(index)?)),
            (Some(Meaning::Float(a)), _) => Meaning::Float(floats(a, call.number(index)?)),
            _ => Meaning::Float(call.number(index)?),
        });
    }
    if wrapped {
        call.agent.warn(
            call.host,
            "an integer overflowed 64 bits and wrapped around, as it does in Soar".into(),
        );
    }
    match total {
        Some(Meaning::Int(int)) => call.int(int),
        Some(Meaning::Float(float)) => call.float(float),
        _ => Ok(None),
    }
}

const BY_ZERO: &str = "divides by zero";

pub fn divide(call: &mut Call) -> Outcome {
    let (mut quotient, first) =
        if call.arguments.len() == 1 { (1.0, 0) } else { (call.number(0)?, 1) };
    for index in first..call.arguments.len() {
        quotient /= Some(call.number(index)?).filter(|&divisor| divisor != 0.0).ok_or(BY_ZERO)?;
    }
    call.float(quotient)
}

pub fn divide_whole(call: &mut Call, divide: fn(i64, i64) -> i64) -> Outcome {
    match (call.whole(0)?, call.whole(1)?) {
        (_, 0) => Err(BY_ZERO.into()),
        (a, b) => call.int(divide(a, b)),
    }
}

pub fn abs(call: &mut Call) -> Outcome {
    match call.meaning(0) {
        Meaning::Int(int) => call.int(int.wrapping_abs()),
        _ => call.float(call.number(0)?.abs()),
    }
}

/// The longest start of `text` that is a number, as C reads it; 0 if there is none.
fn leading<T: std::str::FromStr + Default>(text: &str) -> T {
    let text = text.trim_start();
    let length = text.bytes().take(64).take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
    (1..=length).rev().find_map(|end| text[..end].parse().ok()).unwrap_or_default()
}

pub fn to_int(call: &mut Call) -> Outcome {
    let int = match call.meaning(0) {
        Meaning::Int(int) => int,
        Meaning::Text(text) => {
            i64::try_from(leading::<i128>(text)).map_err(|_| call.wrong(0, "a 64-bit integer"))?
        }
        _ => call.number(0)? as i64,
    };
    call.int(int)
}

pub fn to_float(call: &mut Call) -> Outcome {
    let float =
        if let Meaning::Text(text) = call.meaning(0) { leading(text) } else { call.number(0)? };
    call.float(float)
}

fn bound(call: &Call) -> Result<Option<f64>, String> {
    Ok(if call.arguments.is_empty() {
        None
    } else {
        Some(call.number(0)?).filter(|&most| most > 0.0)
    })
}

pub fn random_int(call: &mut Call) -> Outcome {
    let most = bound(call)?.filter(|&most| most >= 1.0).map_or(u32::MAX.into(), |most| most as i64);
    let int = call.agent.decider.random.i64(0..=most);
    call.int(int)
}

pub fn random_float(call: &mut Call) -> Outcome {
    let float = bound(call)?.unwrap_or(1.0) * call.agent.decider.random.f64();
    call.float(float)
}

/// The chance that, of so many dice with so many sides, the number that show a given face compares
/// so with a count.
pub fn dice(call: &mut Call) -> Outcome {
    let (dice, sides, count) =
        (call.number(0)? as i64, call.number(1)?.trunc(), call.number(2)? as i64);
    let wanted = match call.meaning(3) {
        Meaning::Text("eq") => i64::eq,
        Meaning::Text("ne") => i64::ne,
        Meaning::Text("lt") => i64::lt,
        Meaning::Text("gt") => i64::gt,
        Meaning::Text("le") => i64::le,
        Meaning::Text("ge") => i64::ge,
        _ => return Err(call.wrong(3, "one of eq, ne, lt, gt, le and ge")),
    };
    if !(0..=1000).contains(&dice) || sides < 1.0 {
        return Err("needs 0 to 1000 dice, with at least one side".into());
    }
    let (mut ways, mut chance) = (1.0, 0.0);
    for hits in 0..=dice {
        if wanted(&hits, &count) {
            chance +=
                ways * sides.powi(-hits as i32) * (1.0 - 1.0 / sides).powi((dice - hits) as i32);
        }
        ways *= (dice - hits) as f64 / (hits + 1) as f64;
    }
    call.float(if chance <= 1e-5 { 0.0 } else { chance })
}
