//! The fixed limits on input. `docs/limits.md` lists them for users.

/// Bytes in one input file.
pub const FILE_BYTES: usize = 64 << 20;
/// Levels of nesting in an expression or a block.
pub const NESTING: usize = 400;
/// Members of one type, list or set, and entries of one table that is stored in full.
pub const COLLECTION: usize = 2_000_000;
/// Initial states of one problem.
pub const STARTS: usize = 100_000;
/// Outcomes of one draw, over all its entries.
pub const OUTCOMES: usize = 100_000;
/// Joint outcomes of the draws of one step, if they are all to be tried.
pub const LUCKS: usize = 1 << 20;
/// Steps that one move, or one bout of thinking, lasts.
pub const DURATION: u64 = 1_000_000;
/// Ground operators in one task.
pub const GROUND_OPERATORS: usize = 5_000_000;
/// Elements of a list or loop whose length depends on the state.
pub const UNROLLING: usize = 10_000;
/// Errors reported for one file.
pub const ERRORS: usize = 50;
/// Steps of a plan that is replayed and reported however late it is found.
pub const SHORT_PLAN: usize = 10_000;
