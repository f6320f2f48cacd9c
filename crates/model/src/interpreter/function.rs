//! The built-in functions on values. An `Err` is the message of a fault.

use std::cmp::Ordering;

use polya_base::{Number, count, limits};

use crate::{Comparison, Function, Measure, Model, Style, Value};

pub const OVERFLOW: &str = "a number is too large or too fine to be held exactly in 64 bits";
pub const TOO_LONG: &str = "a list is too long";

fn mismatch(value: &Value, wanted: &str) -> String {
    let found = if *value == Value::None { "None" } else { "another kind of value" };
    format!("{wanted} is needed here, but this is {found}")
}

pub fn truth(value: &Value) -> Result<bool, String> {
    if let Value::Bool(truth) = value { Ok(*truth) } else { Err(mismatch(value, "True or False")) }
}

pub fn number(value: &Value) -> Result<Number, String> {
    match value {
        Value::Number(number) => Ok(*number),
        Value::Bool(truth) => Ok((*truth).into()),
        _ => Err(mismatch(value, "a number")),
    }
}

fn whole(value: &Value) -> Result<i64, String> {
    let number = number(value)?;
    number
        .to_integer()
        .ok_or_else(|| format!("a whole number is needed here, but this is {number}"))
}

pub fn items(value: &Value) -> Result<&[Value], String> {
    value.items().ok_or_else(|| mismatch(value, "a collection"))
}

pub fn unpack(value: &Value, parts: usize) -> Result<&[Value], String> {
    let items = items(value)?;
    let wrong = || {
        format!(
            "cannot unpack {} into {}",
            count(items.len() as u64, "value"),
            count(parts as u64, "name")
        )
    };
    (items.len() == parts).then_some(items).ok_or_else(wrong)
}

/// Where an index, perhaps negative, points in a list of this length.
pub fn position(index: &Value, length: usize) -> Result<usize, String> {
    let index = whole(index)?;
    let at = if index < 0 { index + length as i64 } else { index };
    let outside =
        || format!("index {index} is outside a list of {}", count(length as u64, "element"));
    usize::try_from(at).ok().filter(|&at| at < length).ok_or_else(outside)
}

pub fn index(list: &Value, index: &Value) -> Result<Value, String> {
    let items = items(list)?;
    Ok(items[position(index, items.len())?].clone())
}

/// `value`, if it can take part in an ordering: it holds no `None` at any depth.
fn orderable(value: &Value) -> Result<&Value, String> {
    if *value == Value::None {
        return Err("None cannot be compared by size".into());
    }
    value.items().unwrap_or_default().iter().try_for_each(|item| orderable(item).map(drop))?;
    Ok(value)
}

pub fn compare(comparison: Comparison, left: &Value, right: &Value) -> Result<bool, String> {
    let order = || -> Result<Option<Ordering>, String> {
        let (Value::Set(a), Value::Set(b)) = (left, right) else {
            return Ok(Some(orderable(left)?.cmp(orderable(right)?)));
        };
        let within = |a: &[Value], b: &[Value]| a.iter().all(|item| b.binary_search(item).is_ok());
        Ok((within(a, b) || within(b, a)).then(|| a.len().cmp(&b.len())))
    };
    Ok(match comparison {
        Comparison::Equal => left == right,
        Comparison::NotEqual => left != right,
        Comparison::Less => order()?.is_some_and(Ordering::is_lt),
        Comparison::LessEqual => order()?.is_some_and(Ordering::is_le),
        Comparison::Greater => order()?.is_some_and(Ordering::is_gt),
        Comparison::GreaterEqual => order()?.is_some_and(Ordering::is_ge),
        Comparison::In => items(right)?.contains(left),
        Comparison::NotIn => !items(right)?.contains(left),
    })
}

pub fn apply(model: &Model, function: Function, arguments: &[Value]) -> Result<Value, String> {
    use Function::*;
    let first = || items(&arguments[0]);
    let exact =
        |result: Option<Number>| result.map(Value::Number).ok_or_else(|| OVERFLOW.to_owned());
    let found = || {
        let missing = || {
            format!(
                "{} is not in the collection",
                model.show(&arguments[1], &Measure::Pure, Style::Code)
            )
        };
        first()?.iter().position(|item| *item == arguments[1]).ok_or_else(missing)
    };
    match function {
        Not => Ok(Value::Bool(!truth(&arguments[0])?)),
        Negate => Ok(Value::Number(-number(&arguments[0])?)),
        Abs => Ok(Value::Number(number(&arguments[0])?.abs())),
        Floor => Ok(Value::Number(number(&arguments[0])?.floor())),
        Ceil => Ok(Value::Number(number(&arguments[0])?.ceil())),
        Int => number(&arguments[0])
            .map(|n| Value::Number(if n < Number::ZERO { n.ceil() } else { n.floor() })),
        Add | Subtract | Multiply | Divide | FloorDivide | Modulo | Power => {
            let (a, b) = (number(&arguments[0])?, number(&arguments[1])?);
            exact(match function {
                Add => a.checked_add(b),
                Subtract => a.checked_sub(b),
                Multiply => a.checked_mul(b),
                Power if a.is_zero() && b < Number::ZERO => return Err("division by zero".into()),
                Power => a.checked_pow(whole(&arguments[1])?),
                _ if b.is_zero() => return Err("division by zero".into()),
                Divide => a.checked_div(b),
                FloorDivide => a.floor_div(b),
                _ => a.modulo(b),
            })
        }
        Concat => bounded([first()?, items(&arguments[1])?].into_iter().flatten().cloned()),
        Repeat => {
            let (items, times) = (first()?, whole(&arguments[1])?.max(0) as usize);
            bounded(items.iter().cycle().take(items.len().saturating_mul(times)).cloned())
        }
        Union | Intersection | SymmetricDifference | Difference => {
            let keep = |in_a: bool, in_b: bool| match function {
                Union => in_a || in_b,
                Intersection => in_a && in_b,
                SymmetricDifference => in_a != in_b,
                _ => in_a && !in_b,
            };
            if let Value::Bool(a) = arguments[0] {
                return Ok(Value::Bool(keep(a, truth(&arguments[1])?)));
            }
            let (a, b) = (first()?, items(&arguments[1])?);
            let kept =
                |item: &&Value| keep(a.binary_search(item).is_ok(), b.binary_search(item).is_ok());
            Ok(Value::set(a.iter().chain(b).filter(kept).cloned()))
        }
        MakeTuple => Ok(Value::Tuple(arguments.into())),
        MakeList => Ok(Value::List(arguments.into())),
        MakeSet => Ok(Value::set(arguments.iter().cloned())),
        ToList => Ok(Value::List(first()?.into())),
        ToSet => Ok(Value::set(first()?.iter().cloned())),
        Index => index(&arguments[0], &arguments[1]),
        Slice(step) => slice(first()?, &arguments[1], &arguments[2], step.into()),
        Len => Ok(Value::number(first()?.len())),
        Sum => {
            let terms: Vec<Number> = first()?.iter().map(number).collect::<Result<_, _>>()?;
            exact(terms.into_iter().try_fold(Number::ZERO, Number::checked_add))
        }
        Min | Max => {
            let all: Vec<&Value> = first()?.iter().map(orderable).collect::<Result<_, _>>()?;
            let (name, best) =
                if function == Min { ("min", all.iter().min()) } else { ("max", all.iter().max()) };
            best.copied()
                .or(arguments.get(1))
                .cloned()
                .ok_or_else(|| format!("`{name}` of an empty collection"))
        }
        Any | All => {
            let all: Vec<bool> = first()?.iter().map(truth).collect::<Result<_, _>>()?;
            Ok(Value::Bool(if function == Any {
                all.contains(&true)
            } else {
                !all.contains(&false)
            }))
        }
        Range => range(whole(&arguments[0])?, whole(&arguments[1])?.into(), whole(&arguments[2])?),
        Through => range(whole(&arguments[0])?, i128::from(whole(&arguments[1])?) + 1, 1),
        InOrder(ty) => {
            let mut all = first()?.to_vec();
            all.sort_by_key(|item| model[ty].members.get_index_of(item).unwrap_or(usize::MAX));
            Ok(Value::list(all))
        }
        Sorted => {
            let mut all: Vec<&Value> = first()?.iter().map(orderable).collect::<Result<_, _>>()?;
            all.sort();
            Ok(Value::list(all.into_iter().cloned()))
        }
        Reversed => Ok(Value::list(first()?.iter().rev().cloned())),
        Enumerate => {
            let (items, start) = (first()?, number(&arguments[1])?);
            let pair = |(at, item): (usize, &Value)| {
                Ok(Value::tuple([exact(start.checked_add(at.into()))?, item.clone()]))
            };
            items.iter().enumerate().map(pair).collect::<Result<_, String>>().map(Value::List)
        }
        Zip => {
            let lists: Vec<&[Value]> = arguments.iter().map(items).collect::<Result<_, _>>()?;
            let shortest = lists.iter().map(|list| list.len()).min().unwrap_or(0);
            Ok(Value::list(
                (0..shortest).map(|at| Value::tuple(lists.iter().map(|list| list[at].clone()))),
            ))
        }
        Position => found().map(Value::number),
        Count => Ok(Value::number(first()?.iter().filter(|item| **item == arguments[1]).count())),
        Remove => {
            let mut all = first()?.to_vec();
            all.remove(found()?);
            Ok(if matches!(arguments[0], Value::Set(_)) {
                Value::set(all)
            } else {
                Value::list(all)
            })
        }
        Insert => {
            let (mut all, index) = (first()?.to_vec(), whole(&arguments[1])?);
            let length = all.len() as i64;
            all.insert(
                if index < 0 { index + length } else { index }.clamp(0, length) as usize,
                arguments[2].clone(),
            );
            Ok(Value::list(all))
        }
    }
}

fn bounded(items: impl Iterator<Item = Value>) -> Result<Value, String> {
    let items: Vec<Value> = items.take(limits::COLLECTION + 1).collect();
    if items.len() > limits::COLLECTION {
        Err(TOO_LONG.into())
    } else {
        Ok(Value::List(items.into()))
    }
}

fn range(start: i64, stop: i128, step: i64) -> Result<Value, String> {
    if step == 0 {
        return Err("the step of a range is zero".into());
    }
    let all = std::iter::successors(Some(i128::from(start)), |n| Some(n + i128::from(step)));
    let inside = all.take_while(|&n| if step > 0 { n < stop } else { n > stop });
    bounded(inside.filter_map(|n| Number::ratio(n, 1)).map(Value::Number))
}

fn slice(items: &[Value], start: &Value, stop: &Value, step: i64) -> Result<Value, String> {
    let length = items.len() as i64;
    let (lowest, highest) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let bound = |value: &Value, missing: i64| match value {
        Value::None => Ok(missing),
        _ => whole(value).map(|at| if at < 0 { at + length } else { at }.clamp(lowest, highest)),
    };
    let (from, to) = if step > 0 { (lowest, highest) } else { (highest, lowest) };
    let (start, stop) = (bound(start, from)?, bound(stop, to)?);
    let all = std::iter::successors(Some(start), |at| Some(at + step));
    Ok(Value::list(
        all.take_while(|&at| if step > 0 { at < stop } else { at > stop })
            .map(|at| items[at as usize].clone()),
    ))
}
