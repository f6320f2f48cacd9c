//! The state as predicates and fluents, and reading it partway through an operator.

use polya_base::Span;
use polya_model::{Comparison, Domain, Value, VariableId};

use super::fixed::Fixed;
use super::value::{constant, of_truth, only_if, product};
use super::{Case, Leaf, Lifted, Lifter, Unfit};
use crate::export::draft::{Fact, Values};
use crate::export::formula::{Atom, FALSE, Formula, Quantity, Term};

#[derive(Clone)]
pub enum Encoding {
    Truth,
    /// A truth for each of these members, which is one key more.
    Set(Values),
    /// A true atom for just one of these values.
    Choice(Values),
    Number,
}

/// A key's table, which says best whether two keys can be equal, and its term.
pub type Key = (Fixed, Term);

/// An assignment, for each choice of the variables with which its condition holds.
pub type Write = Case<Assignment>;

#[derive(Clone)]
pub struct Assignment {
    pub variable: VariableId,
    pub keys: Vec<Key>,
    pub value: Leaf,
    /// Whether it may be made for several choices of its variables.
    pub is_looped: bool,
    pub span: Span,
}

fn is_discrete(domain: &Domain) -> bool {
    match domain {
        Domain::Bool | Domain::Member(_) => true,
        Domain::Optional(inner) => is_discrete(inner),
        Domain::Tuple(parts) => parts.iter().all(is_discrete),
        _ => false,
    }
}

impl Lifter<'_> {
    pub(super) fn declare_state(&mut self) -> Lifted<()> {
        let model = self.model;
        for variable in &model.variables {
            let domains = &model.slots[variable.slots.clone()];
            let encoding = match domains.first().unwrap_or(&Domain::Bool) {
                Domain::Bool => Encoding::Truth,
                Domain::Int | Domain::Number(_) | Domain::Range(..) => Encoding::Number,
                Domain::Set(inner) if is_discrete(inner) || domains.len() == 1 => {
                    Encoding::Set(self.values(inner.values(model))?)
                }
                domain if is_discrete(domain) => {
                    Encoding::Choice(self.values(domain.values(model))?)
                }
                _ => return Err(Unfit::Construct),
            };
            let name = &variable.signature.name;
            let symbol = self.draft.symbol(name, matches!(encoding, Encoding::Number));
            self.encodings.push((symbol, encoding));
            let keys =
                variable.signature.key_types().map(|ty| Values::new(model[ty].members.clone()));
            self.columns.push(keys.collect());
        }
        Ok(())
    }

    pub(super) fn facts(&self, state: &[Value]) -> Lifted<Vec<Fact>> {
        let mut facts = Vec::new();
        for (variable, (symbol, encoding)) in self.model.variables.iter().zip(&self.encodings) {
            for slot in variable.slots.clone().filter(|&slot| {
                !matches!((encoding, &state[slot]), (Encoding::Truth, Value::Bool(false)))
            }) {
                let key = self.model.entry(slot).1;
                let with =
                    |last: &Value| (*symbol, [&key[..], std::slice::from_ref(last)].concat(), None);
                match (encoding, &state[slot]) {
                    (Encoding::Truth, _) => facts.push((*symbol, key, None)),
                    (Encoding::Set(_), set) => {
                        facts.extend(set.items().unwrap_or_default().iter().map(with))
                    }
                    (Encoding::Choice(_), value) => facts.push(with(value)),
                    (Encoding::Number, Value::Number(number)) if number.decimal().is_some() => {
                        facts.push((*symbol, key, Some(*number)));
                    }
                    _ => return Err(Unfit::Construct),
                }
            }
        }
        Ok(facts)
    }

    /// The values of each key of a variable, a set's member included.
    pub(super) fn columns_of(&self, variable: VariableId) -> Vec<Values> {
        let mut columns = self.columns[variable.index()].clone();
        if let Encoding::Set(members) = &self.encodings[variable.index()].1 {
            columns.push(members.clone());
        }
        columns
    }

    /// The cases of a list of keys, without those that can never be in these columns.
    pub(super) fn keys(
        &mut self,
        keys: &[Vec<Case>],
        columns: &[Values],
    ) -> Lifted<Vec<Case<Vec<Key>>>> {
        if keys.len() != columns.len() {
            return Err(Unfit::Construct);
        }
        let mut each = Vec::new();
        for (cases, column) in keys.iter().zip(columns) {
            let mut terms = Vec::new();
            for case in cases {
                let Leaf::Fixed(table) = &case.value else { return Err(Unfit::Construct) };
                terms.extend(
                    self.term(table, column)
                        .map(|term| case.with(&term, (table.clone(), term.value.clone()))),
                );
            }
            each.push(terms);
        }
        product(&each)
    }

    pub(super) fn note_access(&mut self, variable: VariableId, keys: &[Key]) {
        let plain = |key: &Key| if let Term::Var(var) = key.1 { Some(var) } else { None };
        self.accesses.push((variable, keys.iter().map(plain).collect()));
    }

    pub(super) fn atom(&self, variable: VariableId, keys: &[Key]) -> Atom {
        let terms = keys.iter().map(|key| key.1.clone()).collect();
        Atom { symbol: self.encodings[variable.index()].0, terms }
    }

    pub(super) fn read(
        &mut self,
        variable: VariableId,
        keys: &[Vec<Case>],
        span: Span,
    ) -> Lifted<Vec<Case>> {
        let mut cases = Vec::new();
        for key in self.keys(keys, &self.columns_of(variable))? {
            let values =
                self.entry(variable, &key.value, self.visible.unwrap_or(self.writes.len()), span)?;
            cases.extend(values.iter().map(|value| key.with(value, value.value.clone())));
        }
        // Whatever is not among a set's possible members is not in it.
        if let Encoding::Set(_) = self.encodings[variable.index()].1 {
            return Ok(of_truth(self.truth(cases)?));
        }
        Ok(cases)
    }

    /// An entry's value after the first `seen` assignments.
    pub(super) fn entry(
        &mut self,
        variable: VariableId,
        keys: &[Key],
        seen: usize,
        span: Span,
    ) -> Lifted<Vec<Case>> {
        self.note_access(variable, keys);
        let mut cases = self.before(variable, keys);
        for at in 0..seen {
            let write = self.writes[at].clone();
            if write.value.variable != variable {
                continue;
            }
            let when = write.when.and(&self.same_keys(keys, &write.value.keys, span)?);
            let hit = self.close(Case { vars: write.vars, when, value: write.value.value });
            if write.value.is_looped && !hit.vars.is_empty() {
                return Err(Unfit::Construct);
            }
            cases = only_if(&!self.draft.exists(&hit.vars, hit.when.clone()), cases);
            cases.extend((hit.when != FALSE).then_some(hit));
            product(std::slice::from_ref(&cases))?;
        }
        Ok(cases)
    }

    fn before(&mut self, variable: VariableId, keys: &[Key]) -> Vec<Case> {
        let mut atom = self.atom(variable, keys);
        match self.encodings[variable.index()].1.clone() {
            Encoding::Truth | Encoding::Set(_) => of_truth(Formula::Atom(atom).given(&self.known)),
            Encoding::Number => vec![Case::always(Leaf::Number(Quantity::Read(atom)))],
            Encoding::Choice(values) if values.len() == 1 => vec![constant(values[0].clone())],
            Encoding::Choice(values) => {
                if let Some(term) = self.known_value(&atom) {
                    return vec![Case::always(Leaf::Fixed(self.of_term(&term)))];
                }
                let var = self.draft.var(&self.model[variable].signature.name, values, true);
                atom.terms.push(Term::Var(var));
                self.draft.vars[var.index()].entry = Some(atom.clone());
                vec![Case {
                    vars: vec![var],
                    when: Formula::Atom(atom),
                    value: Leaf::Fixed(self.variable(var)),
                }]
            }
        }
    }

    /// The value that the precondition says an entry has.
    pub(super) fn known_value(&self, entry: &Atom) -> Option<Term> {
        self.known.iter().find_map(|part| match part {
            Formula::Atom(atom)
                if atom.symbol == entry.symbol && atom.terms.starts_with(&entry.terms) =>
            {
                atom.terms.last().cloned()
            }
            _ => None,
        })
    }

    pub(super) fn same_keys(
        &mut self,
        ours: &[Key],
        theirs: &[Key],
        span: Span,
    ) -> Lifted<Formula> {
        let mut parts = Vec::new();
        for (our, their) in ours.iter().zip(theirs) {
            let is_plain = [our, their].iter().all(|key| self.as_term(&key.0).is_some());
            let settled = match is_plain {
                true => Some(self.relate(&our.0, Comparison::Equal, &their.0, span)?),
                false => self
                    .compared(&our.0, Comparison::Equal, &their.0, span)?
                    .only()
                    .map(|truth| (*truth == Value::Bool(true)).into()),
            };
            parts.push(settled.unwrap_or_else(|| Formula::same(our.1.clone(), their.1.clone())));
        }
        Ok(Formula::all(parts).given(&self.known))
    }
}
