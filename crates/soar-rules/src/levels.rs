//! Operators that another space carries out.
//!
//! A step's sub-problem depends on part of the state. Each value of that part gets a rule that
//! names the sub-problem, and each distinct sub-problem is written as a space of its own.

use std::collections::BTreeSet;

use polya_base::{Diagnostic, Number};
use polya_model::{Model, Step, Stop, Value};

use crate::facts::Fact;
use crate::space::{Move, Space};
use crate::syntax::{Condition, symbol};
use crate::writer::Writer;
use crate::{Exporter, MOST_CASES, Refusal};

/// Poses sub-problems, which takes the front end that the Model came from.
pub trait Levels {
    /// The slots that the step's `by` reads in this state.
    fn reads(&self, model: &Model, state: &[Value], step: &Step) -> Vec<usize>;

    /// A key that only equal sub-problems share, and the sub-problem.
    fn pose(&self, model: &Model, state: &[Value], step: &Step) -> Result<(String, Model), Stop>;
}

/// For Models that have no `by`.
impl Levels for () {
    fn reads(&self, _: &Model, _: &[Value], _: &Step) -> Vec<usize> {
        Vec::new()
    }

    fn pose(&self, model: &Model, _: &[Value], step: &Step) -> Result<(String, Model), Stop> {
        let error = Diagnostic::error(model[step.operator].span, "its lower space is not at hand");
        Err(Stop::Fault(polya_model::Fault(error)))
    }
}

impl Exporter<'_> {
    pub fn write_descents(
        &mut self,
        space: &Space<'_>,
        writer: &mut Writer<'_>,
    ) -> Result<(), Refusal> {
        let model = space.model;
        if model.is_hierarchical() {
            writer.section("The problems that steps pose in other spaces");
        }
        for Move { action, text } in &space.moves {
            let Some(by) = &model[action.step.operator].by else { continue };
            writer.span = by.span;
            let (cells, cases) = self.cases(space, writer, &action.step)?;
            for case in cases {
                let mut rule = writer.head();
                rule.add(Condition::State("^operator <o> +".into()));
                rule.add(Condition::Other(format!("(<o> ^step {})", symbol(text))));
                for &cell in &cells {
                    let Fact { attribute, format, .. } = &writer.facts[cell];
                    let value = format.show(case[cell]).ok_or_else(|| writer.too_large())?;
                    rule.add(Condition::Fact(format!("^{attribute} {value}")));
                }
                let action = match self.levels.pose(model, &space.task.decode(&case), &action.step)
                {
                    Ok((key, lower)) => format!("(<o> ^by {})", self.lower_space(key, lower)),
                    Err(Stop::Limit(limit)) => return Err(limit.into()),
                    Err(Stop::Fault(_)) => {
                        rule.add(Condition::State("-^failure -^goal".into()));
                        format!("(<s> ^error {})", symbol(&format!("below {text}")))
                    }
                };
                writer.rule(&format!("by*{text}"), &rule, &[action])?;
            }
        }
        Ok(())
    }

    /// The cells that decide the step's sub-problem, and a state for each of their values.
    fn cases(
        &self,
        space: &Space<'_>,
        writer: &Writer<'_>,
        step: &Step,
    ) -> Result<(Vec<usize>, Vec<Vec<Number>>), Refusal> {
        let mut cases: Vec<_> = space.query.starts.iter().take(1).cloned().collect();
        let mut cells = BTreeSet::new();
        // What is read may depend on the values of what has been read.
        loop {
            let reads =
                |case: &Vec<Number>| self.levels.reads(space.model, &space.task.decode(case), step);
            let slots: BTreeSet<usize> = cases.iter().flat_map(reads).collect();
            let mut read =
                writer.facts.iter().enumerate().filter(|(_, fact)| slots.contains(&fact.slot));
            let Some((cell, fact)) = read.find(|(cell, _)| !cells.contains(cell)) else {
                return Ok((cells.into_iter().collect(), cases));
            };
            let fits = |count: &u64| count.saturating_mul(cases.len() as u64) <= MOST_CASES;
            let count = fact.count.filter(fits).ok_or_else(|| {
                let message = format!(
                    "this reads `{}`, and so could pose more than {MOST_CASES} problems for one \
                     step; the agent needs rules for each",
                    fact.name
                );
                writer.refuse(&message, "hand down less of the state, or narrow its ranges")
            })?;
            let with = |case: &Vec<Number>, value| {
                let mut case = case.clone();
                case[cell] = value;
                case
            };
            let values = || (0..count).filter_map(|position| fact.value(position));
            cases = cases.iter().flat_map(|case| values().map(|value| with(case, value))).collect();
            cells.insert(cell);
        }
    }

    /// The name of a sub-problem's space, which is written later.
    fn lower_space(&mut self, key: String, model: Model) -> String {
        let entry = self.lower.entry(key).or_insert_with(|| {
            let name = self.spaces.like(&format!("lower {}", model.space));
            // Advice is not audited below the top level.
            self.unwritten
                .push((name.clone(), Model { advice: Vec::new(), estimate: None, ..model }));
            name
        });
        entry.clone()
    }
}
