//! The nodes that characterise the problem.

use polya_base::Sources;
use polya_library::Entry;
use polya_notation::Document;

use super::memory::Memory;
use crate::{Analyst, Error, prompt, reply};

/// Each costs a call to try.
const AMBIGUITIES: usize = 3;

/// An entry's spaces, without the problems and tests that follow them.
pub fn spaces_of(entry: &Entry) -> &str {
    let mut sources = Sources::default();
    let file = sources.add(&entry.name, &entry.space);
    let document = Document::read(&mut sources, file, &|_, _| Err(String::new()));
    document.closing_braces()[0].map_or("", |brace| &entry.space[..brace.end as usize])
}

pub fn reuse(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let library = analyst.compiler.library;
    let summary = |entry: &Entry| {
        let header = spaces_of(entry).lines().find(|line| line.starts_with("space "))?;
        Some(format!("{}: {}\n", entry.name, header.split('"').nth(1).unwrap_or_default()))
    };
    let catalogue: String = library.entries().iter().filter_map(summary).collect();
    let reply =
        analyst.prose(prompt::REUSE, &[("problem", &memory.problem), ("library", &catalogue)])?;
    let named = [reply::marked(&reply, "USE"), reply::marked(&reply, "EXTEND")].concat();
    let names = named.iter().filter_map(|line| line.split([' ', '`', '*', '.', ',']).next());
    if let Some(entry) = names.filter_map(|name| library.get(name)).next() {
        memory.base = format!("# Reached by: use \"{}\"\n{}", entry.name, spaces_of(entry));
    }
    Ok(())
}

pub fn knowns(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    memory.knowns = analyst.prose(prompt::KNOWNS, &[("problem", &memory.problem)])?;
    memory.ambiguities = reply::listed(&memory.knowns, "AMBIGUOUS");
    let untried = memory.ambiguities.drain(AMBIGUITIES.min(memory.ambiguities.len())..);
    memory.doubts.extend(untried.map(|words| format!("Another reading was not tried: {words}")));
    Ok(())
}

pub fn states(analyst: &mut Analyst<'_>, memory: &mut Memory) -> Result<(), Error> {
    let sections = [("problem", memory.problem.as_str()), ("knowns", &memory.knowns)];
    memory.states = analyst.prose(prompt::STATES, &sections)?;
    memory.path_constraints = reply::listed(&memory.states, "PATH");
    Ok(())
}
