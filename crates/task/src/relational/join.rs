//! Semi-naive evaluation of Datalog rules, by indexed joins.
//!
//! A rule remembers how many rows of each of its atoms it has seen. Each time it runs, it finds just
//! the matches that use a newer row, so that it finds every match once.

use std::ops::Range;

use polya_base::{Budget, Limit, limits};
use polya_model::TypeId;

use super::database::Database;
use super::formula::{Atom, Term, UNBOUND};
use super::relation::{Relation, RelationId, Symbol};

#[derive(Clone, Debug)]
pub enum Filter {
    /// From a static relation.
    Absent(Atom),
    Equal(Term, Term, bool),
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub atoms: Vec<Atom>,
    pub filters: Vec<Filter>,
}

pub struct Rule {
    pub head: Atom,
    pub body: Body,
    pub types: Vec<TypeId>,
    /// Atoms over the head's variables, which hold whenever it does.
    also: Vec<Atom>,
    /// Atoms without variables that have yet to hold.
    gates: Vec<Atom>,
    /// For each atom of the body; `None` until the rule first runs.
    seen: Option<Vec<u32>>,
    /// Whether no two matches, of this rule or another, give the same head.
    distinct: bool,
    is_operator: bool,
}

/// Why evaluation stopped, and the head's relation in the rule that was running.
pub struct Stopped(pub Option<Limit>, pub RelationId);

/// One atom of a join.
struct Level<'r> {
    atom: &'r Atom,
    rows: Range<u32>,
    /// `None` to scan the rows.
    index: Option<usize>,
    key: Vec<Term>,
    /// Columns that bind a variable, and other columns that the index does not check.
    binds: Vec<(usize, usize)>,
    checks: Vec<(usize, Term)>,
    filters: Vec<&'r Filter>,
    /// The head is bound before this level, so one match is enough.
    existential: bool,
}

impl Filter {
    fn variables(&self) -> Vec<usize> {
        match self {
            Filter::Absent(atom) => atom.variables().collect(),
            Filter::Equal(a, b, _) => [a, b].into_iter().filter_map(|t| t.variable()).collect(),
        }
    }

    #[inline]
    fn passes(&self, database: &Database, values: &[Symbol]) -> bool {
        match self {
            Filter::Absent(atom) => {
                !database.relations[atom.relation.index()].contains(atom.row(values))
            }
            Filter::Equal(a, b, truth) => (a.value(values) == b.value(values)) == *truth,
        }
    }
}

/// Runs the rules to their fixpoint. Stops without a limit if an operator has too many rows.
pub fn evaluate(
    mut rules: Vec<Rule>,
    database: &mut Database,
    budget: &Budget,
) -> Result<(), Stopped> {
    let mut search = Search { budget, values: Vec::new(), found: Vec::new(), count: 0, work: 0 };
    loop {
        let mut changed = false;
        for rule in &mut rules {
            changed |= rule
                .run(database, &mut search)
                .map_err(|stop| Stopped(stop, rule.head.relation))?;
        }
        if !changed {
            return Ok(());
        }
        let can_grow = |atom: &Atom| !database.is_static(atom.relation);
        rules.retain(|rule| rule.seen.is_none() || rule.body.atoms.iter().any(can_grow));
    }
}

impl Rule {
    pub fn new(head: Atom, body: Body, types: Vec<TypeId>) -> Rule {
        let (also, gates, seen, distinct, is_operator) = Default::default();
        Rule { head, body, types, also, gates, seen, distinct, is_operator }
    }

    /// Marks the one rule that gives an operator's arguments.
    pub fn make_operator(&mut self, also: Vec<Atom>) {
        (self.also, self.is_operator) = (also, true);
    }

    /// Every variable of the head must be in an atom by now.
    pub fn prepare(&mut self) {
        let Body { atoms, filters } = &mut self.body;
        self.gates = atoms.extract_if(.., |atom| atom.variables().next().is_none()).collect();
        let bound = |variable| atoms.iter().any(|atom| atom.mentions(variable));
        filters.retain(|filter| filter.variables().into_iter().all(bound));
        self.distinct = self.is_operator
            && atoms.iter().flat_map(Atom::variables).all(|variable| self.head.mentions(variable));
    }

    /// Whether it found a match.
    fn run(
        &mut self,
        database: &mut Database,
        search: &mut Search<'_>,
    ) -> Result<bool, Option<Limit>> {
        while let Some(gate) = self.gates.last() {
            let relation = &mut database.relations[gate.relation.index()];
            relation.index(0..gate.terms.len());
            if !relation.contains(gate.row(&[])) {
                return Ok(false);
            }
            self.gates.pop();
        }
        let sizes =
            || self.body.atoms.iter().map(|atom| database.relations[atom.relation.index()].len());
        if sizes().any(|size| size == 0)
            || self.seen.as_ref().is_some_and(|seen| sizes().eq(seen.iter().copied()))
        {
            return Ok(false);
        }
        let sizes: Vec<u32> = sizes().collect();
        search.values.clear();
        search.values.resize(self.types.len(), UNBOUND);
        search.found.clear();
        search.count = 0;
        match self.seen.replace(sizes.clone()) {
            None => {
                self.join(sizes.iter().map(|&size| 0..size).collect(), None, database, search)?
            }
            Some(seen) => {
                for new in (0..sizes.len()).filter(|&at| seen[at] < sizes[at]) {
                    let rows = |at: usize| match at.cmp(&new) {
                        std::cmp::Ordering::Less => 0..seen[at],
                        std::cmp::Ordering::Equal => seen[at]..sizes[at],
                        std::cmp::Ordering::Greater => 0..sizes[at],
                    };
                    self.join((0..sizes.len()).map(rows).collect(), Some(new), database, search)?;
                }
            }
        }
        let arity = self.head.terms.len();
        for row in (0..search.count).map(|at| &search.found[at * arity..][..arity]) {
            let head = &mut database.relations[self.head.relation.index()];
            if self.distinct {
                head.push(row.iter().copied())
            } else {
                head.insert(row.iter().copied())
            }
            for atom in &self.also {
                database.relations[atom.relation.index()].insert(atom.row(row));
            }
        }
        Ok(search.count > 0)
    }

    fn join(
        &self,
        rows: Vec<Range<u32>>,
        first: Option<usize>,
        database: &mut Database,
        search: &mut Search<'_>,
    ) -> Result<(), Option<Limit>> {
        let mut fixed = self.body.filters.iter().filter(|filter| filter.variables().is_empty());
        if fixed.all(|filter| filter.passes(database, &[])) {
            let levels = self.plan(&rows, first, database);
            search.extend(self, &levels, database)?;
        }
        Ok(())
    }

    /// Orders the atoms, each time taking the one that should have the fewest matches.
    fn plan(
        &self,
        rows: &[Range<u32>],
        mut first: Option<usize>,
        database: &mut Database,
    ) -> Vec<Level<'_>> {
        let (mut bound, mut levels) = (vec![false; self.types.len()], Vec::new());
        let mut left = Vec::from_iter(0..rows.len());
        let mut filters: Vec<_> = self.body.filters.iter().map(|f| (f, f.variables())).collect();
        loop {
            // Each bound column is guessed to take an equal share off the logarithm of the size.
            let matches = |&at: &usize| {
                let atom = &self.body.atoms[at];
                let free = atom.variables().filter(|&variable| !bound[variable]).count();
                let size = (rows[at].len() as u64 + 1).pow(2).ilog2() as usize;
                (64 * size * free / atom.terms.len(), free)
            };
            let scanned = first.is_some();
            let Some(next) = first.take().or_else(|| left.iter().copied().min_by_key(matches))
            else {
                return levels;
            };
            left.retain(|&at| at != next);
            let atom = &self.body.atoms[next];
            let existential = self.head.variables().all(|variable| bound[variable]);
            let is_key =
                |&at: &usize| !scanned && atom.terms[at].variable().is_none_or(|v| bound[v]);
            let columns: Vec<usize> = (0..atom.terms.len()).filter(is_key).collect();
            let (mut binds, mut checks) = (Vec::new(), Vec::new());
            for (at, &term) in atom.terms.iter().enumerate().filter(|(at, _)| !columns.contains(at))
            {
                match term.variable().filter(|&v| !std::mem::replace(&mut bound[v], true)) {
                    Some(variable) => binds.push((at, variable)),
                    None => checks.push((at, term)),
                }
            }
            let relation = &mut database.relations[atom.relation.index()];
            let ready = filters.extract_if(.., |filter| filter.1.iter().all(|&v| bound[v]));
            levels.push(Level {
                atom,
                rows: rows[next].clone(),
                index: (!columns.is_empty()).then(|| relation.index(columns.iter().copied())),
                key: columns.iter().map(|&at| atom.terms[at]).collect(),
                binds,
                checks,
                filters: ready.map(|filter| filter.0).collect(),
                existential,
            });
        }
    }
}

struct Search<'a> {
    budget: &'a Budget,
    values: Vec<Symbol>,
    /// The new heads, end to end.
    found: Vec<Symbol>,
    count: usize,
    work: u32,
}

impl Search<'_> {
    /// Whether the values so far extend to a match.
    fn extend(
        &mut self,
        rule: &Rule,
        levels: &[Level<'_>],
        database: &Database,
    ) -> Result<bool, Option<Limit>> {
        let Some(level) = levels.first() else {
            let head = &database.relations[rule.head.relation.index()];
            if rule.distinct || !head.contains(rule.head.row(&self.values)) {
                self.found.extend(rule.head.row(&self.values));
                self.count += 1;
            }
            return Ok(true);
        };
        let relation = &database.relations[level.atom.relation.index()];
        let Some(index) = level.index else {
            return self.each(level.rows.clone(), relation, rule, levels, database);
        };
        let key = level.key.iter().map(|term| term.value(&self.values));
        let Some(bucket) = relation.find(index, key) else { return Ok(false) };
        let rows = relation.rows(index, bucket).take_while(|&row| row < level.rows.end);
        self.each(rows, relation, rule, levels, database)
    }

    #[inline]
    fn each(
        &mut self,
        rows: impl Iterator<Item = u32>,
        relation: &Relation,
        rule: &Rule,
        levels: &[Level<'_>],
        database: &Database,
    ) -> Result<bool, Option<Limit>> {
        let (level, mut matched) = (&levels[0], false);
        for row in rows.map(|at| relation.row(at)) {
            self.work += 1;
            if self.work == 1 << 14 {
                self.look_at_limits(rule, database)?;
            }
            let fits = level.binds.iter().all(|&(at, variable)| {
                self.values[variable] = row[at];
                database.rank(rule.types[variable], row[at]).is_some()
            });
            if fits
                && level.checks.iter().all(|&(at, term)| row[at] == term.value(&self.values))
                && level.filters.iter().all(|filter| filter.passes(database, &self.values))
                && if levels.len().is_multiple_of(32) {
                    polya_base::deep(|| self.extend(rule, &levels[1..], database))?
                } else {
                    self.extend(rule, &levels[1..], database)?
                }
            {
                matched = true;
                if level.existential {
                    break;
                }
            }
        }
        Ok(matched)
    }

    #[cold]
    fn look_at_limits(&mut self, rule: &Rule, database: &Database) -> Result<(), Option<Limit>> {
        self.work = 0;
        self.budget.check()?;
        self.budget.afford(database.bytes() + 3 * size_of_val(&self.found[..]))?;
        let rows = database.relations[rule.head.relation.index()].len() as usize;
        let rows = rows + if rule.distinct { self.count } else { 0 };
        if rule.is_operator && rows > limits::GROUND_OPERATORS { Err(None) } else { Ok(()) }
    }
}
