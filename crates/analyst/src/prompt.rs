//! The nodes of the analysis, and the request that each makes.

use polya_llm::Request;

/// The notation in brief, for a model.
pub const NOTATION_GUIDE: &str = include_str!("../prompts/notation.md");

#[derive(Clone, Copy)]
pub struct Node {
    pub name: &'static str,
    instructions: &'static str,
    /// Whether it reads or writes the notation.
    formal: bool,
}

macro_rules! nodes {
    ($($constant:ident = $name:literal, $formal:literal;)*) => {$(
        pub const $constant: Node = Node { name: $name, instructions: include_str!(concat!("../prompts/", $name, ".md")), formal: $formal };
    )*};
}

nodes! {
    CHARACTERISE = "characterise", false;
    REFINE_PROBLEM = "refine-problem", false;
    OPERATORS = "operators", true;
    REFINE_SPACE = "refine-space", true;
    SEARCH_CONTROL = "search-control", true;
    TEST_CASES = "test-cases", true;
    RECONCILE = "reconcile", true;
}

/// A tag, and what goes between the tags.
pub type Section<'a> = (&'a str, &'a str);

fn tagged(&(tag, text): &Section<'_>) -> String {
    // The text must not be able to close its own section.
    format!(
        "<{tag}>\n{}\n</{tag}>\n\n",
        text.trim().replace(&format!("</{tag}"), &format!("< /{tag}"))
    )
}

impl Node {
    pub fn request(self, sections: &[Section<'_>]) -> Request {
        let system = include_str!("../prompts/system.md").to_owned()
            + if self.formal { "\n" } else { "" }
            + if self.formal { NOTATION_GUIDE } else { "" };
        Request {
            node: self.name.into(),
            system,
            prompt: sections.iter().map(tagged).collect::<String>() + self.instructions,
        }
    }

    /// The same request, with a reply that failed and the reasons.
    pub fn repair(self, sections: &[Section<'_>], reply: &str, faults: &str) -> Request {
        let first = self.request(sections);
        let prompt = format!(
            "{}\n{}{}{}",
            first.prompt,
            tagged(&("your_reply", reply)),
            tagged(&("faults", faults)),
            include_str!("../prompts/repair.md")
        );
        Request { node: format!("{}-repair", self.name), prompt, ..first }
    }
}

/// The whole analysis as one prompt, for an assistant that calls polya's tools itself.
pub fn analysis_prompt(problem: &str) -> String {
    let steps = include_str!("../prompts/assistant.md");
    format!("{steps}\n{NOTATION_GUIDE}\n{}", tagged(&("problem", problem)).trim_end())
}
