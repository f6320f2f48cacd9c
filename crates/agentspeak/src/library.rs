//! An agent's plans, filed by the events that they may be relevant to.

use std::rc::Rc;

use polya_base::deep;
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::store::detach;
use crate::term::{Change, Kind, Place, Predicate, Symbol, Term};

pub struct Plan {
    /// The plan as written, with its label.
    pub term: Term,
    pub change: Change,
    pub trigger: Term,
    pub context: Option<Term>,
    /// After `<:`: the goal is pursued until this holds.
    pub condition: Option<Term>,
    pub code: Rc<Code>,
    /// A plan and its sub-plans number their variables together.
    pub variables: u32,
    pub atomic: bool,
    pub plans: Option<Library>,
}

#[derive(Clone, Default)]
pub struct Library {
    /// In the order in which they are tried.
    all: Vec<Rc<Plan>>,
    /// Each list also holds, in their places, the plans of `general` that bear on it.
    by_event: FxHashMap<(Change, Predicate), Vec<Rc<Plan>>>,
    /// Plans whose triggers are variables.
    general: FxHashMap<Change, Vec<Rc<Plan>>>,
    by_label: FxHashMap<Predicate, Rc<Plan>>,
    pub watches_goals: bool,
    pub watches_sleep: bool,
    pub reads_mail: bool,
}

impl Plan {
    /// `term` is a plan whose variables are numbered below `variables`.
    pub fn new(term: &Term, variables: u32, serial: &mut u32) -> Result<Rc<Self>, String> {
        let [label, trigger, context, body, condition, inner] = term.args() else {
            return Err(format!("`{}` is not a plan", term.brief()));
        };
        let Some((change, trigger)) = trigger.as_trigger() else {
            return Err(format!("`{}` is not a trigger", trigger.brief()));
        };
        let mut label = label.clone();
        if !label.is_literal() || label.head().is_some_and(|h| h.functor == Symbol::UNLABELLED) {
            *serial += 1;
            label =
                Term::atom(&format!("p__{serial}")).with_annotations(label.annotations().clone());
        }
        let mut plans = None;
        for plan in inner.items() {
            let plan = deep(|| Plan::new(plan, variables, serial))?;
            plans.get_or_insert_with(Library::default).file(plan);
        }
        Ok(Rc::new(Self {
            atomic: label.annotations().items().any(|one| one.is(Symbol::ATOMIC)),
            term: term.with_arg(0, label).braced(true),
            change,
            trigger: trigger.clone(),
            context: Some(context.clone()).filter(|context| !context.is(Symbol::TRUE)),
            condition: Some(condition.clone()).filter(|condition| !condition.is_nil()),
            code: Rc::new(Code::new(body)),
            variables,
            plans,
        }))
    }

    pub fn label(&self) -> &Term {
        &self.term.args()[0]
    }

    pub fn place(&self) -> Place {
        self.term.head().map(|head| head.place).unwrap_or_default()
    }

    /// Its variables must outlast its start, for its sub-plans or its condition.
    pub fn opens_scope(&self) -> bool {
        self.plans.is_some() || self.condition.is_some()
    }
}

impl Library {
    pub fn all(&self) -> &[Rc<Plan>] {
        &self.all
    }

    pub fn labelled(&self, label: &Term) -> Option<&Rc<Plan>> {
        self.by_label.get(&label.predicate()?)
    }

    /// The plans that may be relevant to an event, in order. Some may be for other changes.
    #[inline(always)]
    pub fn candidates(&self, change: Change, literal: &Term) -> &[Rc<Plan>] {
        let Some(predicate) = literal.predicate() else { return &self.all };
        let plans = self.by_event.get(&(change, predicate)).or_else(|| self.general.get(&change));
        plans.map_or(&[], Vec::as_slice)
    }

    pub fn handles(&self, change: Change, literal: &Term) -> bool {
        self.candidates(change, literal).iter().any(|plan| plan.change == change)
    }

    /// Adds a plan. Adding one again under the same label only adds to the label's annotations.
    pub fn add(&mut self, term: &Term, first: bool, serial: &mut u32) -> Result<(), String> {
        if term.kind() != Some(Kind::Plan) {
            return Err(format!("`{}` is not a plan", term.brief()));
        }
        let (term, variables) = detach(term.clone());
        let label = &term.args()[0];
        if let Some(old) = self.labelled(label).cloned() {
            if old.term != term.braced(true) {
                let name = label.with_annotations(Term::Nil);
                return Err(format!("another plan already has the label `{name}`"));
            }
            return self.relabel(&old, old.label().annotated(label.annotations().items().cloned()));
        }
        let plan = Plan::new(&term, variables, serial)?;
        if first {
            self.refile([plan].into_iter().chain(self.all.clone()));
        } else {
            self.file(plan);
        }
        Ok(())
    }

    /// The plan that differs from `term` at most in its label.
    pub fn twin(&self, term: &Term) -> Option<&Rc<Plan>> {
        let term = detach(term.clone()).0;
        self.all.iter().find(|plan| plan.term == term)
    }

    pub fn relabel(&mut self, old: &Rc<Plan>, label: Term) -> Result<(), String> {
        let new = Plan::new(&old.term.with_arg(0, label), old.variables, &mut 0)?;
        let all = self.all.clone();
        self.refile(
            all.into_iter().map(|plan| if Rc::ptr_eq(&plan, old) { new.clone() } else { plan }),
        );
        Ok(())
    }

    pub fn remove(&mut self, old: &Rc<Plan>) {
        self.refile(self.all.clone().into_iter().filter(|plan| !Rc::ptr_eq(plan, old)));
    }

    fn refile(&mut self, plans: impl Iterator<Item = Rc<Plan>>) {
        *self = Self::default();
        plans.for_each(|plan| self.file(plan));
    }

    fn file(&mut self, plan: Rc<Plan>) {
        let change = plan.change;
        if let Some(predicate) = plan.trigger.predicate() {
            let general = || self.general.get(&change).cloned().unwrap_or_default();
            self.by_event.entry((change, predicate)).or_insert_with(general).push(plan.clone());
            self.watches_sleep |= [Symbol::SLEEPING, Symbol::AWAKING].contains(&predicate.functor);
            self.reads_mail |= predicate.functor == Symbol::RECEIVED;
        } else {
            self.general.entry(change).or_default().push(plan.clone());
            let alike = self.by_event.iter_mut().filter(|((other, _), _)| *other == change);
            alike.for_each(|(_, plans)| plans.push(plan.clone()));
        }
        self.watches_goals |= change.is_state();
        self.by_label.extend(plan.label().predicate().map(|label| (label, plan.clone())));
        self.all.push(plan);
    }
}
