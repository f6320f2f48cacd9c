//! From an event to a plan on an intention's stack.

use std::mem;
use std::rc::Rc;

use super::{Failure, Reasoner};
use crate::intention::{Event, Frame, Intention, IntentionId, Scope, Trigger};
use crate::library::{Library, Plan};
use crate::term::{Change, Head, Kind, Predicate, Symbol, Term, Variable};

/// An applicable plan, whose bindings are in the reasoner's store.
pub(super) struct Applicable {
    pub plan: Rc<Plan>,
    /// Where it was found; the agent's library if `None`.
    pub scope: Option<Rc<Scope>>,
    /// Where the event's variables are in the store.
    pub offset: u32,
}

/// From this depth on, a loop through several goals stops growing the stack.
const DEEP: usize = 1000;
/// The most goals in such a loop.
const LOOP: usize = 16;

impl Reasoner<'_, '_> {
    /// Handles the first event that matters.
    #[inline]
    pub(super) fn deliberate(&mut self) {
        while let Some(event) = self.agent.next_event() {
            let Event { trigger: Trigger { change, ref literal, .. }, intention, .. } = event;
            if self.agent.has_scopes && intention.is_none() && change.is_belief() {
                self.offer_to_scopes(&event.trigger);
            }
            let scope = intention.and_then(|id| self.scope_for(id, &event));
            let relevant = scope.is_some() || self.agent.library.handles(change, literal);
            let applicable = if relevant { self.choose(&event, scope) } else { None };
            let matters = applicable.is_some() || !change.is_belief() && !change.is_state();
            match (applicable, intention) {
                (Some(applicable), _) => self.adopt(applicable, event),
                (None, _) if matters => self.lack_plan(event),
                (None, Some(id)) => {
                    self.agent.intentions[id].top().into_iter().for_each(Frame::advance);
                    self.agent.make_ready(id);
                }
                (None, None) => {}
            }
            self.apply_controls();
            if matters || intention.is_some() {
                return;
            }
        }
    }

    #[inline]
    pub(super) fn scope_for(&self, id: IntentionId, event: &Event) -> Option<Rc<Scope>> {
        let frames = self.agent.intentions[id].frames();
        if event.trigger.change.is_failure() {
            return self.handler_scope(id, event.unwind);
        }
        frames.last()?.scope.clone()
    }

    /// Where to look for a handler of the goal that has `depth` frames under it.
    pub(super) fn handler_scope(&self, id: IntentionId, depth: usize) -> Option<Rc<Scope>> {
        let frames = self.agent.intentions[id].frames();
        let scope = |index: usize| frames.get(index)?.scope.clone();
        scope(depth).or_else(|| scope(depth.checked_sub(1)?))
    }

    /// Whether any plan in or around `scope` is filed under this event.
    pub(super) fn is_handled(&self, change: Change, literal: &Term, scope: Option<&Scope>) -> bool {
        let scopes = std::iter::successors(scope, |scope| scope.outer.as_deref());
        let libraries = scopes.filter_map(|scope| scope.plan.plans.as_ref());
        libraries.chain([&*self.agent.library]).any(|library| library.handles(change, literal))
    }

    #[inline]
    fn choose(&mut self, event: &Event, mut scope: Option<Rc<Scope>>) -> Option<Applicable> {
        let trigger = &event.trigger;
        self.store = self.world.spare_stores.pop().unwrap_or_default();
        self.current = event.intention;
        self.goal = (trigger.change == Change::Achieve).then(|| trigger.literal.clone());
        let mut found = None;
        while let Some(inner) = scope.filter(|_| found.is_none()) {
            let plans = inner.plan.plans.as_ref();
            found = plans.and_then(|plans| self.first_applicable(plans, trigger, Some(&inner)));
            scope = inner.outer.clone();
        }
        if found.is_none() {
            found = self.first_applicable(&self.agent.library.clone(), trigger, None);
        }
        (self.current, self.goal) = (None, None);
        if found.is_none() {
            let store = mem::take(&mut self.store);
            self.recycle(store);
        }
        found
    }

    #[inline]
    fn first_applicable(
        &mut self,
        library: &Library,
        trigger: &Trigger,
        scope: Option<&Rc<Scope>>,
    ) -> Option<Applicable> {
        for plan in library.candidates(trigger.change, &trigger.literal) {
            if plan.change != trigger.change {
                continue;
            }
            self.store.clear();
            match scope {
                Some(scope) => self.store.clone_from(&scope.bindings),
                None => drop(self.store.extend(plan.variables)),
            }
            let offset = self.store.extend(trigger.variables);
            if self.store.join_literal((&plan.trigger, 0), (&trigger.literal, offset))
                && plan.context.as_ref().is_none_or(|context| self.holds(context, 0))
                && (!self.agent.beliefs.selects_options || self.is_selected(plan, trigger))
            {
                return Some(Applicable { plan: plan.clone(), scope: scope.cloned(), offset });
            }
        }
        None
    }

    /// Asks the agent's rule `select__option(Event, Intention, Plan, Bindings)`.
    #[cold]
    fn is_selected(&mut self, plan: &Plan, trigger: &Trigger) -> bool {
        if !self.agent.beliefs.has(Predicate::new(Symbol::SELECT_OPTION, 4)) {
            return true;
        }
        let mark = self.store.mark();
        let event = Term::of(Kind::Trigger(trigger.change), [trigger.literal.clone()]);
        let intention = Term::Number(self.current.map_or(-1.0, |id| id.number.into()));
        let bindings = crate::actions::bindings(plan, &self.store);
        let args = [event, intention, self.store.resolve(&plan.term, 0), bindings];
        let args = args.map(|arg| self.store.import(&arg));
        let selected = self.holds(&Term::new(Head::literal(Symbol::SELECT_OPTION), args), 0);
        self.store.undo(mark);
        selected
    }

    #[inline]
    pub(super) fn adopt(&mut self, applicable: Applicable, event: Event) {
        let Applicable { plan, mut scope, offset } = applicable;
        let Event { mut trigger, intention, unwind } = event;
        let mut store = mem::take(&mut self.store);
        let id = intention.unwrap_or_else(|| self.agent.intentions.start());
        if trigger.change == Change::Achieve {
            self.announce(&trigger, "executing", None);
        }
        let mut outputs = store.resolve(&trigger.outputs, offset);
        if trigger.change.is_goal() && self.is_tail_call(&self.agent.intentions[id], &trigger) {
            outputs = self.replace_caller(id, &mut store, offset).unwrap_or(outputs);
        }
        if trigger.variables > 0 || !outputs.is_nil() {
            let (literal, outputs) =
                (store.resolve(&trigger.literal, offset), store.resolve(&outputs, 0));
            trigger = Trigger::with_outputs(trigger.change, &literal, &outputs);
        }
        if plan.opens_scope() {
            scope =
                Some(Rc::new(Scope { plan: plan.clone(), bindings: store.clone(), outer: scope }));
            self.agent.has_scopes = true;
        }

        self.trace("adopt", |reasoner| {
            let mut reason = match reasoner.world.texts.file_and_line(plan.place()) {
                Some((file, line)) => format!("by the plan at {file}:{line}"),
                None => format!("by the plan {}", plan.label().with_annotations(Term::Nil)),
            };
            if let Some(context) = &plan.context {
                reason += &format!(", as {} holds", store.resolve(context, 0).brief());
            }
            (trigger.brief(), format!("{reason}, in intention {}", id.number))
        });
        let (code, awaiting, blocks) = (plan.code.clone(), Term::Nil, Vec::new());
        let at = code.entry;
        let frame =
            Frame { plan, code, at, store, trigger, outputs, awaiting, unwind, scope, blocks };
        self.agent.intentions[id].push(frame);
        self.agent.make_ready(id);
    }

    /// A goal's last step that calls the same goal takes its frame, as in Jason. Deep in a stack, so
    /// does one in a longer loop, if no handler could miss the frame.
    #[inline]
    fn is_tail_call(&self, intention: &Intention, goal: &Trigger) -> bool {
        let [under @ .., caller] = intention.frames() else { return false };
        let Trigger { change, ref literal, .. } = caller.trigger;
        let is_in_loop = || {
            let mut near = under.iter().rev().take(LOOP);
            near.any(|frame| frame.trigger.literal.predicate() == literal.predicate())
                && !caller.plan.atomic
                && !self.agent.library.watches_goals
                && !self.is_handled(change.failed(), literal, caller.scope.as_deref())
        };
        caller.is_at_tail()
            && !caller.plan.opens_scope()
            && change.is_goal()
            && (literal.predicate() == goal.literal.predicate()
                || under.len() > DEEP && is_in_loop())
    }

    /// Pops the top frame, and gives its outputs as terms of the callee's `store`. If they hold a
    /// structure that is still being built the frame stays, as each call would copy it anew.
    #[inline]
    fn replace_caller(
        &mut self,
        id: IntentionId,
        store: &mut crate::store::Store,
        offset: u32,
    ) -> Option<Term> {
        let caller = self.agent.intentions[id].top()?;
        let mut outputs = caller.store.resolve(&caller.outputs, 0);
        if outputs.is_open() {
            if outputs
                .items()
                .any(|output| output.is_open() && !matches!(output, Term::Variable(_)))
            {
                return None;
            }
            outputs = outputs.map_variables(&mut |variable| {
                let is_it =
                    |one: &Term| matches!(one, Term::Variable(v) if v.slot == variable.slot);
                match caller.awaiting.items().position(is_it) {
                    Some(index) => {
                        Term::Variable(Variable { slot: offset + index as u32, ..variable })
                    }
                    None => store.fresh(),
                }
            });
        }
        let caller = self.agent.intentions[id].pop()?;
        self.conclude(&caller.trigger, "achieved");
        self.trace("drop", |_| (caller.trigger.brief(), "its last step takes its place".into()));
        self.recycle(caller.store);
        Some(outputs)
    }

    #[cold]
    fn lack_plan(&mut self, event: Event) {
        let Trigger { change, ref literal, .. } = event.trigger;
        if change == Change::Achieve && self.receive_by_default(literal) {
            return event.intention.into_iter().for_each(|id| self.succeed(id, usize::MAX));
        }
        let scope = event.intention.and_then(|id| self.scope_for(id, &event));
        let lack = if self.is_handled(change, literal, scope.as_deref()) {
            "applicable"
        } else {
            "relevant"
        };
        let mut message = format!("there is no {lack} plan for {}", event.trigger.brief());
        if change.is_failure() {
            let cause = literal.annotation(Symbol::new("error_msg")).map(Term::plain);
            message += &cause
                .filter(|why| !why.is_empty())
                .map_or_else(String::new, |why| format!(" ({why})"));
            return self.give_up(event.intention, None, &message);
        }
        match self.plan_in_spaces(&event.trigger) {
            Ok(Some(applicable)) => return self.adopt(applicable, event),
            Ok(None) => {}
            Err(why) => message = format!("{message}, and {why}"),
        }
        let failure = Failure::new(&format!("no_{lack}"), message);
        self.fail(event.intention, Some(event.trigger), failure);
    }

    /// Starts the sub-plans that react to a change of belief, each beside the intention it is in.
    #[cold]
    fn offer_to_scopes(&mut self, trigger: &Trigger) {
        for id in self.intentions_in_order() {
            let intention = &self.agent.intentions[id];
            if intention.scoped == 0 || intention.owner.is_some() {
                continue;
            }
            for (depth, scope) in scopes(intention).into_iter().rev() {
                let Some(plans) = &scope.plan.plans else { continue };
                let Some(applicable) = self.first_applicable(plans, trigger, Some(&scope)) else {
                    continue;
                };
                let frames = self.agent.intentions[id].frames()[..=depth].to_vec();
                let reaction = self.agent.intentions.start();
                let copy = &mut self.agent.intentions[reaction];
                frames.into_iter().for_each(|frame| copy.push(frame));
                (copy.owner, copy.floor) = (Some(id), depth + 1);
                let event =
                    Event { trigger: trigger.clone(), intention: Some(reaction), unwind: 0 };
                self.adopt(applicable, event);
                break;
            }
        }
    }

    /// Ends each goal whose condition (`<:`) has come to hold.
    #[cold]
    pub(super) fn check_conditions(&mut self) {
        let intentions = &self.agent.intentions;
        let scoped: Vec<_> = intentions.ids().filter(|&id| intentions[id].scoped > 0).collect();
        self.agent.has_scopes = !scoped.is_empty();
        for id in scoped {
            for (depth, scope) in self.agent.intentions.get(id).map(scopes).unwrap_or_default() {
                let Some(condition) = &scope.plan.condition else { continue };
                self.store.clone_from(&scope.bindings);
                if self.holds(condition, 0) {
                    self.end_goal(id, depth, "its goal condition holds");
                    break;
                }
            }
        }
    }
}

/// The scopes that an intention's frames opened, each with its frame's depth.
fn scopes(intention: &Intention) -> Vec<(usize, Rc<Scope>)> {
    let opening =
        intention.frames().iter().enumerate().filter(|(_, frame)| frame.plan.opens_scope());
    let scopes = opening.filter_map(|(depth, frame)| Some((depth, frame.scope.clone()?)));
    scopes.take(intention.scoped as usize).collect()
}
