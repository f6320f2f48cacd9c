//! What is left of a plan.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

/// Taking an action and copying a mind cost the same however long the plan is. Only the actions
/// that are left count for equality.
#[derive(Clone, Debug, Eq)]
pub struct Remaining<Action: PartialEq> {
    all: Option<Arc<[Action]>>,
    done: usize,
}

impl<Action: Clone + PartialEq> Remaining<Action> {
    pub const NONE: Self = Remaining { all: None, done: 0 };

    pub fn new(plan: Arc<[Action]>) -> Self {
        Remaining { all: Some(plan), done: 0 }
    }

    pub fn take_first(&mut self) -> Option<Action> {
        let action = self.first()?.clone();
        self.done += 1;
        Some(action)
    }

    pub fn clear(&mut self) {
        *self = Self::NONE;
    }
}

impl<Action: PartialEq> Deref for Remaining<Action> {
    type Target = [Action];

    fn deref(&self) -> &[Action] {
        self.all.as_ref().map_or(&[], |all| &all[self.done..])
    }
}

impl<Action: PartialEq> PartialEq for Remaining<Action> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<Action: PartialEq + Hash> Hash for Remaining<Action> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (**self).hash(hasher);
    }
}
