//! Backtracing: from results, through the firings that led to them, to the elements of higher
//! states that they rest on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::identities::{Identities, Identity};
use super::results::Found;
use crate::arena::Handle;
use crate::decide::Goal;
use crate::memory::{Caveats, Evidence, Inst, InstId, Memory, PrefId, Visit};
use crate::rule::{ATTR, Condition, Expr, ID, Make, Pattern, Term, Test, VALUE, Var};
use crate::settings::{Chunking, Sort};
use crate::symbols::{Meaning, Symbols, Value, known};

/// A condition that matched an element of a higher state.
pub struct Ground<'a> {
    pub evidence: &'a Evidence,
    pub identities: [Option<Identity>; 3],
}

pub struct Negation<'a> {
    pub inst: &'a Inst,
    pub condition: &'a Condition,
    /// The condition with the values of its firing filled in.
    pub ground: Condition,
}

impl Negation<'_> {
    /// The names of its own variables; one without a name goes by its number. Soar keeps both of
    /// two negations that differ only in these, and so learns rules that are not duplicates.
    fn spelling(&self) -> Vec<Term> {
        let (mut names, inst) = (Vec::new(), self.inst);
        let is_own = |var: &Var| inst.bindings.get(var.index()).is_none_or(|&v| v == Value::NONE);
        self.condition.map(&mut |term| {
            if let Some(var) = term.var().filter(is_own) {
                let name = inst.body.as_ref().and_then(|body| body.vars.get(var.index()));
                let text = name.map(|name| name.text).filter(|&text| text != Value::NONE);
                names.push(text.map_or(term, Term::Const));
            }
            term
        });
        names
    }
}

pub struct Trace<'a> {
    pub memory: &'a Memory,
    pub symbols: &'a Symbols,
    chunking: &'a Chunking,
    goal: &'a Goal,
    pub level: u16,
    serial: u64,
    /// None if nothing is to be generalised.
    pub identities: Option<Identities>,
    pub grounds: Vec<Ground<'a>>,
    pub negations: Vec<Negation<'a>>,
    /// Tests beyond equality, each with its firing and its subject.
    pub constraints: Vec<(&'a Inst, Term, &'a Test)>,
    pub caveats: Caveats,
    /// Every negation, local or not.
    met: Vec<(&'a Inst, &'a Condition)>,
    /// The first ground for each timetag.
    firsts: FxHashMap<u64, usize>,
    open: Vec<InstId>,
}

/// Every test of the substate's `^superstate` is about the same two states.
const STATE: Option<Identity> = Some(Identity(0));
const SUPERSTATE: Option<Identity> = Some(Identity(1));

impl<'a> Trace<'a> {
    /// `serial` must differ from that of every earlier trace.
    pub fn new(
        memory: &'a Memory,
        symbols: &'a Symbols,
        chunking: &'a Chunking,
        goal: &'a Goal,
        serial: u64,
    ) -> Self {
        let identities = (chunking.learn != crate::settings::Learn::Never).then(|| {
            let mut identities = Identities::default();
            identities.allocate(2);
            identities
        });
        let (negations, constraints, caveats) = Default::default();
        let (grounds, open) = (Vec::with_capacity(32), Vec::with_capacity(32));
        let firsts = FxHashMap::with_capacity_and_hasher(56, Default::default());
        let level = memory.levels.level(goal.id);
        Self {
            memory,
            symbols,
            chunking,
            goal,
            level,
            serial,
            identities,
            grounds,
            negations,
            constraints,
            caveats,
            met: Vec::new(),
            firsts,
            open,
        }
    }

    pub fn explain(&mut self, results: &[Found]) {
        for result in results {
            self.open.push(self.memory.prefs[result.pref].inst);
            if let Some((parent, field)) = result.via
                && let (Some(child), Some(parent)) =
                    (self.made(result.pref, ID), self.made(parent, field))
            {
                self.join(Some(child), Some(parent));
            }
        }
        self.trace_open();
        self.keep_connected_negations();
    }

    /// Finds all the grounds and negations behind one firing.
    pub fn gather(&mut self, inst: InstId) {
        self.open.push(inst);
        self.trace_open();
    }

    fn trace_open(&mut self) {
        while let Some(inst) = self.open.pop() {
            self.trace(inst);
        }
    }

    /// After [`gather`](Self::gather): the negations, with the values of their firings filled in.
    pub fn ground_negations(&self) -> impl Iterator<Item = Condition> {
        self.met.iter().map(|(inst, condition)| fill_in(condition, &inst.bindings))
    }

    #[inline]
    fn visit(&mut self, inst: &Inst) -> Visit {
        if inst.visit.get().backtrace != self.serial {
            let base = self.identities.as_mut().map_or(0, |all| all.allocate(inst.bindings.len()));
            inst.visit.set(Visit { backtrace: self.serial, base, traced: false, linked: false });
        }
        inst.visit.get()
    }

    pub fn identity(&mut self, inst: &Inst, term: Term) -> Option<Identity> {
        let var = term.var().filter(|_| self.identities.is_some())?;
        Some(Identity(self.visit(inst).base + var.0))
    }

    fn join(&mut self, a: Option<Identity>, b: Option<Identity>) {
        if let Some(identities) = &mut self.identities {
            identities.join(a, b);
        }
    }

    /// The firing and the action that made a preference, unless they were not kept.
    pub fn action(&self, pref: PrefId) -> Option<(&'a Inst, &'a Make)> {
        let pref = &self.memory.prefs[pref];
        let inst = &self.memory.insts[pref.inst];
        Some((inst, inst.body.as_ref()?.actions.get(pref.action as usize)?.make()?))
    }

    /// The identity of a field of a preference; none if a constant or a function gave it.
    fn made(&mut self, pref: PrefId, field: usize) -> Option<Identity> {
        let (inst, make) = self.action(pref)?;
        let var = if field == ID { make.id.var() } else { make.exprs().nth(field - 1)?.var() };
        self.identity(inst, Term::Var(var?))
    }

    fn patterns(inst: &'a Inst) -> impl Iterator<Item = (&'a Evidence, Option<&'a Pattern>)> {
        let mut conditions = inst.body.as_ref().map_or(&[][..], |body| &body.conditions).iter();
        inst.evidence
            .iter()
            .map(move |evidence| (evidence, conditions.find_map(Condition::positive)))
    }

    fn tested(&mut self, inst: &Inst, pattern: Option<&Pattern>) -> [Option<Identity>; 3] {
        let base = self.visit(inst).base;
        let identity = |field: usize| Some(Identity(base + pattern?.terms[field].var()?.0));
        [identity(ID), identity(ATTR), identity(VALUE)]
    }

    fn trace(&mut self, id: InstId) {
        let inst = &self.memory.insts[id];
        let visit = self.visit(inst);
        let Some(body) = inst.body.as_ref().filter(|_| !visit.traced && inst.level > 1) else {
            return;
        };
        inst.visit.set(Visit { traced: true, ..visit });
        self.caveats.quiescence |= inst.caveats.quiescence;
        self.caveats.local_negation |= inst.caveats.local_negation;
        self.caveats.opaque |= inst.caveats.opaque;
        let selected = self.goal.winner.is_some() && self.memory.prefs[self.goal.winner].inst == id;
        for &reason in inst.selection.iter().chain(self.goal.reasons.iter().filter(|_| selected)) {
            self.open.push(
                self.memory.prefs[self.memory.at_level(reason, self.level).unwrap_or(reason)].inst,
            );
        }
        for (evidence, pattern) in Self::patterns(inst) {
            let mut identities = [None; 3];
            if let Some(pattern) = pattern.filter(|_| self.identities.is_some()) {
                identities = self.tested(inst, Some(pattern));
                self.constraints.extend(
                    pattern.tests.iter().map(|(field, test)| (inst, pattern.terms[*field], test)),
                );
            }
            if self.memory.levels.level(evidence.id()) < self.level && !self.is_copy(evidence) {
                self.add_ground(Ground { evidence, identities });
            } else {
                self.follow(evidence, identities);
            }
        }
        let negations = body.conditions.iter().filter(|condition| condition.positive().is_none());
        self.met.extend(negations.map(|condition| (inst, condition)));
    }

    /// As in Soar, a deep copy is explained by its original even after it has been returned.
    fn is_copy(&self, evidence: &Evidence) -> bool {
        self.goal.copies.contains(&evidence.id())
            && self.memory.at_level(evidence.pref, self.level).is_some()
    }

    /// Explains a local element by what made it.
    fn follow(&mut self, evidence: &Evidence, identities: [Option<Identity>; 3]) {
        if let Some(pref) = self.memory.at_level(evidence.pref, self.level) {
            self.open.push(self.memory.prefs[pref].inst);
            if self.identities.is_some() {
                self.unify(pref, identities);
            }
        } else if evidence.id() == self.goal.id {
            self.caveats.quiescence |= evidence.element.fields[ATTR] == known::QUIESCENCE;
            self.link_states(evidence, identities);
        }
    }

    fn link_states(&mut self, evidence: &Evidence, identities: [Option<Identity>; 3]) {
        if evidence.id() == self.goal.id && evidence.element.fields[ATTR] == known::SUPERSTATE {
            self.join(identities[ID], STATE);
            self.join(identities[VALUE], SUPERSTATE);
        }
    }

    fn unify(&mut self, pref: PrefId, tested: [Option<Identity>; 3]) {
        let Some((inst, make)) = self.action(pref) else { return };
        let base = self.visit(inst).base;
        for (made, tested) in
            [make.id.var(), make.attr.var(), make.value.var()].into_iter().zip(tested)
        {
            if made.is_some() || tested.is_some() {
                self.join(made.map(|var| Identity(base + var.0)), tested);
            }
        }
        make.exprs().for_each(|expr| self.fix_arguments(inst, expr));
    }

    /// A chunk cannot test what a function computes, so it tests the arguments' very values.
    fn fix_arguments(&mut self, inst: &Inst, expr: &Expr) {
        let Expr::Call(function, arguments) = expr else { return };
        for argument in arguments.iter().filter(|_| function.fixes_arguments()) {
            if let Expr::Term(term) = argument {
                let identity = self.identity(inst, *term);
                self.join(identity, None);
            }
            self.fix_arguments(inst, argument);
        }
    }

    fn add_ground(&mut self, ground: Ground<'a>) {
        let first =
            *self.firsts.entry(ground.evidence.element.timetag).or_insert(self.grounds.len());
        let repeated = first < self.grounds.len();
        if self.identities.is_none() {
            return self.grounds.extend((!repeated).then_some(ground));
        }
        if repeated && self.is_singleton(ground.evidence) {
            self.join(ground.identities[VALUE], self.grounds[first].identities[VALUE]);
        }
        if self.memory.prefs[ground.evidence.pref].level == self.level {
            self.inherit(ground.evidence.pref, ground.identities);
        }
        self.grounds.push(ground);
    }

    /// An element that was local when it was tested, and has since become a result, is not explained
    /// further. But the variables that it bound are still those of the firings that made it.
    fn inherit(&mut self, pref: PrefId, tested: [Option<Identity>; 3]) {
        let mut open = vec![(pref, tested)];
        while let Some((pref, tested)) = open.pop() {
            for (field, tested) in tested.into_iter().enumerate() {
                if let (Some(made), Some(_)) = (self.made(pref, field), tested) {
                    self.join(Some(made), tested);
                }
            }
            let inst = &self.memory.insts[self.memory.prefs[pref].inst];
            let visit = self.visit(inst);
            inst.visit.set(Visit { linked: true, ..visit });
            for (evidence, pattern) in Self::patterns(inst).filter(|_| !visit.linked) {
                let tested = self.tested(inst, pattern);
                self.link_states(evidence, tested);
                open.extend(
                    self.memory.at_level(evidence.pref, self.level).map(|pref| (pref, tested)),
                );
            }
        }
    }

    fn is_singleton(&self, evidence: &Evidence) -> bool {
        use known::{
            ATTRIBUTE, COMMAND, EPMEM, IMPASSE, INPUT_LINK, IO, OPERATOR, OUTPUT_LINK, RESULT,
            REWARD_LINK, SMEM, TYPE,
        };
        let [id, attr, value] = evidence.element.fields;
        if let Some([id_sort, value_sort]) = self.chunking.singletons.get(&attr) {
            return self.is_of(id, *id_sort) && self.is_of(value, *value_sort);
        }
        self.chunking.all_singletons && matches!(self.symbols.meaning(attr), Meaning::Text(_))
            || matches!(
                attr,
                TYPE | known::SUPERSTATE
                    | IO
                    | INPUT_LINK
                    | OUTPUT_LINK
                    | REWARD_LINK
                    | EPMEM
                    | SMEM
                    | COMMAND
                    | RESULT
            )
            || evidence.element.level != 0
                && !evidence.element.acceptable
                && matches!(attr, OPERATOR | IMPASSE | ATTRIBUTE)
    }

    fn is_of(&self, value: Value, sort: Sort) -> bool {
        let is_state = self.memory.state_level(value) != 0;
        let is_operator = || {
            let mut states = std::iter::successors(Some(Value::from(self.goal.id)), |&state| {
                self.memory.values(state, known::SUPERSTATE).next()
            });
            states.any(|state| self.memory.fact([state, known::OPERATOR, value]).is_some())
        };
        match sort {
            Sort::Any => true,
            Sort::State => is_state,
            Sort::Operator => value.is_id() && is_operator(),
            Sort::Identifier => value.is_id() && !is_state && !is_operator(),
            Sort::Constant => !value.is_id(),
        }
    }

    /// A negation about anything that the grounds do not mention is local: no rule can test it.
    fn keep_connected_negations(&mut self) {
        if self.met.is_empty() {
            return;
        }
        let mut known =
            FxHashSet::with_capacity_and_hasher(2 * self.grounds.len(), Default::default());
        for ground in &self.grounds {
            known.extend([ID, VALUE].map(|field| ground.evidence.element.fields[field]));
        }
        let mut reached = Vec::new();
        for &(inst, condition) in &self.met {
            reached.clear();
            if is_connected(condition, &inst.bindings, &known, &mut reached) {
                let ground = fill_in(condition, &inst.bindings);
                self.negations.push(Negation { inst, condition, ground });
            } else {
                self.caveats.local_negation = true;
            }
        }
        let mut seen = FxHashSet::default();
        let spelling = |negation: &Negation| self.identities.as_ref().map(|_| negation.spelling());
        let firsts: Vec<bool> =
            self.negations.iter().map(|n| seen.insert((&n.ground, spelling(n)))).collect();
        let mut firsts = firsts.into_iter();
        self.negations.retain(|_| firsts.next() == Some(true));
    }
}

/// `reached` holds what the enclosing conjunctive negations lead to.
fn is_connected(
    condition: &Condition,
    bindings: &[Value],
    known: &FxHashSet<Value>,
    reached: &mut Vec<Term>,
) -> bool {
    match condition {
        Condition::Present(pattern) | Condition::Absent(pattern) => {
            let [id, value] = [ID, VALUE].map(|field| filled(pattern.terms[field], bindings));
            let connected =
                reached.contains(&id) || matches!(id, Term::Const(id) if known.contains(&id));
            reached.extend(condition.positive().filter(|_| connected).map(|_| value));
            connected
        }
        Condition::NotAll(inner) => {
            let mut left: Vec<&Condition> = inner.iter().collect();
            loop {
                let before = left.len();
                left.retain(|inner| !is_connected(inner, bindings, known, reached));
                if left.len() == before || left.is_empty() {
                    return left.is_empty();
                }
            }
        }
    }
}

/// The value of `term`, if it has one.
fn filled(term: Term, bindings: &[Value]) -> Term {
    let value = term.var().and_then(|var| bindings.get(var.index()));
    value.filter(|&&value| value != Value::NONE).map_or(term, |&value| Term::Const(value))
}

/// A negation with its bound variables replaced by their values, and its own numbered from 0.
fn fill_in(condition: &Condition, bindings: &[Value]) -> Condition {
    let mut own = Vec::new();
    condition.map(&mut |term| match filled(term, bindings) {
        Term::Var(var) => {
            let place = own.iter().position(|&other| other == var).unwrap_or_else(|| {
                own.push(var);
                own.len() - 1
            });
            Term::Var(Var::new(place))
        }
        value => value,
    })
}
