//! From an event to a plan on an intention's stack.

use std::mem;
use std::rc::Rc;

use super::{Failure, Reasoner};
use crate::intention::{Event, Frame, Intention, IntentionId, Scope, Trigger};
use crate::library::Plan;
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
    #[inline(always)]
    pub(super) fn deliberate(&mut self) {
        while let Some(event) = self.agent.next_event() {
            let (change, intention) = (event.trigger.change, event.intention);
            if self.agent.has_scopes && intention.is_none() && change.is_belief() {
                self.offer_to_scopes(&event.trigger);
            }
            let applicable = self.choose(&event);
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

    fn scope_for(&self, id: IntentionId, event: &Event) -> Option<Rc<Scope>> {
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

    #[inline(always)]
    fn choose(&mut self, event: &Event) -> Option<Applicable> {
        let (trigger, library) = (&event.trigger, self.agent.library.clone());
        let plans = library.candidates(trigger.change, &trigger.literal);
        if plans.is_empty() && !self.agent.has_scopes {
            return None;
        }
        self.current = event.intention;
        self.goal = (trigger.change == Change::Achieve).then(|| trigger.literal.clone());
        let inner = if self.agent.has_scopes { self.choose_in_scopes(event) } else { None };
        let found = inner.or_else(|| self.first_applicable(plans, trigger, None));
        (self.current, self.goal) = (None, None);
        found
    }

    #[cold]
    fn choose_in_scopes(&mut self, event: &Event) -> Option<Applicable> {
        let Trigger { change, ref literal, .. } = event.trigger;
        let innermost = self.scope_for(event.intention?, event);
        std::iter::successors(innermost, |scope| scope.outer.clone()).find_map(|scope| {
            let plans = scope.plan.plans.as_ref()?.candidates(change, literal);
            self.first_applicable(plans, &event.trigger, Some(&scope))
        })
    }

    #[inline]
    fn first_applicable(
        &mut self,
        plans: &[Rc<Plan>],
        trigger: &Trigger,
        scope: Option<&Rc<Scope>>,
    ) -> Option<Applicable> {
        for plan in plans.iter().filter(|plan| plan.change == trigger.change) {
            self.store.clear();
            match scope {
                Some(scope) => self.store.clone_from(&scope.bindings),
                None => _ = self.store.extend(plan.variables),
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
        let bindings = crate::actions::bindings(plan, self.store);
        let args = [event, intention, self.store.resolve(&plan.term, 0), bindings];
        let args = args.map(|arg| self.store.import(&arg));
        let selected = self.holds(&Term::new(Head::literal(Symbol::SELECT_OPTION), args), 0);
        self.store.undo(mark);
        selected
    }

    #[inline(always)]
    pub(super) fn adopt(&mut self, applicable: Applicable, event: Event) {
        let Applicable { plan, mut scope, offset } = applicable;
        let Event { mut trigger, intention, unwind } = event;
        let id = intention.unwrap_or_else(|| self.agent.intentions.start());
        if trigger.change == Change::Achieve {
            self.announce(&trigger, "executing", None);
        }
        let is_tail_call =
            trigger.change.is_goal() && self.is_tail_call(&self.agent.intentions[id], &trigger);
        let inherited = if is_tail_call { self.inherit_outputs(id, offset) } else { None };
        let replaces = inherited.is_some();
        let outputs = inherited.unwrap_or_else(|| self.store.resolve(&trigger.outputs, offset));
        if trigger.variables > 0 || !outputs.is_nil() {
            let literal = self.store.resolve(&trigger.literal, offset);
            trigger =
                Trigger::with_outputs(trigger.change, &literal, &self.store.resolve(&outputs, 0));
        }
        if plan.opens_scope() {
            scope = Some(Rc::new(Scope {
                plan: plan.clone(),
                bindings: self.store.clone(),
                outer: scope,
            }));
            self.agent.has_scopes = true;
        }
        if self.world.settings.trace || self.agent.library.watches_goals {
            self.report_adoption(id, &plan, &trigger, replaces);
        }
        let intention = &mut self.agent.intentions[id];
        if replaces && let Some(frame) = intention.restart(plan.clone()) {
            mem::swap(&mut frame.store, self.store);
            (frame.trigger, frame.outputs, frame.scope) = (trigger, outputs, scope);
        } else {
            let store = mem::replace(self.store, self.world.spare_stores.pop().unwrap_or_default());
            let (code, awaiting, blocks) = (plan.code.clone(), Term::Nil, Vec::new());
            let at = code.entry;
            intention.push(Frame {
                plan,
                code,
                at,
                store,
                trigger,
                outputs,
                awaiting,
                unwind,
                scope,
                blocks,
            });
        }
        self.agent.make_ready(id);
    }

    #[cold]
    fn report_adoption(&mut self, id: IntentionId, plan: &Plan, trigger: &Trigger, replaces: bool) {
        if let Some(caller) = self.agent.intentions[id].top().filter(|_| replaces) {
            let caller = caller.trigger.clone();
            self.conclude(&caller, "achieved");
            self.trace("drop", |_| (caller.brief(), "its last step takes its place".into()));
        }
        self.trace("adopt", |reasoner| {
            let mut reason = match reasoner.world.texts.file_and_line(plan.place()) {
                Some((file, line)) => format!("by the plan at {file}:{line}"),
                None => format!("by the plan {}", plan.label().with_annotations(Term::Nil)),
            };
            if let Some(context) = &plan.context {
                reason += &format!(", as {} holds", reasoner.store.resolve(context, 0).brief());
            }
            (trigger.brief(), format!("{reason}, in intention {}", id.number))
        });
    }

    /// A goal's last step that calls the same goal takes its frame, as in Jason. Deep in a stack, so
    /// does one in a longer loop, if no handler could miss the frame.
    #[inline(always)]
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

    /// The top frame's outputs, as terms of the callee's store. `None` if they hold a structure that
    /// is still being built: then the frame stays, as each call would copy that anew.
    #[inline]
    fn inherit_outputs(&mut self, id: IntentionId, offset: u32) -> Option<Term> {
        let caller = self.agent.intentions[id].top()?;
        if caller.outputs.is_nil() {
            return Some(Term::Nil);
        }
        let outputs = caller.store.resolve(&caller.outputs, 0);
        if !outputs.is_open() {
            return Some(outputs);
        } else if outputs.items().any(|one| one.is_open() && !matches!(one, Term::Variable(_))) {
            return None;
        }
        Some(outputs.map_variables(&mut |variable| {
            let is_it = |one: &Term| matches!(one, Term::Variable(v) if v.slot == variable.slot);
            match caller.awaiting.items().position(is_it) {
                Some(index) => Term::Variable(Variable { slot: offset + index as u32, ..variable }),
                None => self.store.fresh(),
            }
        }))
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
                let plans = plans.candidates(trigger.change, &trigger.literal);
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
