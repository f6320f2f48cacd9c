//! Choosing a set: one element at a time, so that a bound on its size or weight prunes early.

use polya_model::{Domain, Value};

use super::Grounder;
use crate::GroundError;
use crate::graph::{FALSE, NodeId, TRUE};
use crate::symbolic::Symbolic;

/// Sets of no more members than this are simply all tried.
const FEW_MEMBERS: usize = 4;
/// A limit on size is looked for up to here; beyond it, the element-wise probes find it.
const LARGEST_PROBED: usize = 4;

struct Subsets<'v> {
    members: &'v [Value],
    /// Each member, and whether it is in: `TRUE`, `FALSE`, or an unknown if not yet decided.
    entries: Vec<(NodeId, Symbolic)>,
    largest: usize,
    chosen: Vec<Value>,
}

impl Grounder<'_, '_> {
    pub(super) fn subsets(&mut self, members: &[Value]) -> Result<(), GroundError> {
        let mut undecided = |member| {
            (
                self.executor.unknown(&Domain::Bool).and_then(|truth| truth.node()).unwrap_or(TRUE),
                self.executor.lift(member),
            )
        };
        let entries = members.iter().map(&mut undecided).collect();
        let mut subsets = Subsets { members, entries, largest: members.len(), chosen: Vec::new() };
        if members.len() > FEW_MEMBERS {
            subsets.largest = self.largest(&subsets)?;
        }
        self.grow(&mut subsets, 0)
    }

    /// The most members that the set can usefully have.
    fn largest(&mut self, subsets: &Subsets<'_>) -> Result<usize, GroundError> {
        let parameter = &self.operator.parameters[self.step.arguments.len()];
        let Domain::Set(element) =
            self.interpreter().resolve(&parameter.domain, &self.step.arguments)?
        else {
            return Ok(subsets.largest);
        };
        // Any set of more than `size` is `size + 1` unknown members, and perhaps others.
        let mut entries = subsets.entries.clone();
        for size in 0..=LARGEST_PROBED {
            entries.extend(self.executor.unknown(&element).map(|member| (TRUE, member)));
            if self.rules_out(Symbolic::Set(entries[..].into()))? {
                return Ok(size);
            }
        }
        Ok(subsets.largest)
    }

    /// Tries the set chosen so far, and then each way to add members from `next` on.
    fn grow(&mut self, subsets: &mut Subsets<'_>, next: usize) -> Result<(), GroundError> {
        self.choose(Value::set(subsets.chosen.iter().cloned()))?;
        if subsets.chosen.len() == subsets.largest {
            return Ok(());
        }
        let undecided = subsets.entries.clone();
        let probing =
            subsets.members.len() > FEW_MEMBERS && subsets.chosen.len() + 1 < subsets.largest;
        for at in next..subsets.members.len() {
            subsets.entries[at].0 = TRUE;
            if !(probing && self.rules_out(Symbolic::Set(subsets.entries[..].into()))?) {
                subsets.chosen.push(subsets.members[at].clone());
                polya_base::deep(|| self.grow(subsets, at + 1))?;
                subsets.chosen.pop();
            }
            subsets.entries[at].0 = FALSE;
        }
        subsets.entries = undecided;
        Ok(())
    }
}
