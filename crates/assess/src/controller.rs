//! A finite table from memory and percept to command and memory.

use std::ops::Index;

use polya_logic::Numbering;

use crate::system::sorted;
use crate::{Body, Id, System};

/// A policy tree: for each percept, its command and the position of the plan for the steps after.
pub(crate) type Plan = Vec<(Id, Id, usize)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    pub memory: Id,
    pub percept: Id,
    pub command: Id,
    pub next: Id,
}

/// Entries that no run reaches may be left out, so a table with many memories and many percepts
/// takes room only for those that meet.
#[derive(Clone, Debug)]
pub struct Controller {
    pub start: Id,
    /// Of the memories. Without them, they are shown by number.
    pub names: Vec<String>,
    /// Sorted.
    rules: Vec<Rule>,
    /// Where each memory's rules begin, and where the last one's end.
    rows: Vec<u32>,
}

impl Controller {
    /// `rules` come in any order, and agree wherever they share a memory and a percept.
    pub fn new(start: Id, mut rules: Vec<Rule>, names: Vec<String>) -> Controller {
        rules.sort_unstable();
        rules.dedup();
        let last = rules.iter().map(|rule| rule.memory.max(rule.next)).fold(start, Id::max);
        let mut rows = vec![0; last as usize + 2];
        rules.iter().for_each(|rule| rows[rule.memory as usize + 1] += 1);
        (1..rows.len()).for_each(|memory| rows[memory] += rows[memory - 1]);
        Controller { start, names, rules, rows }
    }

    /// One with no memory, from each percept and its command.
    pub fn reflex(table: impl IntoIterator<Item = (Id, Id)>) -> Controller {
        let rule = |(percept, command)| Rule { memory: 0, percept, command, next: 0 };
        Controller::new(0, table.into_iter().map(rule).collect(), Vec::new())
    }

    /// One that follows the plan at position `first`. Its memory is the plan that it has come to.
    pub(crate) fn following(plans: &impl Index<usize, Output = Plan>, first: usize) -> Controller {
        let (mut memories, mut rules, mut memory) = (Numbering::from_iter([first]), Vec::new(), 0);
        while let Some(&plan) = memories.get_index(memory as usize) {
            for &(percept, command, later) in &plans[plan] {
                let is_last = plans[later].is_empty();
                let next = if is_last { memory } else { memories.insert_full(later).0 as Id };
                rules.push(Rule { memory, percept, command, next });
            }
            memory += 1;
        }
        Controller::new(0, rules, Vec::new())
    }

    /// The same behaviour with no memory, if each percept always gets one command.
    #[must_use]
    pub fn simplified(self) -> Controller {
        let table = sorted(self.rules.iter().map(|rule| (rule.percept, rule.command)));
        if table.is_sorted_by(|a, b| a.0 < b.0) { Controller::reflex(table) } else { self }
    }

    /// A controller for an exact sensor, rewritten for a body whose percepts give the state away.
    #[must_use]
    pub fn on_percepts(&self, system: &System, body: &Body) -> Controller {
        let each = |&rule: &Rule| {
            system.seen(body, rule.percept).iter().map(move |&percept| Rule { percept, ..rule })
        };
        Controller::new(self.start, self.rules.iter().flat_map(each).collect(), Vec::new())
    }

    pub fn memories(&self) -> usize {
        self.rows.len() - 1
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn name(&self, memory: Id) -> String {
        self.names.get(memory as usize).cloned().unwrap_or_else(|| format!("m{memory}"))
    }

    #[inline]
    pub fn rule(&self, memory: Id, percept: Id) -> Option<Rule> {
        let at = memory as usize;
        let row = &self.rules[self.rows[at] as usize..self.rows[at + 1] as usize];
        // A row with no gaps needs no search.
        let guess = percept.wrapping_sub(row.first()?.percept) as usize;
        match row.get(guess) {
            Some(rule) if rule.percept == percept => Some(*rule),
            _ => row.binary_search_by_key(&percept, |rule| rule.percept).ok().map(|at| row[at]),
        }
    }
}
