//! From a trace to a rule: one variable for each identity that the grounds mention.

use rustc_hash::{FxHashMap, FxHashSet};

use super::backtrace::{Negation, Trace};
use super::identities::Identity;
use super::results::Found;
use crate::functions::Function;
use crate::memory::{Evidence, Inst};
use crate::rule::{ATTR, Action, Body, Condition, Expr, ID, Make, Pattern, Term, Test, VALUE, Var};
use crate::symbols::{Symbols, Value, known};

/// Why some results hold: a rule, and the match of it that makes them.
#[derive(Clone, Default)]
pub struct Explanation {
    /// One action for each result, unless it is opaque.
    pub body: Body,
    pub bindings: Vec<Value>,
    /// One for each positive condition.
    pub evidence: Vec<Evidence>,
}

impl Explanation {
    /// The explanation that generalises nothing.
    pub fn opaque(trace: &Trace) -> Self {
        let mut seen = FxHashSet::default();
        let all = trace.grounds.iter().map(|ground| *ground.evidence);
        let evidence =
            all.filter(|e| trace.identities.is_none() || seen.insert(e.element.timetag)).collect();
        let conditions = trace.negations.iter().map(|negation| negation.ground.clone()).collect();
        Self { body: Body { conditions, ..Body::default() }, bindings: Vec::new(), evidence }
    }

    pub fn new_var(&mut self, letter: u8, value: Value) -> Var {
        self.bindings.push(value);
        self.body.new_var(letter)
    }

    /// Links each identifier that it makes to the long-term object that the original is an instance of.
    pub fn link_recalled(&mut self, symbols: &mut Symbols) {
        let mut made: Vec<Var> =
            self.body.actions.iter().filter_map(|action| action.make()?.value.var()).collect();
        made.sort_unstable();
        made.dedup();
        made.retain(|&var| {
            !self.body.positives().flat_map(Pattern::vars).any(|bound| bound == var)
        });
        for var in made {
            if let (lti @ 1.., Some(link)) =
                (symbols.long_term(self.bindings[var.index()]), Function::named("link-stm-to-ltm"))
            {
                let arguments =
                    [Term::Var(var), Term::Const(symbols.int(lti as i64))].map(Expr::Term);
                self.body.actions.push(Action::Call(Expr::Call(link, arguments.into())));
            }
        }
    }

    /// Drops a test of an acceptable preference when the same operator is tested as selected.
    pub fn drop_implied_proposals(&mut self) {
        let selected =
            |p: &&Pattern| !p.acceptable && p.terms[ATTR] == Term::Const(known::OPERATOR);
        let selected: Vec<[Term; 3]> =
            self.body.positives().filter(selected).map(|p| p.terms).collect();
        let mut evidence = std::mem::take(&mut self.evidence).into_iter();
        self.body.conditions.retain(|condition| {
            let Some(pattern) = condition.positive() else { return true };
            let implied =
                pattern.acceptable && pattern.tests.is_empty() && selected.contains(&pattern.terms);
            self.evidence.extend(evidence.next().filter(|_| !implied));
            !implied
        });
    }
}

struct Generaliser<'t, 'a> {
    trace: &'t mut Trace<'a>,
    made: Explanation,
    /// By root identity.
    vars: Vec<Option<Var>>,
    /// For each variable that the grounds bind: the first condition and field that has it.
    homes: Vec<(usize, usize)>,
}

/// `trace` must have identities, and not be opaque.
pub fn generalise(trace: &mut Trace, results: &[Found]) -> Explanation {
    let vars = vec![None; trace.identities.as_ref().map_or(0, |identities| identities.len())];
    let mut generaliser =
        Generaliser { trace, made: Explanation::default(), vars, homes: Vec::new() };
    generaliser.grounds();
    generaliser.constraints();
    let negations = std::mem::take(&mut generaliser.trace.negations);
    negations.iter().for_each(|negation| generaliser.negation(negation));
    generaliser.trace.negations = negations;
    generaliser.actions(results);
    generaliser.made
}

impl Generaliser<'_, '_> {
    /// The root of an identity that may vary. An identifier always may: no rule can name one.
    fn root(&mut self, identity: Option<Identity>, value: Value) -> Option<usize> {
        let identities = self.trace.identities.as_mut()?;
        let root = identities.root(identity?);
        (value.is_id() || !identities.is_literal(root)).then_some(root)
    }

    fn letter(&self, value: Value) -> u8 {
        if value.is_id() { self.trace.symbols.initial(value) } else { b'c' }
    }

    fn grounds(&mut self) {
        let mut seen = FxHashSet::default();
        for index in 0..self.trace.grounds.len() {
            let (evidence, identities) =
                (self.trace.grounds[index].evidence, self.trace.grounds[index].identities);
            let terms = [ID, ATTR, VALUE].map(|field| {
                let value = evidence.element.fields[field];
                let Some(root) = self.root(identities[field], value) else {
                    return Term::Const(value);
                };
                let letter = self.letter(value);
                Term::Var(*self.vars[root].get_or_insert_with(|| {
                    self.homes.push((self.made.evidence.len(), field));
                    self.made.new_var(letter, value)
                }))
            });
            if seen.insert((terms, evidence.element.acceptable)) {
                let state = self.trace.memory.levels.state_level(evidence.id()) != 0;
                let pattern = Pattern { state, ..Pattern::new(terms, evidence.element.acceptable) };
                self.made.body.conditions.push(Condition::Present(pattern));
                self.made.evidence.push(*evidence);
            }
        }
    }

    /// The root of `term` in a firing, if it may vary, and its value there.
    fn look_up(&mut self, inst: &Inst, term: Term) -> (Option<usize>, Value) {
        let value = match term {
            Term::Const(value) => value,
            Term::Var(var) => inst.bindings[var.index()],
        };
        let identity = self.trace.identity(inst, term);
        (self.root(identity, value), value)
    }

    /// The variable that the grounds bind for `term`, or else its value.
    fn grounded(&mut self, inst: &Inst, term: Term) -> Term {
        let (root, value) = self.look_up(inst, term);
        let var =
            root.and_then(|root| self.vars[root]).filter(|var| var.index() < self.homes.len());
        var.map_or(Term::Const(value), Term::Var)
    }

    /// Tests carry over wherever they constrain a variable of the grounds.
    fn constraints(&mut self) {
        for (inst, subject, test) in std::mem::take(&mut self.trace.constraints) {
            let subject = self.grounded(inst, subject);
            let (var, test) = match (subject, test) {
                (Term::Var(var), Test::OneOf(_)) => (var, test.clone()),
                (_, Test::OneOf(_)) => continue,
                (_, &Test::Compare(relation, referent)) => {
                    match (subject, self.grounded(inst, referent)) {
                        (Term::Const(id), _) | (_, Term::Const(id)) if id.is_id() => continue,
                        (Term::Var(var), referent) => (var, Test::Compare(relation, referent)),
                        (_, Term::Var(var)) => (var, Test::Compare(relation.converse(), subject)),
                        _ => continue,
                    }
                }
            };
            let (condition, field) = self.homes[var.index()];
            if let Condition::Present(pattern) = &mut self.made.body.conditions[condition]
                && !pattern.tests.iter().any(|(at, old)| (*at, old) == (field, &test))
            {
                pattern.tests.push((field, test));
            }
        }
    }

    fn negation(&mut self, negation: &Negation) {
        let simple = matches!(negation.condition, Condition::Absent(_));
        let mut own = FxHashMap::default();
        let condition = negation.condition.map_patterns(&mut |pattern| {
            let mut term = |term: Term, field: Option<usize>| {
                let Some(var) = term.var() else { return term };
                let Term::Const(value) = self.grounded(negation.inst, term) else {
                    return self.grounded(negation.inst, term);
                };
                let same = || {
                    self.made.bindings[..self.homes.len()].iter().position(|&bound| bound == value)
                };
                if let Some(var) = same()
                    .filter(|_| field == Some(ID) || !simple && field.is_some() && value.is_id())
                {
                    return Term::Var(Var::new(var));
                }
                // What the grounds leave open becomes the negation's own variable.
                let varies = self.look_up(negation.inst, term).0.is_some();
                if value == Value::NONE || field.is_some() && (value.is_id() || simple && varies) {
                    return Term::Var(
                        *own.entry(var).or_insert_with(|| self.made.new_var(b'n', value)),
                    );
                }
                Term::Const(value)
            };
            let terms = [ID, ATTR, VALUE].map(|field| term(pattern.terms[field], Some(field)));
            let tests = pattern.tests.iter().filter_map(|(field, test)| match *test {
                Test::Compare(relation, referent) => match term(referent, None) {
                    Term::Const(id) if id.is_id() => None,
                    referent => Some((*field, Test::Compare(relation, referent))),
                },
                Test::OneOf(_) => Some((*field, test.clone())),
            });
            Pattern { terms, tests: tests.collect(), ..*pattern }
        });
        self.made.body.conditions.push(condition);
    }

    fn actions(&mut self, results: &[Found]) {
        for result in results {
            let Some((inst, make)) = self.trace.action(result.pref) else { continue };
            let action = Action::Make(Make {
                preference: self.trace.memory.prefs[result.pref].kind,
                ..make.clone()
            });
            let action = action.map(&mut |term| match self.look_up(inst, term) {
                (Some(root), value) if value.is_id() => {
                    let letter = self.letter(value);
                    Term::Var(
                        *self.vars[root].get_or_insert_with(|| self.made.new_var(letter, value)),
                    )
                }
                _ => self.grounded(inst, term),
            });
            self.made.body.actions.push(action);
        }
    }
}

/// The variables that actions add to, though nothing binds or makes them.
pub fn ungrounded(body: &Body) -> Vec<Var> {
    let mut known = vec![false; body.vars.len()];
    let makes = || body.actions.iter().filter_map(Action::make);
    let made = makes().flat_map(Make::exprs).filter_map(Expr::var);
    body.positives().flat_map(Pattern::vars).chain(made).for_each(|var| known[var.index()] = true);
    makes()
        .filter_map(|make| make.id.var())
        .filter(|var| !std::mem::replace(&mut known[var.index()], true))
        .collect()
}
