//! `production matches` and `memory-usage`: what is about to fire, and how far a rule gets.
//!
//! A rule's partial matches are found anew, by trying everything. The matcher shares and skips too
//! much to count them.

use super::arguments::Arguments;
use super::productions::{KINDS, selects};
use super::{Done, Session};
use crate::agent::Agent;
use crate::arena::{Handle, Lists};
use crate::limits;
use crate::memory::{InstId, WmeId};
use crate::observe::Detail;
use crate::rule::{Action, Condition, Expr, ID, Pattern, RuleId, Term, Test};
use crate::symbols::Value;
use crate::syntax::Fault;

/// The most matches to list.
const SHOWN: usize = 100;

/// A search for the matches of one rule.
struct Survey<'a> {
    agent: &'a Agent,
    bindings: Vec<Value>,
    wmes: Vec<WmeId>,
    /// How many partial matches get past each condition.
    counts: Vec<u64>,
    /// The first of those that get furthest.
    furthest: Vec<Vec<WmeId>>,
    reached: usize,
    tries: u64,
}

impl<'a> Survey<'a> {
    /// Only the matches that agree with `bindings`, if there are any.
    fn of(rule: RuleId, mut bindings: Vec<Value>, agent: &'a Agent) -> Option<Self> {
        let body = &agent.rules[rule].body;
        bindings.resize(body.vars.len(), Value::NONE);
        let mut survey = Self {
            agent,
            bindings,
            wmes: Vec::new(),
            counts: vec![0; body.conditions.len()],
            furthest: Vec::new(),
            reached: 0,
            tries: 0,
        };
        survey.extend(&body.conditions, true);
        (survey.tries <= limits::SURVEY).then_some(survey)
    }

    fn value(&self, term: Term) -> Value {
        match term {
            Term::Const(value) => value,
            Term::Var(var) => self.bindings[var.index()],
        }
    }

    /// Whether the search is over. Inside a negation, which is not `counted`, one match ends it.
    fn extend(&mut self, conditions: &[Condition], counted: bool) -> bool {
        let Some((first, rest)) = conditions.split_first() else { return !counted };
        let mut pass = |survey: &mut Self| {
            if counted {
                survey.note(survey.counts.len() - rest.len());
            }
            survey.extend(rest, counted)
        };
        polya_base::deep(|| match first {
            Condition::Present(pattern) => self.each(pattern, &mut pass),
            Condition::Absent(pattern) => !self.each(pattern, &mut |_| true) && pass(self),
            Condition::NotAll(inner) => !self.extend(inner, false) && pass(self),
        })
    }

    fn note(&mut self, passed: usize) {
        self.counts[passed - 1] += 1;
        if passed > self.reached {
            (self.reached, self.furthest) = (passed, Vec::new());
        }
        if passed == self.reached && self.furthest.len() < SHOWN {
            self.furthest.push(self.wmes.clone());
        }
    }

    /// Binds to each element that fits in turn, until `then` says that the search is over.
    fn each(&mut self, pattern: &Pattern, then: &mut dyn FnMut(&mut Self) -> bool) -> bool {
        let (agent, owner) = (self.agent, self.value(pattern.terms[ID]));
        let mut candidates: Vec<WmeId> = match owner.id() {
            Some(id) if id.is_some() => agent.memory.elements(id).collect(),
            Some(_) => agent.all_element_ids().collect(),
            None => Vec::new(),
        };
        candidates.sort_by_key(|&wme| agent.memory.wmes[wme].element.timetag);
        let free: Vec<_> =
            pattern.vars().filter(|v| self.bindings[v.index()] == Value::NONE).collect();
        candidates.into_iter().any(|wme| {
            self.tries += 1;
            self.wmes.push(wme);
            let over = self.tries > limits::SURVEY || self.binds(pattern, wme) && then(self);
            self.wmes.pop();
            free.iter().for_each(|var| self.bindings[var.index()] = Value::NONE);
            over
        })
    }

    fn binds(&mut self, pattern: &Pattern, wme: WmeId) -> bool {
        let element = self.agent.memory.wmes[wme].element;
        let mut fields = pattern.terms.into_iter().zip(element.fields);
        element.acceptable == pattern.acceptable
            && (!pattern.state || self.agent.memory.state_level(element.fields[ID]) != 0)
            && fields.all(|(term, value)| {
                if let Some(var) = term.var().filter(|_| self.value(term) == Value::NONE) {
                    self.bindings[var.index()] = value;
                }
                self.value(term) == value
            })
            && pattern.tests.iter().all(|(field, test)| match test {
                Test::OneOf(values) => values.contains(&element.fields[*field]),
                Test::Compare(relation, term) => {
                    relation.holds(element.fields[*field], self.value(*term), &self.agent.symbols)
                }
            })
    }
}

/// A firing in the top state keeps no record of its match. This is the match, if only one could have
/// made its preferences.
pub fn matched_by(inst: InstId, agent: &Agent) -> Option<Vec<WmeId>> {
    let (inst, prefs) = (&agent.memory.insts[inst], &agent.memory.prefs);
    let body = &agent.rules[inst.rule.id].body;
    let mut bindings = vec![Value::NONE; body.vars.len()];
    for pref in prefs.list(inst.prefs, |pref| pref.next_of_inst).map(|pref| &prefs[pref]) {
        let Some(make) = body.actions.get(pref.action as usize).and_then(Action::make) else {
            continue;
        };
        let vars = [make.id.var()].into_iter().chain(make.exprs().map(Expr::var));
        for (var, value) in vars.zip(pref.fields.into_iter().chain([pref.referent])) {
            var.into_iter().for_each(|var| bindings[var.index()] = value);
        }
    }
    let mut survey = Survey::of(inst.rule.id, bindings, agent)?;
    survey.furthest.pop().filter(|_| survey.counts.last() == Some(&1))
}

impl Session<'_> {
    fn survey(&self, rule: RuleId, arguments: &Arguments) -> Result<Survey<'_>, Fault> {
        self.agent.budget.check().map_err(|limit| arguments.fault(limit))?;
        Survey::of(rule, Vec::new(), self.agent).ok_or_else(|| {
            let (name, most) = (&self.agent.rules[rule].name, limits::SURVEY);
            arguments.fault(format!("{name} has too many partial matches to count in {most} tries"))
        })
    }

    pub(super) fn matches(&mut self, arguments: &mut Arguments) -> Done {
        const OPTIONS: &str = "a assertions, r retractions, c count, n names, t timetags, w wmes";
        let (mut detail, mut only, mut rule) = (Detail::None, None, None);
        while !arguments.is_empty() {
            match arguments.flag(OPTIONS)? {
                Some('t') => detail = Detail::Timetags,
                Some('w') => detail = Detail::Elements,
                Some('c' | 'n') => detail = Detail::None,
                Some(part) => only = Some(part),
                None if rule.is_some() => break,
                None => rule = Some(self.rule(arguments)?),
            }
        }
        self.reply += &match rule {
            Some(rule) => self.partial_matches(rule, detail, arguments)?,
            None if only == Some('a') => self.assertions(detail),
            None if only == Some('r') => self.retractions(),
            None => self.assertions(detail) + &self.retractions(),
        };
        Ok(())
    }

    fn assertions(&self, detail: Detail) -> String {
        let (agent, mut text, mut wmes) = (&*self.agent, String::new(), Vec::new());
        for (heading, persistent) in [("O", true), ("I", false)] {
            text += &format!("{heading} Assertions:\n");
            for (found, state) in agent.pending(persistent) {
                agent.rete.elements(found, &mut wmes);
                let (rule, state) = (&agent.rules[found.rule].name, agent.symbols.name(state));
                text += &format!("  {rule}  [{state}]{}\n", agent.show_match(&wmes, detail, 4));
            }
        }
        text
    }

    fn retractions(&self) -> String {
        let (agent, mut text) = (&*self.agent, String::from("Retractions:\n"));
        let due = agent.stack.goals.iter().flat_map(|goal| &goal.agenda.retractions);
        for &inst in due.chain(&agent.stack.orphans) {
            let state = agent.symbols.name(agent.memory.insts[inst].goal);
            text += &format!("  {}  [{state}]\n", agent.show_source(inst));
        }
        text
    }

    fn partial_matches(
        &self,
        rule: RuleId,
        detail: Detail,
        arguments: &Arguments,
    ) -> Result<String, Fault> {
        let (survey, mut text) = (self.survey(rule, arguments)?, String::new());
        let (conditions, _) = self.agent.rules[rule].body.show_parts(&self.agent.symbols);
        for (index, (condition, count)) in conditions.iter().zip(&survey.counts).enumerate() {
            text += &match count {
                0 if index == survey.reached => format!(">>>> {condition}\n"),
                0 => format!("     {condition}\n"),
                _ => format!("{count:4} {condition}\n"),
            };
        }
        let complete = survey.counts.last().copied().unwrap_or_default();
        text += &format!("\n{complete} complete matches.\n");
        if detail != Detail::None && survey.reached > 0 {
            text +=
                if complete > 0 { "*** Complete Matches ***" } else { "*** Matches For Left ***" };
            let shown = survey.furthest.iter().map(|wmes| self.agent.show_match(wmes, detail, 0));
            text +=
                &shown.collect::<Vec<_>>().join(if detail == Detail::Elements { "\n" } else { "" });
            text += &match survey.counts[survey.reached - 1] - survey.furthest.len() as u64 {
                0 => "\n".into(),
                more => format!("\nand {more} more\n"),
            };
        }
        Ok(text)
    }

    /// Rules by how many partial matches they have.
    pub(super) fn memory_usage(&mut self, arguments: &mut Arguments) -> Done {
        let (mut kinds, mut most, mut rules) = (String::new(), usize::MAX, self.agent.rules.ids());
        while let Some(word) = arguments.peek() {
            let is_count = word.parse::<usize>().is_ok();
            match arguments.flag(KINDS)? {
                Some(kind) => kinds.push(kind),
                None if is_count => most = arguments.number("how many")?,
                None => rules = vec![self.rule(arguments)?],
            }
        }
        rules.retain(|&rule| kinds.is_empty() || selects(&kinds, &self.agent.rules[rule]));
        let mut rows = Vec::new();
        for rule in rules {
            rows.push((self.survey(rule, arguments)?.counts.iter().sum(), rule));
        }
        self.ranking(rows, most)
    }
}
