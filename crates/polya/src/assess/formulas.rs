//! Reads the formulas that are asked for, and checks them on each subject.

use polya_assess::temporal::{Axiom, Conditions, Examiner, Model, Unfolding, Verdict, call};
use polya_assess::{Id, System};
use polya_base::{Budget, Diagnostic, FileId, Limit, Sources, Span, closest};
use polya_logic::{Failure, Formula, Meter, Mistake};
use serde_json::Value;

use super::{Checked, Job};
use crate::report::Halt;

enum Query {
    Formula(Formula),
    /// With whether it was asked for by name, and so must apply.
    Axiom(Axiom, bool),
}

/// Each comes with the source that holds its text.
pub struct Queries {
    asked: Vec<(Query, FileId)>,
    fair: Vec<Formula>,
    fair_files: Vec<FileId>,
}

impl Queries {
    pub fn formulas(&self) -> impl Iterator<Item = (&Formula, FileId)> {
        let asked = self.asked.iter().filter_map(|(query, file)| match query {
            Query::Formula(formula) => Some((formula, *file)),
            Query::Axiom(..) => None,
        });
        asked.chain(self.fair.iter().zip(self.fair_files.iter().copied()))
    }

    pub fn has_axioms(&self) -> bool {
        self.asked.iter().any(|query| matches!(query.0, Query::Axiom(..)))
    }

    fn need_done(&self) -> bool {
        let mut atoms = self.formulas().flat_map(|(formula, _)| formula.atoms());
        self.asked
            .iter()
            .any(|query| matches!(query.0, Query::Axiom(Axiom::NoUnconsciousActions, _)))
            || atoms.any(|atom| call(atom.0).is_some_and(|call| call.0 == "done"))
    }
}

impl Job<'_> {
    fn mistaken(
        &mut self,
        sources: &Sources,
        file: FileId,
        Mistake { span, message }: Mistake,
    ) -> Halt {
        self.refuse(sources, [&Diagnostic::error(Span::new(file, span), message)])
    }

    /// `joins` says which atoms are expressions of the notation.
    pub(super) fn queries(
        &mut self,
        sources: &mut Sources,
        joins: &dyn Fn(&str) -> bool,
    ) -> Result<Queries, Halt> {
        let (request, mut queries) =
            (self.request, Queries { asked: vec![], fair: vec![], fair_files: vec![] });
        for text in &request.formulas {
            let file = sources.add("--formula", text);
            // A lone word may be a condition, however like an axiom's name it is.
            let near = closest(text, Axiom::ALL.map(|axiom| axiom.0)).filter(|it| it.contains('-'));
            let query = match (Axiom::named(text), near.filter(|_| text.contains(['-', ' ']))) {
                (Some(axiom), _) => Ok(Query::Axiom(axiom, true)),
                (_, Some(near)) => {
                    let message = format!("there is no such axiom; is `{near}` meant?");
                    Err(Mistake { span: 0..text.len(), message })
                }
                _ => Formula::parse(text, joins).map(Query::Formula),
            };
            queries
                .asked
                .push((query.map_err(|mistake| self.mistaken(sources, file, mistake))?, file));
        }
        for (name, axiom) in Axiom::ALL.into_iter().filter(|_| request.axioms) {
            queries.asked.push((Query::Axiom(axiom, false), sources.add("--axioms", name)));
        }
        for text in &request.fair {
            let file = sources.add("--fair", text);
            let formula = Formula::parse(text, joins);
            queries.fair.push(formula.map_err(|mistake| self.mistaken(sources, file, mistake))?);
            queries.fair_files.push(file);
        }
        Ok(queries)
    }

    /// On each agent; or on the world, if there is none or that is asked for.
    pub(super) fn check_system(
        &mut self,
        system: &System,
        stays: Option<&[Option<Id>]>,
        conditions: Conditions,
        queries: &Queries,
        sources: &Sources,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let mut subjects: Vec<_> = system.agents.iter().map(Some).collect();
        if self.request.world || subjects.is_empty() {
            subjects = vec![None];
        }
        for agent in subjects.into_iter().filter(|_| !queries.asked.is_empty()) {
            let meter = &Meter::new(budget.holding(system.bytes()));
            let model = match agent {
                Some(agent) => {
                    Unfolding::agent(system, agent, queries.need_done(), conditions, meter)
                }
                None => Unfolding::world(system, stays, conditions, meter),
            };
            let model = model.as_ref().map(|model| model as &dyn Model).map_err(|&limit| limit);
            self.check_model(model, agent.map(|agent| &*agent.name), queries, sources, meter)?;
        }
        Ok(())
    }

    pub(super) fn check_model(
        &mut self,
        model: Result<&dyn Model, Limit>,
        agent: Option<&str>,
        queries: &Queries,
        sources: &Sources,
        meter: &Meter,
    ) -> Result<(), Halt> {
        let examiner = match model.map(|model| Examiner::new(model, &queries.fair, meter)) {
            Ok(Ok(examiner)) => Ok(examiner),
            Ok(Err((_, Failure::Limit(limit)))) | Err(limit) => Err(limit),
            Ok(Err((at, Failure::Mistake(mistake)))) => {
                return Err(self.mistaken(sources, queries.fair_files[at], mistake));
            }
        };
        self.report.doubts.extend(examiner.iter().filter_map(Examiner::doubt));
        let mut some_applies = queries.asked.is_empty();
        for (query, file) in &queries.asked {
            let verdict = match (&examiner, query) {
                (Err(limit), _) => Err(Failure::Limit(*limit)),
                (Ok(examiner), Query::Formula(formula)) => examiner.formula(formula).map(Some),
                (Ok(examiner), Query::Axiom(axiom, _)) => examiner.axiom(*axiom),
            };
            let (formula, agent) = (sources.text(*file).into(), agent.map(str::to_owned));
            let checked = Checked { formula, agent, ..Checked::default() };
            let checked = match verdict {
                Ok(Some(Verdict { holds, read_as, trace, repeats_from, words })) => {
                    Checked { holds: holds.into(), read_as, trace, repeats_from, words, ..checked }
                }
                Ok(None) if matches!(query, Query::Axiom(_, true)) => {
                    return Err(no_attitudes(&checked));
                }
                Ok(None) => Checked { holds: Value::Null, ..checked },
                Err(Failure::Limit(limit)) => {
                    Checked { holds: "unknown".into(), words: self.unknown(limit), ..checked }
                }
                Err(Failure::Mistake(mistake)) => {
                    return Err(self.mistaken(sources, *file, mistake));
                }
            };
            some_applies |= !checked.holds.is_null();
            self.report.formulas.push(checked);
        }
        match self.report.formulas.last() {
            Some(last) if !some_applies => Err(no_attitudes(last)),
            _ => Ok(()),
        }
    }
}

fn no_attitudes(Checked { formula, agent, .. }: &Checked) -> Halt {
    Halt::error(format!(
        "The axiom {formula} has nothing to speak of in {}. It needs a BDI agent with desires \
         (--commitment), or possible worlds with its relations and atoms.",
        agent.as_deref().unwrap_or("this model")
    ))
}
