//! Production memory.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::normal::unordered_actions;
use super::{Action, Body, Condition, Expr, Fanouts, Make, Preference, Term, Var};
use crate::arena::{Arena, handles};
use crate::decide::Tuning;
use crate::rete::NodeId;
use crate::symbols::{Value, known};

handles!(RuleId);

/// A rule that may since have been excised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleRef {
    pub id: RuleId,
    serial: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    User,
    Default,
    Chunk,
    Template,
}

#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub kind: Kind,
    /// Set by `:o-support` or `:i-support`.
    pub persistent: Option<bool>,
    pub interrupt: bool,
    pub documentation: Option<String>,
}

/// Where a variable gets its value: which positive condition, and which field.
#[derive(Clone, Copy)]
pub struct Binder {
    pub var: Var,
    pub condition: u32,
    pub field: u8,
}

#[derive(Default)]
pub struct Rule {
    /// Empty once the rule is excised.
    pub name: Arc<str>,
    pub flags: Flags,
    pub body: Arc<Body>,
    /// Those of the variables that firing needs come first.
    pub binders: Vec<Binder>,
    pub needed: usize,
    /// The identifiers that actions augment, each once; `None` stands for the new ones.
    pub targets: Vec<Option<Binder>>,
    /// The identifiers that actions propose an operator for.
    pub proposes: Vec<Binder>,
    pub negates: bool,
    pub node: NodeId,
    /// Counts rules as they are added; tells a rule from an earlier one in the same place.
    serial: u32,
    /// Set if its one action is a numeric preference with a constant.
    pub tuning: Option<Tuning>,
    pub firings: u64,
    /// For a chunk: the rule that it stems from, and through how many rounds of learning.
    pub lineage: Option<(Arc<str>, u32)>,
    /// The last decision in which this rule led to duplicate chunks, and to how many.
    pub duplicates: (u64, u64),
}

impl Rule {
    pub fn new(name: &str, flags: Flags, body: Body) -> Self {
        let mut found = vec![None; body.vars.len()];
        for (condition, pattern) in body.positives().enumerate() {
            for (field, term) in pattern.terms.into_iter().enumerate() {
                if let Some(var) = term.var() {
                    let binder = Binder { var, condition: condition as u32, field: field as u8 };
                    found[var.index()].get_or_insert(binder);
                }
            }
        }
        let binder = |term: Term| found[term.var()?.index()];
        let makes = || body.actions.iter().filter_map(|action| action.make());
        let mut targets: Vec<_> = makes().map(|make| binder(make.id)).collect();
        targets.sort_by_key(|target| target.map(|binder| binder.var));
        targets.dedup_by_key(|target| target.map(|binder| binder.var));
        let proposals = makes().filter(|make| {
            make.preference == Preference::Acceptable
                && make.attr == Expr::Term(Term::Const(known::OPERATOR))
        });
        let mut needs = vec![flags.kind == Kind::Template; body.vars.len()];
        for action in &body.actions {
            action.each_term(&mut |term| {
                term.var().into_iter().for_each(|var| needs[var.index()] = true)
            });
        }
        let mut binders: Vec<Binder> = found.iter().flatten().copied().collect();
        binders.sort_by_key(|binder| !needs[binder.var.index()]);
        Self {
            name: name.into(),
            flags,
            targets,
            proposes: proposals.filter_map(|make| binder(make.id)).collect(),
            needed: binders.partition_point(|binder| needs[binder.var.index()]),
            binders,
            negates: body.conditions.iter().any(|c| !matches!(c, Condition::Present(_))),
            body: Arc::new(body),
            ..Self::default()
        }
    }

    /// The value of its numeric preference as written, if reinforcement learning can tune it.
    pub fn initial_value(&self) -> Option<Value> {
        match &self.body.actions[..] {
            [
                Action::Make(Make {
                    preference: Preference::Numeric,
                    referent: Some(Expr::Term(Term::Const(value))),
                    ..
                }),
            ] if self.flags.kind != Kind::Template => Some(*value),
            _ => None,
        }
    }

    pub fn descended(self, lineage: Option<(Arc<str>, u32)>) -> Self {
        Self { lineage, ..self }
    }
}

#[derive(Default)]
pub struct Rules {
    all: Arena<RuleId, Rule>,
    by_name: FxHashMap<Arc<str>, RuleId>,
    by_conditions: FxHashMap<u64, Vec<RuleId>>,
    added: u32,
    /// `rl --set chunk-stop off`: rules that differ only in their numeric preference are not duplicates.
    pub values_distinguish: bool,
    pub fanouts: Fanouts,
}

impl Rules {
    pub fn insert(&mut self, mut rule: Rule) -> RuleId {
        self.added = self.added.wrapping_add(1);
        rule.serial = self.added;
        let (name, hash) = (rule.name.clone(), FxBuildHasher.hash_one(&rule.body.conditions));
        let id = self.all.insert(rule);
        self.by_name.insert(name, id);
        self.by_conditions.entry(hash).or_default().push(id);
        id
    }

    pub fn remove(&mut self, id: RuleId) -> Rule {
        let rule = std::mem::take(&mut self.all[id]);
        self.all.release(id);
        self.by_name.remove(&rule.name);
        let hash = FxBuildHasher.hash_one(&rule.body.conditions);
        self.by_conditions.entry(hash).or_default().retain(|&other| other != id);
        rule
    }

    pub fn reference(&self, id: RuleId) -> RuleRef {
        RuleRef { id, serial: self[id].serial }
    }

    pub fn exists(&self, rule: RuleRef) -> bool {
        self[rule.id].serial == rule.serial
    }

    pub fn tuning(&self, rule: RuleRef) -> Option<Tuning> {
        self[rule.id].tuning.filter(|_| self.exists(rule))
    }

    pub fn named(&self, name: &str) -> Option<RuleId> {
        self.by_name.get(name).copied()
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.by_name.values().filter(|&&id| self[id].flags.kind == kind).count()
    }

    /// Every rule, oldest first.
    pub fn ids(&self) -> Vec<RuleId> {
        let mut ids: Vec<RuleId> = self.by_name.values().copied().collect();
        ids.sort_unstable_by_key(|&id| self[id].serial);
        ids
    }

    /// A rule with the same normal form. The order of actions counts between rules that people
    /// wrote, since it decides what is written first.
    pub fn duplicate(&self, body: &Body, kind: Kind) -> Option<RuleId> {
        let alike = self.by_conditions.get(&FxBuildHasher.hash_one(&body.conditions))?;
        alike.iter().copied().find(|&id| {
            let other = &self[id];
            let learned = kind == Kind::Chunk || other.flags.kind == Kind::Chunk;
            other.body.conditions == body.conditions
                && other.body.actions.len() == body.actions.len()
                && (other.flags.kind == Kind::Template) == (kind == Kind::Template)
                && (other.body.actions == body.actions
                    || !self.values_distinguish && differ_only_in_value(&other.body, body)
                    || learned && unordered_actions(&other.body) == unordered_actions(body))
        })
    }
}

/// Two rules that learning could tune to the same value count as one.
fn differ_only_in_value(a: &Body, b: &Body) -> bool {
    let ([Action::Make(a)], [Action::Make(b)]) = (&a.actions[..], &b.actions[..]) else {
        return false;
    };
    a.preference == Preference::Numeric
        && *a == Make { referent: a.referent.clone(), ..b.clone() }
        && [a, b].iter().all(|make| matches!(make.referent, Some(Expr::Term(Term::Const(_)))))
}

impl std::ops::Index<RuleId> for Rules {
    type Output = Rule;

    #[inline]
    fn index(&self, id: RuleId) -> &Rule {
        &self.all[id]
    }
}

impl std::ops::IndexMut<RuleId> for Rules {
    #[inline]
    fn index_mut(&mut self, id: RuleId) -> &mut Rule {
        &mut self.all[id]
    }
}
