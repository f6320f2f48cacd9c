//! The nodes of the analyses, and the request that each makes.

use polya_llm::Request;

/// The notation in brief, for a model.
pub const NOTATION_GUIDE: &str = include_str!("../prompts/notation.md");

const SYSTEM: &str = include_str!("../prompts/system.md");
const ANALYST: &str = include_str!("../prompts/analyst.md");
const REVIEWER: &str = include_str!("../prompts/reviewer.md");

#[derive(Clone, Copy)]
pub struct Node {
    pub name: &'static str,
    instructions: &'static str,
    /// The parts of its system prompt: a role, and the guide if it reads or writes the notation.
    system: &'static [&'static str],
}

macro_rules! nodes {
    ($folder:literal: $($constant:ident = $name:literal, [$($part:ident),*];)*) => {$(
        pub const $constant: Node = Node {
            name: $name,
            instructions: include_str!(concat!("../prompts/", $folder, "/", $name, ".md")),
            system: &[$($part),*],
        };
    )*};
}

nodes! { "graph":
    REUSE = "reuse", [SYSTEM, ANALYST];
    KNOWNS = "knowns", [SYSTEM, ANALYST];
    STATES = "states", [SYSTEM, ANALYST];
    NOTATION = "notation", [SYSTEM, ANALYST, NOTATION_GUIDE];
    OPERATORS = "operators", [SYSTEM, ANALYST, NOTATION_GUIDE];
    CONSTRAINTS = "constraints", [SYSTEM, ANALYST, NOTATION_GUIDE];
    TRACE = "trace", [SYSTEM, REVIEWER, NOTATION_GUIDE];
    WALK = "walk", [SYSTEM, REVIEWER];
    CORE = "core", [SYSTEM, REVIEWER, NOTATION_GUIDE];
    TESTS = "tests", [SYSTEM, REVIEWER, NOTATION_GUIDE];
    REVISE = "revise", [SYSTEM, ANALYST, NOTATION_GUIDE];
    ARBITER = "arbiter", [SYSTEM];
    ALTERNATIVE = "alternative", [SYSTEM, ANALYST, NOTATION_GUIDE];
    READING = "reading", [SYSTEM, ANALYST, NOTATION_GUIDE];
    METHOD = "method", [SYSTEM, ANALYST, NOTATION_GUIDE];
    CONTROL = "control", [SYSTEM, ANALYST, NOTATION_GUIDE];
}

nodes! { "fixed":
    CHARACTERISE = "characterise", [SYSTEM, ANALYST];
    REFINE_PROBLEM = "refine-problem", [SYSTEM];
    DEFINE_OPERATORS = "operators", [SYSTEM, ANALYST, NOTATION_GUIDE];
    REFINE_SPACE = "refine-space", [SYSTEM, NOTATION_GUIDE];
    SEARCH_CONTROL = "search-control", [SYSTEM, ANALYST, NOTATION_GUIDE];
    TEST_CASES = "test-cases", [SYSTEM, ANALYST, NOTATION_GUIDE];
    RECONCILE = "reconcile", [SYSTEM, NOTATION_GUIDE];
}

nodes! { "baseline":
    ONE_SHOT = "one-shot", [SYSTEM, ANALYST, NOTATION_GUIDE];
    DIRECT = "direct", [];
}

nodes! { ".":
    INSTANCE = "instance", [SYSTEM, ANALYST, NOTATION_GUIDE];
}

/// A tag, and what goes between the tags. An empty section is left out.
pub type Section<'a> = (&'a str, &'a str);

/// The sections, of which none can close itself or open another.
fn tagged(sections: &[Section<'_>]) -> String {
    let defused = |text: &str| {
        sections.iter().fold(
            text.trim_end().trim_start_matches('\n').to_owned(),
            |text, (tag, _)| {
                text.replace(&format!("</{tag}"), &format!("< /{tag}"))
                    .replace(&format!("<{tag}>"), &format!("< {tag}>"))
            },
        )
    };
    let filled = sections.iter().filter(|(_, text)| !text.trim().is_empty());
    filled.map(|(tag, text)| format!("<{tag}>\n{}\n</{tag}>\n\n", defused(text))).collect()
}

impl Node {
    pub fn request(self, sections: &[Section<'_>]) -> Request {
        Request {
            node: self.name.into(),
            system: self.system.join("\n"),
            prompt: tagged(sections) + self.instructions,
        }
    }

    /// Whether its instructions let the model give the problem up.
    pub fn may_decline(self) -> bool {
        self.instructions.contains("`CANNOT: `")
    }

    /// The same request, with a reply that failed and the reasons.
    pub fn repair(self, sections: &[Section<'_>], reply: &str, faults: &str) -> Request {
        let first = self.request(sections);
        let prompt = format!(
            "{}\n{}{}",
            first.prompt,
            tagged(&[("your_reply", reply), ("faults", faults)]),
            include_str!("../prompts/repair.md")
        );
        Request { node: format!("{}-repair", self.name), prompt, ..first }
    }
}

/// `S1: first`, `S2: second` and so on, a line each.
pub fn labelled(letter: char, items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    (1..)
        .zip(items)
        .map(|(number, item)| format!("{letter}{number}: {}\n", item.as_ref()))
        .collect()
}

/// The whole analysis as one prompt, for an assistant that calls polya's tools itself.
pub fn analysis_prompt(problem: &str) -> String {
    let steps = include_str!("../prompts/assistant.md");
    format!("{steps}\n{NOTATION_GUIDE}\n{}", tagged(&[("problem", problem)]).trim_end())
}
