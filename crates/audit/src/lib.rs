//! Evidence about a problem space that needs no language model. `docs/audit.md` is the manual.
//!
//! Work is capped by counts, never by the clock, so every result repeats exactly. A function
//! fails with a `Limit` only when the caller's own budget runs out.
//!
//! Internal to polya: nothing here is a stable interface.

mod advice;
mod clauses;
mod compare;
mod expect;
mod explain;
mod fixed;
mod graph;
mod instance;
mod probe;
mod relax;
mod searched;
mod tree;
mod unsolvable;
mod words;

pub use advice::{AdviceAudit, AdviceVerdict, against_advice, audit_advice};
pub use clauses::{Clause, ClauseKind, clauses};
pub use compare::{Behaviour, Comparison, Difference, Effort, Scenario, compare};
pub use expect::{Finding, Verdict, explore, run_expects};
pub use explain::{explain, path_to, quote};
pub use graph::{Graph, Move, Node, Until, Walker};
pub use instance::{Instance, InstanceKind, Subject, edge_instances};
pub use probe::{Probe, ProbeKind, Probes, Strength, probe};
pub use relax::Part;
pub use searched::Searched;
pub use unsolvable::{Core, unsolvable_core};
