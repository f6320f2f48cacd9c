//! Conversation with an agent that acts, in any world of the notation. `docs/talk.md` is the manual.
//!
//! A line is parsed into every reading that the grammar and the world's words allow. Each reading is
//! resolved against the agent's beliefs and memory, to a reply and an effect. If the readings that
//! make sense agree, the effect is carried out; if not, the agent asks.
//!
//! Internal to polya: nothing here is a stable interface.

mod agent;
mod clock;
mod conversation;
mod english;
mod formula;
mod lexicon;
mod meaning;
mod memory;
mod parse;
mod picture;
mod reply;
mod scene;
mod syntax;
mod voice;

pub use conversation::{Conversation, Reply, Saved, Setting, Turn};

/// The built-in worlds, by name.
pub const WORLDS: [(&str, &str); 3] = [
    ("shrdlu", include_str!("../worlds/shrdlu.space")),
    ("seaworld", include_str!("../worlds/seaworld.space")),
    ("warehouse", include_str!("../worlds/warehouse.space")),
];
