//! Functions that read working memory.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Call, Outcome};
use crate::arena::Handle;
use crate::decide::Goal;
use crate::memory::WmeId;
use crate::rule::VALUE;
use crate::symbols::{Meaning, Value};

pub fn flag(call: &mut Call, set: fn(&mut Goal)) -> Outcome {
    match call.agent.memory.state_level(call.arguments[0]) {
        0 => return Err(call.wrong(0, "a state")),
        level => set(&mut call.agent.stack[level]),
    }
    Ok(None)
}

/// The values that rules have given the identifier, under any attribute.
pub fn members(call: &Call) -> Result<Vec<Value>, String> {
    let wmes = call.agent.memory.elements(call.id(0)?).map(|wme| &call.agent.memory.wmes[wme]);
    Ok(wmes
        .filter(|wme| wme.pref.is_some() && !wme.element.acceptable)
        .map(|wme| wme.element.fields[VALUE])
        .collect())
}

pub fn total(call: &mut Call, start: i64, combine: fn(i64, i64) -> i64) -> Outcome {
    let total = members(call)?.into_iter().try_fold(start, |total, value| {
        match call.agent.symbols.meaning(value) {
            Meaning::Int(int) => Ok(combine(total, int)),
            _ => Err(format!("needs integers, but got {}", call.agent.symbols.plain(value))),
        }
    });
    call.int(total?)
}

/// The values at the end of a path: an identifier, and then attributes.
pub fn set(call: &Call) -> Result<Vec<Value>, String> {
    let step = |from: Vec<Value>, &attr: &Value| {
        from.into_iter().flat_map(|id| call.agent.memory.values(id, attr)).collect()
    };
    Ok(call.arguments[1..].iter().fold(vec![call.id(0)?.into()], step))
}

/// `of` gets the numbers of the set in rising order, and at least one.
pub fn statistic(call: &mut Call, of: fn(&[f64]) -> f64) -> Outcome {
    let mut numbers: Vec<f64> =
        set(call)?.into_iter().filter_map(|value| call.agent.symbols.as_float(value)).collect();
    numbers.sort_by(f64::total_cmp);
    if numbers.is_empty() { call.text("NaN") } else { call.float(of(&numbers)) }
}

pub fn mean(numbers: &[f64]) -> f64 {
    numbers.iter().sum::<f64>() / numbers.len() as f64
}

pub fn deviation(numbers: &[f64]) -> f64 {
    let mean = mean(numbers);
    (numbers.iter().map(|number| (number - mean).powi(2)).sum::<f64>() / numbers.len() as f64)
        .sqrt()
}

/// Copies all that an identifier leads to. The firer makes the preferences.
pub fn deep_copy(call: &mut Call) -> Outcome {
    let Some(root) = call.arguments[0].id() else { return call.text("*symbol not id*") };
    let agent = &mut *call.agent;
    let top = agent.memory.new_id(b'D', call.level, &mut agent.symbols);
    let mut copies = FxHashMap::from_iter([(root, top)]);
    let mut open = VecDeque::from([root]);
    while let Some(id) = open.pop_front() {
        let wmes: Vec<WmeId> = agent.memory.elements(id).collect();
        for wme in wmes.into_iter().rev() {
            let original = agent.memory.evidence(wme);
            // What the architecture says of a state is not copied.
            if original.element.acceptable
                || original.element.level != 0 && agent.memory.wmes[wme].pref.is_none()
            {
                continue;
            }
            let fields = original.element.fields.map(|value| {
                let Some(id) = value.id() else { return value };
                Value::from(*copies.entry(id).or_insert_with(|| {
                    open.push_back(id);
                    agent.memory.new_id(
                        agent.symbols.name(id).letter,
                        call.level,
                        &mut agent.symbols,
                    )
                }))
            });
            agent.firer.copies.push((fields, original));
        }
    }
    if call.level > 1 && call.level <= agent.stack.depth() {
        agent.stack[call.level].copies.extend(copies.into_values());
    }
    Ok(Some(top.into()))
}

pub fn long_term(call: &mut Call) -> Outcome {
    match call.agent.symbols.long_term(call.arguments[0]) {
        0 => Err(call.wrong(0, "an instance of a long-term object")),
        lti => call.int(lti as i64),
    }
}

pub fn link(call: &mut Call) -> Outcome {
    let lti = u64::try_from(call.whole(1)?)
        .ok()
        .filter(|lti| call.agent.semantic.store.objects.contains_key(lti));
    let (id, lti) =
        (call.id(0)?, lti.ok_or_else(|| call.wrong(1, "the number of a long-term object"))?);
    call.agent.symbols.set_long_term(id, lti);
    Ok(None)
}
