//! A kernel that runs Soar 9.6 agents: productions, the decision cycle, impasses, chunking,
//! reinforcement learning, semantic and episodic memory, and activation.
//!
//! Internal to polya: nothing here is a stable interface.
//!
//! An [`Agent`] owns its parts and passes changes between them. `syntax` reads text into `rule`s;
//! `rete` matches them against `memory`; `agenda` sorts the matches by state, and `fire` turns them
//! into preferences; `decide` selects operators and makes substates; `learn` explains their results;
//! and `cycle` says what happens when. Files and output go through a [`Host`].
//!
//! ```
//! use polya_base::Budget;
//! use polya_soar::{Agent, Length, Stop, Symbol};
//!
//! let rules = "
//!     sp {start (state <s> ^superstate nil -^count) --> (<s> ^operator.name start)}
//!     sp {apply*start (state <s> ^operator.name start) --> (<s> ^count 0)}
//!     sp {step (state <s> ^count <n>) --> (<s> ^operator.name step)}
//!     sp {apply*step (state <s> ^operator.name step ^count <n>) --> (<s> ^count <n> - (+ <n> 1))}
//!     sp {done (state <s> ^count 10) --> (halt)}";
//! let mut agent = Agent::new(Budget::default());
//! agent.execute(rules, &mut ()).unwrap();
//! assert_eq!(agent.run(Length::Forever, &mut ()), Stop::Halted);
//! assert_eq!(agent.stats().decisions, 11);
//! let memory = agent.link();
//! assert_eq!(memory.get(memory.top_state(), "count"), Some(Symbol::Int(10)));
//! ```

mod activation;
mod agenda;
mod agent;
mod arena;
mod commands;
mod cycle;
mod decide;
mod episodic;
mod fire;
mod functions;
mod guard;
mod host;
mod learn;
pub mod limits;
mod link;
mod lint;
mod long_term;
mod memory;
mod observe;
mod rete;
mod rule;
mod semantic;
mod settings;
pub mod shell;
mod stop;
mod symbols;
mod syntax;

pub use agent::{Agent, Stats};
pub use commands::Error;
pub use cycle::Length;
pub use decide::Impasse;
pub use host::{Decision, Host};
pub use link::{Augmentation, Gone, Identifier, Input, Link, Symbol};
pub use long_term::storage::Storage;
pub use stop::{Overrun, Stop};

/// What a [`Storage`] is made of.
pub mod storage {
    pub use crate::long_term::storage::{Cell, Change, Database, Format, Reader, Table};
}
