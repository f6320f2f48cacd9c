//! The fixed limits on agents. `docs/limits.md` lists them for users.

/// Files that source one another, and aliases that expand to one another.
pub const SOURCE_DEPTH: usize = 64;
/// Levels of nesting in a rule.
pub const NESTING: usize = 100;
/// Conditions, and actions, in one rule.
pub const RULE_SIZE: usize = 10_000;
/// Partial matches held at once.
pub const PARTIAL_MATCHES: usize = 10_000_000;
/// Preferences held at once.
pub const PREFERENCES: usize = 10_000_000;
/// States on the stack, whatever `max-goal-depth` says.
pub const GOAL_DEPTH: usize = 10_000;
/// Bytes in a symbol that a function builds.
pub const SYMBOL_BYTES: usize = 16 << 20;
/// Chunks and justifications that can be explained: the newest.
pub const DERIVATIONS: usize = 1000;
/// Decision cycles that `stats --track` keeps: the first.
pub const TRACKED_CYCLES: usize = 1_000_000;
/// Links that activation spreads along from one source.
pub const SPREADING_LINKS: usize = 1_000_000;
/// Elements that `matches` tries for one rule, and conditions that `production find` tries.
pub const SURVEY: u64 = 100_000_000;
