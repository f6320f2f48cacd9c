//! Identities: which variables, of all the firings in an explanation, stand for the same thing.
//!
//! They are worked out only when a result is explained, so a firing that leads to none pays nothing.

/// A variable of one firing. Joined identities share a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity(pub u32);

/// A union-find structure.
#[derive(Default)]
pub struct Identities {
    parents: Vec<u32>,
    /// By root: the explanation depends on its very value.
    literal: Vec<bool>,
}

impl Identities {
    /// Makes `count` identities, and returns the number of the first.
    pub fn allocate(&mut self, count: usize) -> u32 {
        let first = self.parents.len() as u32;
        self.parents.extend(first..first + count as u32);
        self.literal.resize(self.parents.len(), false);
        first
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn root(&mut self, Identity(mut at): Identity) -> usize {
        while self.parents[at as usize] != at {
            self.parents[at as usize] = self.parents[self.parents[at as usize] as usize];
            at = self.parents[at as usize];
        }
        at as usize
    }

    /// `None` is a constant, and what is joined to a constant is literal.
    pub fn join(&mut self, a: Option<Identity>, b: Option<Identity>) {
        match (a.map(|a| self.root(a)), b.map(|b| self.root(b))) {
            (Some(a), Some(b)) => {
                self.parents[a.max(b)] = a.min(b) as u32;
                self.literal[a.min(b)] |= self.literal[a.max(b)];
            }
            (Some(root), None) | (None, Some(root)) => self.literal[root] = true,
            (None, None) => {}
        }
    }

    pub fn is_literal(&self, root: usize) -> bool {
        self.literal[root]
    }
}
