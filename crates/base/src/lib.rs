//! What every other crate shares: source text, diagnostics, exact numbers and limits.
//!
//! Internal to polya: nothing here is a stable interface.

mod alarm;
mod budget;
mod decode;
mod diagnostic;
pub mod limits;
mod number;
mod source;
pub mod typed;
mod words;

pub use alarm::Alarm;
pub use budget::{Budget, Limit, Progress};
pub use decode::{NotText, decode};
pub use diagnostic::{Diagnostic, Severity};
pub use number::Number;
pub use source::{FileId, Place, Sources, Span};
pub use words::{closest, count, digest, join_and, printable};

/// Runs one level of a recursion over users' input, on a fresh stack if this one is nearly full.
#[inline]
pub fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}

/// Declares a 32-bit index type, so that indices into different tables cannot be mixed up.
#[macro_export]
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// The index of position `index`.
            #[inline]
            pub fn new(index: usize) -> Self {
                debug_assert!(u32::try_from(index).is_ok());
                Self(index as u32)
            }

            /// The position that this index stands for.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
