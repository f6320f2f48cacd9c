//! The delete relaxation of a Model, as Datalog rules.
//!
//! A rule's body keeps positive atoms, tests on static relations and equalities. A disjunction gets
//! a relation of its own. Everything else counts as true.

use polya_base::deep;
use polya_model::{DefId, Model, TypeId};

use super::database::{Database, Source};
use super::formula::{Atom, Change, Definition, Formula, Schema, Term};
use super::join::{Body, Filter, Rule};
use super::relation::{Relation, RelationId};

/// A helper relation is given up if it could have this many rows for each row of an atom.
const SPREAD: usize = 1 << 16;

pub struct Program<'a> {
    pub model: &'a Model,
    pub database: &'a mut Database,
    pub rules: Vec<Rule>,
}

fn over(relation: RelationId, variables: impl IntoIterator<Item = usize>) -> Atom {
    Atom { relation, terms: variables.into_iter().map(Term::Variable).collect() }
}

impl Program<'_> {
    /// Gives the relation of the operator's arguments, if it is joined.
    pub fn operator(&mut self, schema: &Schema, parameters: usize) -> Option<RelationId> {
        let (mut body, mut always) = (Body::default(), Vec::new());
        if !schema.joined {
            self.changes(&schema.changes, &schema.types, &body, None);
            return None;
        }
        let head =
            over(self.database.add(Source::Auxiliary, Relation::new(parameters)), 0..parameters);
        schema.guard.iter().for_each(|formula| self.relax(formula, &schema.types, &mut body));
        let applied = Body { atoms: vec![head.clone()], filters: Vec::new() };
        let (relation, first) = (head.relation, self.rules.len());
        self.rule(head, body, &schema.types);
        self.changes(&schema.changes, &schema.types, &applied, Some((parameters, &mut always)));
        self.rules[first].make_operator(always);
        Some(relation)
    }

    /// Adds that depend only on the parameters go to `always`, to be made with the operator's row.
    fn changes(
        &mut self,
        changes: &[Change],
        types: &[TypeId],
        body: &Body,
        mut always: Option<(usize, &mut Vec<Atom>)>,
    ) {
        for change in changes {
            match (change, &mut always) {
                (Change::Set(_, false), _) => {}
                (Change::Set(atom, true), Some((count, always)))
                    if atom.variables().all(|v| v < *count) =>
                {
                    always.push(atom.clone())
                }
                (Change::Set(atom, true), _) => self.rule(atom.clone(), body.clone(), types),
                (Change::Each(_, inner), _) => deep(|| self.changes(inner, types, body, None)),
                (Change::When(condition, inner), _) => {
                    let mut body = body.clone();
                    self.relax(condition, types, &mut body);
                    deep(|| self.changes(inner, types, &body, None));
                }
            }
        }
    }

    pub fn definition(&mut self, def: DefId, Definition { types, body }: &Definition) {
        let relation = self.database.relation(self.model, Source::Def(def));
        let head = over(relation, 0..self.model[def].parameters.len());
        self.database.unknown[relation.index()] = !self.any(&head, body, types);
    }

    /// Adds a rule for each disjunct of the formula, unless one of them allows too many rows.
    fn any(&mut self, head: &Atom, formula: &Formula, types: &[TypeId]) -> bool {
        let (mut pending, mut bodies) = (vec![formula], Vec::new());
        while let Some(formula) = pending.pop() {
            match formula {
                Formula::Junction(all, parts) if !all || parts.len() == 1 => pending.extend(parts),
                _ => {
                    let mut body = Body::default();
                    deep(|| self.relax(formula, types, &mut body));
                    bodies.push(body);
                }
            }
        }
        let spread = |atom: Option<&Atom>| {
            let free = head.variables().filter(|&at| atom.is_none_or(|atom| !atom.mentions(at)));
            free.map(|at| self.database.members(types[at]).len()).fold(1, usize::saturating_mul)
        };
        let narrow =
            |body: &Body| body.atoms.iter().map(Some).chain([None]).any(|a| spread(a) <= SPREAD);
        let affordable = bodies.iter().all(narrow);
        if affordable {
            bodies.into_iter().for_each(|body| self.rule(head.clone(), body, types));
        }
        affordable
    }

    fn relax(&mut self, formula: &Formula, types: &[TypeId], body: &mut Body) {
        match formula {
            Formula::Atom(atom, true) => body.atoms.push(atom.clone()),
            Formula::Atom(atom, false) if self.database.is_static(atom.relation) => {
                body.filters.push(Filter::Absent(atom.clone()))
            }
            Formula::Equal(a, b, truth) => body.filters.push(Filter::Equal(*a, *b, *truth)),
            Formula::Junction(all, parts) if *all || parts.len() == 1 => {
                parts.iter().for_each(|part| deep(|| self.relax(part, types, body)))
            }
            Formula::Junction(..) if !self.is_vacuous(formula) => {
                let mut free = Vec::new();
                formula.free(&mut free);
                free.sort_unstable();
                free.dedup();
                let head =
                    over(self.database.add(Source::Auxiliary, Relation::new(free.len())), free);
                if self.any(&head, formula, types) {
                    body.atoms.push(head);
                }
            }
            Formula::Quantified(false, _, inner) => deep(|| self.relax(inner, types, body)),
            _ => {}
        }
    }

    /// Whether the relaxation says nothing of the formula.
    fn is_vacuous(&self, formula: &Formula) -> bool {
        deep(|| match formula {
            Formula::Atom(atom, truth) => !truth && !self.database.is_static(atom.relation),
            Formula::Equal(..) => false,
            Formula::Junction(true, parts) => parts.iter().all(|part| self.is_vacuous(part)),
            Formula::Junction(false, parts) => parts.iter().any(|part| self.is_vacuous(part)),
            Formula::Quantified(universal, _, inner) => *universal || self.is_vacuous(inner),
            Formula::Other => true,
        })
    }

    fn rule(&mut self, head: Atom, body: Body, types: &[TypeId]) {
        self.rules.push(Rule::new(head, body, types.to_vec()));
    }

    /// Drops the atoms of unknown relations, and binds what is left unbound.
    pub fn finish(&mut self) {
        for rule in &mut self.rules {
            rule.body.atoms.retain(|atom| !self.database.unknown[atom.relation.index()]);
            for variable in rule.head.variables() {
                if !rule.body.atoms.iter().any(|atom| atom.mentions(variable)) {
                    let members = Source::Members(rule.types[variable]);
                    rule.body
                        .atoms
                        .push(over(self.database.relation(self.model, members), [variable]));
                }
            }
            rule.prepare();
        }
    }
}
