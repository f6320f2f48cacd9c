//! What the elements on a state's `^epmem.command` ask for.

use rustc_hash::FxHashSet;

use super::search::Period;
use super::store::Time;
use crate::memory::Memory;
use crate::symbols::{Id, Meaning, Symbols};

pub enum Request {
    Retrieve(Time),
    Next(Id),
    Previous(Id),
    Query { query: Id, negative: Option<Id>, period: Period },
}

impl Request {
    /// `None` for a bad command.
    pub fn read(command: Id, memory: &Memory, symbols: &Symbols) -> Option<Self> {
        let is_alone = memory.elements(command).count() == 1;
        let (mut query, mut negative) = (None, None);
        let mut period = Period { after: 0, before: Time::MAX, prohibited: FxHashSet::default() };
        let once = |slot: &mut Option<Id>, id| slot.replace(id).is_none().then_some(());
        for wme in memory.elements(command) {
            let [_, attr, value] = memory.wmes[wme].element.fields;
            let Meaning::Text(attr) = symbols.meaning(attr) else { return None };
            // As in Soar, a bound of 0 is none, and one below 0 is later than any episode.
            match (attr, symbols.meaning(value)) {
                ("retrieve", Meaning::Int(time @ 1..)) if is_alone => {
                    return Some(Self::Retrieve(time as Time));
                }
                ("next", Meaning::Id(id)) if is_alone => return Some(Self::Next(id)),
                ("previous", Meaning::Id(id)) if is_alone => return Some(Self::Previous(id)),
                ("query", Meaning::Id(id)) => once(&mut query, id)?,
                ("neg-query", Meaning::Id(id)) => once(&mut negative, id)?,
                ("before", Meaning::Int(0)) => {}
                ("before", Meaning::Int(time)) => period.before = period.before.min(time as Time),
                ("after", Meaning::Int(time)) => period.after = period.after.max(time as Time),
                ("prohibit", Meaning::Int(time)) => drop(period.prohibited.insert(time as Time)),
                _ => return None,
            }
        }
        (period.before > period.after || period.before == Time::MAX).then_some(())?;
        Some(Self::Query { query: query?, negative, period })
    }
}
