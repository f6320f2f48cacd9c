//! Builds the nodes of exact schemas and definitions directly, visiting only what can be true.

use std::sync::Arc;

use polya_base::{Budget, Limit, Number, deep};
use polya_model::{DefId, ExprKind, Interpreter, Model, Step, TypeId, Value};
use rustc_hash::FxHashMap;

use super::database::{Database, Source};
use super::formula::{Atom, Change, Definition, Formula, Schema, Term, UNBOUND};
use super::relation::Symbol;
use crate::graph::{Bounds, FALSE, Graph, Node, NodeId, Op, TRUE};
use crate::storage::Storage;
use crate::{Action, Check};

/// With no more members than this, trying each is quicker than asking an index.
const FEW: usize = 6;

/// The definitions that are exact formulas, and their nodes so far.
#[derive(Clone, Debug, Default)]
pub struct Derivations {
    pub definitions: Vec<Option<Arc<Definition>>>,
    nodes: FxHashMap<(DefId, Vec<Symbol>), NodeId>,
    /// By the first definition of each.
    strata: FxHashMap<DefId, usize>,
    /// Recursive atoms that have been read, but have no body yet.
    undefined: Vec<(NodeId, DefId, Vec<Symbol>)>,
}

pub struct Instantiator<'a> {
    pub model: &'a Model,
    pub graph: &'a mut Graph,
    pub storage: &'a [Storage],
    pub database: &'a mut Database,
    pub derivations: &'a mut Derivations,
    pub budget: &'a Budget,
    pub work: u32,
}

/// The variables of one schema or definition.
struct Frame<'a> {
    types: &'a [TypeId],
    values: Vec<Symbol>,
}

impl<'a> Frame<'a> {
    fn new(types: &'a [TypeId], arguments: &[Symbol]) -> Self {
        let mut values = Vec::with_capacity(types.len());
        values.extend(arguments);
        values.resize(types.len(), UNBOUND);
        Frame { types, values }
    }
}

/// A cell, the truth that it is given, and when.
type Write = (NodeId, bool, NodeId);

impl Instantiator<'_> {
    /// The cost, unless working it out is an error.
    pub fn cost(&self, schema: &Schema, arguments: &[Value]) -> Option<Number> {
        let Some(cost) = &schema.cost else { return Some(self.model.default_cost()) };
        let value = match &cost.kind {
            ExprKind::Constant(value, _) => value.clone(),
            _ => Interpreter::new(self.model, self.budget).evaluate(cost, &[], arguments).ok()?,
        };
        if let Value::Number(cost) = value { (cost >= Number::ZERO).then_some(cost) } else { None }
    }

    /// The action for a row of the operator's join, unless it can never apply.
    pub fn action(
        &mut self,
        schema: &Schema,
        row: &[Symbol],
        step: Step,
        cost: Number,
    ) -> Result<Option<Action>, Limit> {
        let mut frame = Frame::new(&schema.types, row);
        let mut checks = Vec::with_capacity(schema.guard.len());
        for formula in &schema.guard {
            match self.node(formula, &mut frame)? {
                FALSE => return Ok(None),
                TRUE => {}
                node if matches!(self.graph[node], Node::Binary(Op::And, ..)) => {
                    checks.extend(self.graph.conjuncts(node).into_iter().map(Check::Require))
                }
                node => checks.push(Check::Require(node)),
            }
        }
        let mut writes = Vec::with_capacity(schema.changes.len());
        self.changes(&schema.changes, TRUE, &mut frame, &mut writes)?;
        writes.sort_unstable();
        let mut effects = Vec::with_capacity(writes.len());
        for same in writes.chunk_by(|a, b| a.0 == b.0) {
            let old = same[0].0;
            let new = match *same {
                [(_, truth, TRUE)] => NodeId(truth.into()),
                _ => {
                    let [deleted, added] = [false, true].map(|truth| {
                        self.graph.fold(Op::Or, same.iter().filter(|w| w.1 == truth).map(|w| w.2))
                    });
                    let kept = self.graph.and_not(old, deleted);
                    self.graph.or(added, kept)
                }
            };
            if let (&Node::Cell(cell), true) = (&self.graph[old], new != old) {
                effects.push((cell, new));
            }
        }
        self.define_atoms()?;
        let cost = if cost == Number::ONE { TRUE } else { self.graph.constant(cost) };
        Ok(Some(Action { step, checks, effects, cost, rank: 0 }))
    }

    /// The truth of a definition before the step, if it is exact and these arguments are its own.
    pub fn call(&mut self, def: DefId, arguments: &[Value]) -> Result<Option<NodeId>, Limit> {
        let Some(definition) = &self.derivations.definitions[def.index()] else { return Ok(None) };
        let symbol = |(value, &ty)| {
            self.database.find(value).filter(|&s| self.database.rank(ty, s).is_some())
        };
        let Some(row) = arguments.iter().zip(&definition.types).map(symbol).collect() else {
            return Ok(None);
        };
        let node = self.derived(def, row)?;
        self.define_atoms()?;
        Ok(Some(node))
    }

    fn changes(
        &mut self,
        changes: &[Change],
        when: NodeId,
        frame: &mut Frame<'_>,
        out: &mut Vec<Write>,
    ) -> Result<(), Limit> {
        for change in changes {
            match change {
                Change::Set(atom, truth) => out.push((self.atom(atom, frame)?, *truth, when)),
                Change::When(condition, inner) => {
                    let condition = self.node(condition, frame)?;
                    let when = self.graph.and(when, condition);
                    if when != FALSE {
                        deep(|| self.changes(inner, when, frame, out))?;
                    }
                }
                Change::Each(variable, inner) => {
                    let mut body = &inner[..];
                    while let [Change::Each(_, deeper)] = body {
                        body = deeper;
                    }
                    let needed =
                        if let [Change::When(needed, _)] = body { needed } else { &Formula::Other };
                    for symbol in self.candidates(*variable, needed, true, frame)? {
                        frame.values[*variable] = symbol;
                        deep(|| self.changes(inner, when, frame, out))?;
                    }
                    frame.values[*variable] = UNBOUND;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn node(&mut self, formula: &Formula, frame: &mut Frame<'_>) -> Result<NodeId, Limit> {
        match formula {
            Formula::Atom(atom, true) => self.atom(atom, frame),
            Formula::Atom(atom, false) => self.atom(atom, frame).map(|node| self.graph.not(node)),
            Formula::Equal(a, b, truth) => {
                Ok(NodeId(((a.value(&frame.values) == b.value(&frame.values)) == *truth).into()))
            }
            _ => deep(|| self.compound(formula, frame)),
        }
    }

    fn compound(&mut self, formula: &Formula, frame: &mut Frame<'_>) -> Result<NodeId, Limit> {
        let (&Formula::Junction(all, _) | &Formula::Quantified(all, ..)) = formula else {
            unreachable!("only exact formulas are instantiated")
        };
        let (op, neutral, decisive) =
            if all { (Op::And, TRUE, FALSE) } else { (Op::Or, FALSE, TRUE) };
        let mut nodes = Vec::new();
        let mut decides = |node: NodeId| {
            nodes.extend((node != neutral && node != decisive).then_some(node));
            node == decisive
        };
        match formula {
            Formula::Quantified(_, variable, body) => {
                for symbol in self.candidates(*variable, body, !all, frame)? {
                    frame.values[*variable] = symbol;
                    let node = self.node(body, frame)?;
                    frame.values[*variable] = UNBOUND;
                    if decides(node) {
                        return Ok(decisive);
                    }
                }
            }
            Formula::Junction(_, parts) => {
                for part in parts {
                    if decides(self.node(part, frame)?) {
                        return Ok(decisive);
                    }
                }
            }
            _ => {}
        }
        Ok(nodes.into_iter().reduce(|a, b| self.graph.binary(op, a, b)).unwrap_or(neutral))
    }

    #[inline]
    fn atom(&mut self, atom: &Atom, frame: &Frame<'_>) -> Result<NodeId, Limit> {
        let (database, at, row) = (&*self.database, atom.relation.index(), atom.row(&frame.values));
        Ok(match database.sources[at] {
            Source::State(variable) => {
                match database.slot(self.model, variable, row).map(|s| &self.storage[s]) {
                    Some(Storage::Scalar(_, cell)) => *cell,
                    _ => FALSE,
                }
            }
            Source::Def(def) => self.derived(def, row.collect())?,
            _ => NodeId(database.relations[at].contains(row).into()),
        })
    }

    fn derived(&mut self, def: DefId, row: Vec<Symbol>) -> Result<NodeId, Limit> {
        let relation = self.database.existing(Source::Def(def)).expect("it has rules").index();
        if !self.database.unknown[relation]
            && !self.database.relations[relation].contains(row.iter().copied())
        {
            return Ok(FALSE);
        }
        let key = (def, row);
        if let Some(&node) = self.derivations.nodes.get(&key) {
            return Ok(node);
        }
        let node = match self.model[def].stratum.first() {
            None => self.body(def, &key.1)?,
            Some(&first) => {
                let stratum = *self.derivations.strata.entry(first).or_insert_with(|| {
                    self.graph.strata.push(Vec::new());
                    self.graph.strata.len() - 1
                });
                let atom = self.graph.strata[stratum].len() as u32;
                let node = self
                    .graph
                    .insert(Node::Derived { stratum: stratum as u32, atom }, Bounds::TRUTH);
                self.graph.strata[stratum].push((node, FALSE));
                self.derivations.undefined.push((node, def, key.1.clone()));
                node
            }
        };
        self.derivations.nodes.insert(key, node);
        Ok(node)
    }

    fn body(&mut self, def: DefId, row: &[Symbol]) -> Result<NodeId, Limit> {
        self.spend(8)?;
        let definition = self.derivations.definitions[def.index()].clone().expect("it is exact");
        deep(|| self.node(&definition.body, &mut Frame::new(&definition.types, row)))
    }

    /// An atom stays on the list until it has its body, so a limit loses nothing.
    fn define_atoms(&mut self) -> Result<(), Limit> {
        while let Some((node, def, row)) = self.derivations.undefined.last().cloned() {
            let at = self.derivations.undefined.len() - 1;
            let body = self.body(def, &row)?;
            if let Node::Derived { stratum, atom } = self.graph[node] {
                self.graph.strata[stratum as usize][atom as usize].1 = body;
            }
            self.derivations.undefined.swap_remove(at);
        }
        Ok(())
    }

    fn spend(&mut self, work: usize) -> Result<(), Limit> {
        self.work += work.min(1 << 14) as u32;
        if self.work >= 1 << 14 {
            self.work = 0;
            self.budget.check()?;
            self.budget.afford(self.graph.bytes())?;
        }
        Ok(())
    }

    /// Members of the variable's type, in order: all for which `formula` can have this truth.
    fn candidates(
        &mut self,
        variable: usize,
        formula: &Formula,
        truth: bool,
        frame: &Frame<'_>,
    ) -> Result<Vec<Symbol>, Limit> {
        let ty = frame.types[variable];
        let size = self.database.members(ty).len();
        let support = (size > FEW).then(|| self.support(variable, formula, truth, frame, size));
        let symbols = match support.flatten() {
            None => self.database.members(ty).to_vec(),
            Some(mut symbols) => {
                symbols.retain(|&symbol| self.database.rank(ty, symbol).is_some());
                symbols.sort_unstable_by_key(|&symbol| self.database.rank(ty, symbol));
                symbols.dedup();
                symbols
            }
        };
        self.spend(1 + symbols.len()).map(|()| symbols)
    }

    /// As `candidates`, with repeats and strangers; `None` unless there are fewer than `limit`.
    fn support(
        &mut self,
        variable: usize,
        formula: &Formula,
        truth: bool,
        frame: &Frame<'_>,
        mut limit: usize,
    ) -> Option<Vec<Symbol>> {
        let (sought, values) = (Term::Variable(variable), &frame.values[..]);
        match formula {
            Formula::Atom(atom, own)
                if *own == truth && !self.database.unknown[atom.relation.index()] =>
            {
                let column = atom.terms.iter().position(|&term| term == sought)?;
                let relation = &mut self.database.relations[atom.relation.index()];
                let index = relation.index(
                    (0..atom.terms.len()).filter(|&at| atom.terms[at].value(values) != UNBOUND),
                );
                let Some(bucket) = relation.find(index, atom.row(values).filter(|&s| s != UNBOUND))
                else {
                    return Some(Vec::new());
                };
                let rows = relation.rows(index, bucket).map(|row| relation.row(row)[column]);
                ((bucket.len as usize) < limit).then(|| rows.collect())
            }
            Formula::Equal(a, b, own) if *own == truth && (*a == sought || *b == sought) => [a, b]
                .into_iter()
                .map(|term| term.value(values))
                .find(|&s| s != UNBOUND)
                .map(|s| vec![s]),
            Formula::Junction(all, parts) if *all == truth => {
                let mut best = None;
                // Static atoms tend to be the most telling, and cap the work on the others.
                let fixed = |part: &&Formula| matches!(part, Formula::Atom(atom, _) if self.database.is_static(atom.relation));
                let (first, second): (Vec<_>, Vec<_>) = parts.iter().partition(fixed);
                for part in first.into_iter().chain(second) {
                    if let Some(symbols) =
                        deep(|| self.support(variable, part, truth, frame, limit))
                    {
                        limit = symbols.len();
                        best = Some(symbols);
                    }
                    if limit <= 2 {
                        break;
                    }
                }
                best
            }
            Formula::Junction(_, parts) => parts.iter().try_fold(Vec::new(), |mut all, part| {
                all.extend(deep(|| self.support(variable, part, truth, frame, limit))?);
                (all.len() < limit).then_some(all)
            }),
            Formula::Quantified(all, _, body) if *all != truth => {
                deep(|| self.support(variable, body, truth, frame, limit))
            }
            _ => None,
        }
    }
}
