//! Firing: from a match to preferences.

use std::sync::Arc;

use crate::agent::Agent;
use crate::functions::Call;
use crate::host::Host;
use crate::limits;
use crate::memory::{Evidence, InstId, Pref, PrefId};
use crate::rete::Match;
use crate::rule::{
    ATTR, Action, Body, Condition, Expr, Kind, Make, Pattern, Preference, RuleId, Term, Var,
};
use crate::stop::{Overrun, Stop};
use crate::symbols::{Value, known};

/// The firings in one wave between two looks at the limits.
const LONG_WAVE: u64 = 1 << 10;

#[derive(Default)]
pub struct Firer {
    pub firings: u64,
    /// The preferences of this round of firing. They enter memory together.
    pub fresh: Vec<PrefId>,
    /// What `deep-copy` has made in this action: each copy, and the element that it copies.
    pub copies: Vec<([Value; 3], Evidence)>,
    pub generated_symbols: u64,
    bindings: Vec<Value>,
    batch: Vec<Match>,
    arguments: Vec<Vec<Value>>,
}

/// One firing under way.
struct Firing<'a> {
    rule: RuleId,
    body: &'a Body,
    inst: InstId,
    level: u16,
    persistent: bool,
    /// An action has added to a higher state.
    returns: bool,
    bindings: &'a mut [Value],
    host: &'a mut dyn Host,
}

impl Agent {
    /// Fires the state's matches of one support, except those that would change a state at `barrier`
    /// or above.
    #[inline(never)]
    pub(crate) fn fire_all(
        &mut self,
        level: u16,
        persistent: bool,
        barrier: u16,
        host: &mut dyn Host,
    ) {
        let mut batch = std::mem::take(&mut self.firer.batch);
        let mut postponed = Vec::new();
        let mut due = self.firer.firings + LONG_WAVE;

        // A chunk that is learned on the way may bring more matches.
        while let waiting = &mut self.stack[level].agenda.matches[usize::from(persistent)]
            && !waiting.is_empty()
        {
            std::mem::swap(&mut batch, waiting);
            for &found in &batch {
                if self.firer.firings >= due && !self.goes_on(&mut due) {
                    postponed.push(found);
                } else if self.rete.is_pending(found) {
                    self.rete.elements(found, &mut self.inbox.wmes);
                    if barrier != 0 && self.reaches(found.rule, barrier) {
                        postponed.push(found);
                        self.observe_postponed(found.rule);
                    } else {
                        self.fire(found, level, persistent, host);
                    }
                }
            }
            batch.clear();
        }
        if !postponed.is_empty() {
            self.stack[level].agenda.matches[usize::from(persistent)].append(&mut postponed);
        }
        self.firer.batch = batch;
        self.assert_fresh();
    }

    /// Whether a long wave is still within the limits. If so, it is next `due` a while later.
    #[cold]
    fn goes_on(&mut self, due: &mut u64) -> bool {
        let within = match self.cycle.stop {
            Some(Stop::Overrun(overrun)) => Err(overrun),
            _ if self.firer.fresh.len() > limits::PREFERENCES => Err(Overrun::Preferences),
            _ => self.check_budget(),
        };
        match within {
            Ok(()) => *due += LONG_WAVE,
            Err(overrun) => self.request_stop(Stop::Overrun(overrun)),
        }
        within.is_ok()
    }

    fn reaches(&self, rule: RuleId, level: u16) -> bool {
        let targets =
            self.rules[rule].targets.iter().flatten().filter_map(|&target| self.bound(target).id());
        self.rules[rule].flags.kind != Kind::Template
            && targets.into_iter().any(|id| self.memory.levels.level(id) <= level)
    }

    /// Rejects go first, so that a value that is rejected and made in one wave stays.
    fn assert_fresh(&mut self) {
        if self.observer.on {
            self.observe_preferences();
        }
        if self.activation.on {
            self.refer_to_asserted();
        }
        let removes = |pref: &Pref| pref.persistent && pref.kind == Preference::Reject;
        for &id in &self.firer.fresh {
            let pref = &self.memory.prefs[id];
            if removes(pref)
                && let Some(fact) = self.memory.fact(pref.fields)
            {
                self.memory.withdraw_all(fact);
            }
        }
        // Last to first, as in Soar: so of two supports in one wave, the first explains the element.
        for &id in self.firer.fresh.iter().rev() {
            let pref = &self.memory.prefs[id];
            if !removes(pref) && (pref.persistent || self.memory.insts[pref.inst].holds) {
                if pref.level > 1 {
                    self.stack[pref.level].prefs.push(id);
                }
                self.memory.assert(id);
            }
        }
        self.firer.fresh.clear();
    }

    /// The match's elements are in the inbox.
    #[inline(never)]
    fn fire(&mut self, found: Match, level: u16, persistent: bool, host: &mut dyn Host) {
        self.firer.firings += 1;
        self.rules[found.rule].firings += 1;
        let inst = self.memory.new_inst(self.stack[level].id, level);
        self.rete.set_fired(found, inst);
        if self.activation.on {
            self.note_firing(inst);
        }
        if self.observer.on {
            self.observe_firing(found.rule, inst, persistent, host);
        }
        let rule = &self.rules[found.rule];
        let (body, source) = (rule.body.clone(), self.rules.reference(found.rule));
        self.memory.insts[inst].rule = source;
        let mut bindings = std::mem::take(&mut self.firer.bindings);
        bindings.clear();
        bindings.resize(body.vars.len(), Value::NONE);
        // A firing in a substate may have to be explained, which takes every variable.
        for &binder in if level > 1 { &rule.binders } else { &rule.binders[..rule.needed] } {
            bindings[binder.var.index()] = self.bound(binder);
        }
        if rule.flags.kind == Kind::Template {
            return self.instantiate_template(found.rule, &bindings);
        }
        if level > 1 {
            self.record_evidence(inst, found.tests_operator);
        }
        let first = self.firer.fresh.len();
        let mut firing = Firing {
            rule: found.rule,
            body: &body,
            inst,
            level,
            persistent,
            returns: false,
            bindings: &mut bindings,
            host,
        };
        for (index, action) in body.actions.iter().enumerate() {
            match action {
                Action::Call(call) => drop(self.evaluate(call, level, &mut firing)),
                Action::Make(make) => drop(self.make(make, index as u32, &mut firing)),
            }
            self.firer.copies.clear();
        }
        let returns = firing.returns;
        if level > 1 {
            let record = &mut self.memory.insts[inst];
            match record.bindings.get_mut(..bindings.len()) {
                // Copying has added variables after these.
                Some(first) => first.copy_from_slice(&bindings),
                None => record.bindings.extend_from_slice(&bindings),
            }
            record.body.get_or_insert(body);
        }
        if returns {
            // A rule can excise itself through `cmd`.
            let rule = self.rules.exists(source).then_some(found.rule);
            self.learn(rule, inst, first, host);
        }
        self.firer.bindings = bindings;
    }

    fn record_evidence(&mut self, inst: InstId, tests_operator: bool) {
        let mut evidence = std::mem::take(&mut self.memory.insts[inst].evidence);
        evidence.extend(self.inbox.wmes.iter().map(|&wme| self.memory.evidence(wme)));
        let record = &mut self.memory.insts[inst];
        record.evidence = evidence;
        let goal = &self.stack[record.level];
        if goal.prohibits || tests_operator && !goal.reasons.is_empty() {
            self.record_selection(inst);
        }
    }

    #[inline(never)]
    fn record_selection(&mut self, inst: InstId) {
        let mut selection = std::mem::take(&mut self.memory.insts[inst].selection);
        let record = &self.memory.insts[inst];
        let goal = &self.stack[record.level];
        for tested in record
            .evidence
            .iter()
            .filter(|e| e.element.fields[ATTR] == known::OPERATOR && e.id() == goal.id)
        {
            if !tested.element.acceptable {
                selection.extend(&goal.reasons);
            }
            if goal.prohibits && selection.is_empty() {
                let prefs =
                    self.memory.proposals(goal.id).flat_map(|fact| self.memory.prefs_of(fact));
                selection.extend(
                    prefs.filter(|&pref| self.memory.prefs[pref].kind == Preference::Prohibit),
                );
            }
        }
        self.memory.insts[inst].selection = selection;
    }

    /// `None` if the action is skipped.
    #[inline]
    fn make(&mut self, make: &Make, action: u32, firing: &mut Firing) -> Option<()> {
        let subject = self.term(make.id, firing.level, firing);
        let Some(id) = subject.id() else { return self.not_an_identifier(subject, firing) };
        let level = self.memory.levels.level(id);
        firing.returns |= level < firing.level;
        let attr = self.evaluate(&make.attr, level, firing)?;
        let value = self.evaluate(&make.value, level, firing)?;
        let (mut kind, mut referent) = (make.preference, Value::NONE);
        if let Some(expr) = &make.referent {
            referent = self.evaluate(expr, level, firing)?;
            if kind == Preference::Equivalent && self.symbols.as_float(referent).is_some() {
                kind = Preference::Numeric;
            }
        }
        if !matches!(kind, Preference::Acceptable | Preference::Reject) {
            match self.memory.levels.state_level(id) {
                0 => {
                    return self.complain(
                        firing,
                        "only a state's operator takes preferences other than + and -",
                    );
                }
                level => self.stack[level].prohibits |= kind == Preference::Prohibit,
            }
        }
        let pref = self.memory.new_pref(Pref {
            fields: [subject, attr, value],
            referent,
            kind,
            persistent: firing.persistent,
            inst: firing.inst,
            action,
            ..Pref::default()
        });
        self.firer.fresh.push(pref);
        if !self.firer.copies.is_empty() {
            self.make_copies(self.memory.prefs[pref], firing);
        }
        Some(())
    }

    #[cold]
    fn not_an_identifier(&mut self, subject: Value, firing: &mut Firing) -> Option<()> {
        let subject = self.symbols.plain(subject);
        self.complain(firing, &format!("an action adds to {subject}, which is not an identifier"))
    }

    /// The action is skipped.
    #[cold]
    fn complain<T>(&mut self, firing: &mut Firing, complaint: &str) -> Option<T> {
        self.warn(firing.host, format!("in {}: {complaint}", self.rules[firing.rule].name));
        None
    }

    /// A variable that is not bound gets a new identifier, at `level`.
    #[inline(always)]
    fn term(&mut self, term: Term, level: u16, firing: &mut Firing) -> Value {
        let var = match term {
            Term::Const(value) => return value,
            Term::Var(var) => var.index(),
        };
        if firing.bindings[var] == Value::NONE {
            firing.bindings[var] =
                self.memory.new_id(firing.body.vars[var].letter, level, &mut self.symbols).into();
        }
        firing.bindings[var]
    }

    #[inline(always)]
    fn evaluate(&mut self, expr: &Expr, level: u16, firing: &mut Firing) -> Option<Value> {
        match expr {
            Expr::Term(term) => Some(self.term(*term, level, firing)),
            Expr::Call(function, arguments) => self.call(*function, arguments, level, firing),
        }
    }

    #[inline(never)]
    fn call(
        &mut self,
        function: crate::functions::Function,
        exprs: &[Expr],
        level: u16,
        firing: &mut Firing,
    ) -> Option<Value> {
        let mut arguments = self.firer.arguments.pop().unwrap_or_default();
        for expr in exprs {
            arguments.push(self.evaluate(expr, level, firing)?);
        }
        let result = function.run(&mut Call {
            agent: self,
            host: firing.host,
            arguments: &arguments,
            level,
        });
        arguments.clear();
        self.firer.arguments.push(arguments);
        result.unwrap_or_else(|why| {
            self.complain(firing, &format!("({} ...) {why}", function.name()))
        })
    }

    /// Makes preferences for what `deep-copy` copied. In a substate they are explained, as in Soar, as
    /// if the rule had matched each original and made it again.
    #[cold]
    fn make_copies(&mut self, root: Pref, firing: &Firing) {
        let inst = &mut self.memory.insts[firing.inst];
        let mut body = inst.body.take().map_or_else(|| firing.body.clone(), Arc::unwrap_or_clone);
        let mut bindings = std::mem::take(&mut inst.bindings);
        if bindings.is_empty() {
            bindings.extend_from_slice(firing.bindings);
        }
        let mut vars = rustc_hash::FxHashMap::<Value, Var>::default();
        if let Action::Make(make) = &mut body.actions[root.action as usize]
            && let Expr::Call(_, arguments) = &make.value
            && let Some(var) = arguments.first().and_then(Expr::var)
        {
            vars.insert(firing.bindings[var.index()], var);
            make.value = Expr::Term(Term::Var(var));
        }
        let explained = inst.level > 1;
        for (fields, original) in std::mem::take(&mut self.firer.copies) {
            let terms = original.element.fields.map(|value| match value.id() {
                None => Term::Const(value),
                Some(id) => Term::Var(*vars.entry(value).or_insert_with(|| {
                    bindings.push(value);
                    body.new_var(self.symbols.name(id).letter.to_ascii_lowercase())
                })),
            });

            let (kind, action) = (Preference::Acceptable, body.actions.len() as u32);
            let [attr, value] = [terms[1], terms[2]].map(Expr::Term);
            body.conditions.push(Condition::Present(Pattern::new(terms, false)));
            body.actions.push(Action::Make(Make {
                id: terms[0],
                attr,
                value,
                preference: kind,
                referent: None,
            }));
            self.memory.insts[firing.inst].evidence.extend(explained.then_some(original));
            self.firer.fresh.push(self.memory.new_pref(Pref {
                fields,
                referent: Value::NONE,
                kind,
                action,
                ..root
            }));
        }
        if explained {
            let inst = &mut self.memory.insts[firing.inst];
            (inst.body, inst.bindings, inst.owns_body) = (Some(Arc::new(body)), bindings, true);
        }
    }
}
