//! The nodes on how the problem can be solved: the weak method, and audited search control.

use polya_audit::{AdviceVerdict, audit_advice};
use polya_search::Method;

use super::memory::Memory;
use crate::asker::OTHER_REPAIRS;
use crate::draft::Place;
use crate::listing::Listing;
use crate::{Analyst, Error, prompt, reply};

pub fn method(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let reply = advise(analyst, memory, prompt::METHOD)?;
    let said = reply::marked(&reply, "METHOD").pop().unwrap_or_default();
    memory.method =
        Method::NAMED.iter().find(|named| said.starts_with(named.0)).map(|named| named.1);
    Ok(())
}

pub fn control(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    advise(analyst, memory, prompt::CONTROL).map(drop)
}

/// Asks `node` for advice, keeps the lines that stand their audit, and gives the whole reply.
fn advise(
    analyst: &mut Analyst<'_>,
    memory: &mut Memory,
    node: prompt::Node,
) -> Result<String, Error> {
    let (compiler, draft) = (analyst.compiler, memory.draft());
    let borrowed = Listing::of(draft).borrowed(draft);
    let sections =
        [("problem", memory.problem.as_str()), ("library_space", &borrowed), ("file", &draft.text)];
    let accept = |reply: &str| {
        let lines = reply::code_blocks(reply).concat();
        Ok((compiler.extend(draft, Place::Space, &lines)?, reply.to_owned()))
    };
    let Ok((advised, reply)) = analyst.formal(node, &sections, OTHER_REPAIRS, accept)? else {
        return Ok(String::new());
    };
    let listing = Listing::of(&advised);
    let audits = audit_advice(advised.subject(), compiler.budget)?;
    let own: Vec<_> = audits.into_iter().filter(|audit| audit.span.file == advised.file).collect();
    for audit in &own {
        let line = listing.number(audit.span);
        // A line may hold several pieces, and is kept only if all of them are.
        let mut pieces = own.iter().filter(|other| listing.number(other.span) == line);
        let stands = pieces.all(|piece| matches!(piece.verdict, AdviceVerdict::Kept { .. }));
        let line = line.and_then(|number| listing.line(number));
        let whole = line.filter(|line| stands && audit.span.end <= line.span.end);
        memory.advice.extend(whole.map(|line| line.text.trim().to_owned()));
        memory.advice.dedup();
        memory.evidence.push(audit.text.clone());
    }
    Ok(reply)
}
