//! Soar's syntax: symbols, names and the layout of a rule.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

const WIDTH: usize = 96;

/// `text`, but for what Soar cannot read back from a rule that it has printed.
pub fn tame(text: &str) -> String {
    let depth = text.chars().try_fold(0_usize, |depth, c| match c {
        '{' => Some(depth + 1),
        '}' => depth.checked_sub(1),
        _ => Some(depth),
    });
    let wild =
        |c: char| c.is_control() || "|\\".contains(c) || depth != Some(0) && "{}".contains(c);
    text.replace(wild, "_")
}

/// A string constant. Bare, it might read as a number, or as an identifier such as `A1`.
pub fn symbol(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        && (text.len() == 1 || !text[1..].chars().all(|c| c.is_ascii_digit()));
    if is_word { text.into() } else { format!("|{}|", tame(text)) }
}

/// Hands out words that are all different.
#[derive(Default)]
pub struct Words {
    taken: FxHashSet<String>,
    repeats: FxHashMap<String, usize>,
}

impl Words {
    pub fn without(reserved: &[&str]) -> Words {
        Words { taken: reserved.iter().map(|&word| word.into()).collect(), ..Words::default() }
    }

    /// `amount-jar` for `amount[jar]`.
    pub fn like(&mut self, text: &str) -> String {
        let parts = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let word = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
        self.fresh(if word.is_empty() { "x" } else { &word[..word.len().min(80)] })
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        let mut word = stem.to_owned();
        while !self.taken.insert(word.clone()) {
            let repeats = self.repeats.entry(stem.into()).or_insert(1);
            *repeats += 1;
            word = format!("{stem}-{repeats}");
        }
        word
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// A test of the state `<s>`, such as `^goal met`.
    State(String),
    /// A test of its facts `<f>`.
    Fact(String),
    /// A whole condition, as written.
    Other(String),
    /// Not all of these.
    Not(Vec<Condition>),
}

impl Condition {
    pub fn constant(truth: bool) -> Condition {
        Condition::State(format!("{}^impossible", if truth { "-" } else { "" }))
    }

    fn show(&self, indent: usize) -> String {
        match self {
            Condition::State(test) => format!("(<s> {test})"),
            Condition::Fact(test) => format!("(<f> {test})"),
            Condition::Other(text) => text.clone(),
            Condition::Not(all) => {
                let parts: Vec<_> = all.iter().map(|part| part.show(indent + 2)).collect();
                format!("-{{{}}}", wrap(&parts, indent + 2))
            }
        }
    }
}

/// `parts` side by side, in as many lines as they need.
fn wrap(parts: &[impl AsRef<str>], indent: usize) -> String {
    let (mut text, mut column) = (String::new(), indent);
    for part in parts.iter().map(AsRef::as_ref) {
        if !text.is_empty() && column + part.len() >= WIDTH {
            text += &format!("\n{:indent$}", "");
            column = indent;
        } else if !text.is_empty() {
            text.push(' ');
        }
        text += part;
        column += part.len() + 1;
    }
    text
}

/// `(head parts...)`.
pub fn clause(head: &str, parts: &[impl AsRef<str>]) -> String {
    format!("({head} {})", wrap(parts, head.len() + 5))
}

/// The left-hand side of a rule, as it is gathered.
#[derive(Clone, Default)]
pub struct Conditions(IndexSet<Condition>);

impl Conditions {
    pub fn of(all: impl IntoIterator<Item = Condition>) -> Conditions {
        Conditions(all.into_iter().collect())
    }

    pub fn add(&mut self, condition: Condition) {
        self.0.insert(condition);
    }

    pub fn extend(&mut self, all: impl IntoIterator<Item = Condition>) {
        self.0.extend(all);
    }

    pub fn rule(&self, name: &str, actions: &[String]) -> String {
        let (mut state, mut facts, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for condition in &self.0 {
            match condition {
                Condition::State(test) => state.push(test),
                Condition::Fact(test) => facts.push(test),
                other => others.push(other.show(3)),
            }
        }
        let mut lines = vec![clause("state <s>", &state)];
        lines.extend((!facts.is_empty()).then(|| clause("<f>", &facts)));
        lines.extend(others);
        format!("sp {{{name}\n   {}\n-->\n   {}}}\n\n", lines.join("\n   "), actions.join("\n   "))
    }
}
