//! A family's reading data: its vocabulary, the statements it knows, and its problem template.

use rustc_hash::FxHashMap;

use crate::pattern::{self, Pattern, Symbols, Test, WordId};
use crate::units::Unit;

/// What every family shares. Its line `family` stands for the family's own statements.
const ENGLISH: &str = include_str!("english.reading");

/// What a word needs before a text that uses it can be accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Articles and the like: patterns pass over it.
    Glue,
    /// Changes no rule by itself.
    Plain,
    /// Everyday vocabulary: as plain, but it may also be a name.
    Story,
    /// Plain, and names one of the family's things.
    Thing,
    /// Plain, and names one of the family's moves.
    Act,
    /// Plain in a clause that makes one of the family's statements, and loaded elsewhere.
    Mild,
    /// A statement must explain it, unless it is in an opening sentence of pure story.
    Loaded,
    /// A statement must explain it, wherever it is.
    Strict,
    /// In no list: tolerated only where it cannot be saying something about the problem.
    Unknown,
}

impl Role {
    /// Whether it needs no statement, and so may be shared by several.
    pub fn is_free(self) -> bool {
        !matches!(self, Role::Loaded | Role::Strict | Role::Unknown)
    }
}

/// Where a statement is looked for.
#[derive(Clone)]
pub enum Scope {
    Anywhere,
    /// In sentences that gave one of these facts.
    With(Vec<String>),
    /// Anywhere, if the text gave one of these facts.
    Given(Vec<String>),
    /// Anywhere, if the text gave none of these facts: a looser form of something required.
    Lacking(Vec<String>),
    /// Anywhere, but only to learn names: it explains nothing.
    Learn,
}

#[derive(Clone)]
pub struct Statement {
    pub pattern: Pattern,
    pub scope: Scope,
    /// Whether it is the family's own, and not an idiom of English at large.
    pub own: bool,
}

#[derive(Clone, Default)]
pub struct Family {
    pub name: String,
    /// The file name, for messages.
    pub origin: String,
    /// One sentence, to compare a text's meaning with.
    pub about: String,
    /// The dimensions of the quantities that the family reads.
    pub matters: Vec<String>,
    /// The fields whose values are names of objects.
    pub kinds: Vec<String>,
    pub symbols: Symbols,
    /// The words of the lists.
    listed: FxHashMap<WordId, Role>,
    /// The words that patterns look for: they mean something, unless a list says otherwise.
    sought: FxHashMap<WordId, Role>,
    pub phrases: Vec<Option<Pattern>>,
    pub statements: Vec<Statement>,
    /// Padded with empty lines, so that its line numbers are the file's.
    pub template: String,
    /// Where the next statement goes, once the shared data has kept a place for the family's.
    slot: Option<usize>,
}

impl Family {
    /// The shared data alone, which every family extends.
    pub fn english() -> Result<Family, String> {
        let mut english = Family { origin: "english.reading".to_owned(), ..Family::default() };
        english.add(ENGLISH, false)?;
        Ok(english)
    }

    /// This data with a family's added.
    pub fn extend(&self, name: &str, origin: String, data: &str) -> Result<Family, String> {
        let mut family = Family { name: name.to_owned(), origin, ..self.clone() };
        family.add(data, true)?;
        if family.template.is_empty() {
            return Err(format!("{}: the `problem` section is missing", family.origin));
        }
        Ok(family)
    }

    /// The role of a word that may be a form of any of `lemmas`.
    pub fn role(&self, lemmas: &[WordId]) -> Option<Role> {
        let find = |roles: &FxHashMap<WordId, Role>| {
            lemmas.iter().find_map(|word| roles.get(word).copied())
        };
        find(&self.listed).or_else(|| find(&self.sought))
    }

    fn add(&mut self, data: &str, own: bool) -> Result<(), String> {
        let (entries, template) = entries(data);
        self.template = template;
        let origin = self.origin.clone();
        if entries.first().is_none_or(|(_, entry)| entry != "format 1") {
            return Err(format!("{origin}:1: the file must start with `format 1`"));
        }
        self.symbols.mentioned.clear();
        let mut lists = Vec::new();
        let mut first_use = Vec::new();
        for (line, entry) in &entries[1..] {
            let list = self.entry(entry, own).map_err(|why| format!("{origin}:{line}: {why}"))?;
            lists.extend(list);
            first_use.resize(self.symbols.phrases.len(), *line);
        }
        self.phrases.resize(self.symbols.phrases.len(), None);
        let undefined = self.symbols.phrases.iter().filter(|(_, id)| self.phrases[**id].is_none());
        if let Some((line, name)) = undefined.map(|(name, &id)| (first_use[id], name)).min() {
            return Err(format!("{origin}:{line}: `{name}` is not defined"));
        }
        let sought = if own { Role::Strict } else { Role::Loaded };
        self.sought.extend(self.symbols.mentioned.drain(..).map(|word| (word, sought)));
        if own {
            let is_own = |word: &WordId| self.sought.get(word) == Some(&Role::Strict);
            self.listed.retain(|word, role| *role != Role::Loaded || !is_own(word));
        }
        for (role, list) in lists {
            let mut words = Vec::new();
            self.single_words(&list, 0, &mut words);
            self.listed.extend(words.into_iter().map(|word| (word, role)));
        }
        Ok(())
    }

    /// Takes in one entry. A list of words is handed back, since it may name later phrases.
    fn entry(&mut self, entry: &str, own: bool) -> Result<Option<(Role, Pattern)>, String> {
        let (keyword, rest) = entry.split_once(' ').unwrap_or((entry, ""));
        let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let role = match keyword {
            "glue" => Some(Role::Glue),
            "plain" => Some(Role::Plain),
            "story" => Some(Role::Story),
            "things" => Some(Role::Thing),
            "acts" => Some(Role::Act),
            "mild" => Some(Role::Mild),
            "loaded" => Some(Role::Loaded),
            "strict" => Some(Role::Strict),
            _ => None,
        };
        if let Some(role) = role {
            return Ok(Some((role, pattern::parse(rest, &mut self.symbols)?)));
        }
        match keyword {
            "about" => self.about = rest.to_owned(),
            "names" => self.kinds = words(rest),
            "matters" => {
                self.matters = words(rest);
                if let Some(wrong) = self.matters.iter().find(|one| !Unit::is_dimension(one)) {
                    return Err(format!(
                        "`{wrong}` is not a dimension, such as `volume` or `time`"
                    ));
                }
            }
            "family" if !own => self.slot = Some(self.statements.len()),
            "read" => self.statement(rest, Scope::Anywhere, own)?,
            "learn" => self.statement(rest, Scope::Learn, own)?,
            "with" | "given" | "lacking" => {
                let (facts, rest) = rest.split_once(": ").ok_or("expected `FACT ...: PATTERN`")?;
                let scope = match keyword {
                    "with" => Scope::With,
                    "given" => Scope::Given,
                    _ => Scope::Lacking,
                };
                self.statement(rest, scope(words(facts)), own)?;
            }
            _ => {
                let body =
                    rest.strip_prefix("= ").filter(|_| keyword.starts_with(char::is_uppercase));
                let body = body.ok_or_else(|| {
                    format!("`{keyword}` starts no entry; expected `read`, a list or `NAME = ...`")
                })?;
                let body = pattern::parse(body, &mut self.symbols)?;
                let id = self.symbols.phrase(keyword);
                self.phrases.resize(self.symbols.phrases.len(), None);
                self.phrases[id] = Some(body);
            }
        }
        Ok(None)
    }

    fn statement(&mut self, text: &str, scope: Scope, own: bool) -> Result<(), String> {
        let pattern = pattern::parse(text, &mut self.symbols)?;
        let statement = Statement { pattern, scope, own };
        match &mut self.slot {
            Some(slot) if own => {
                self.statements.insert(*slot, statement);
                *slot += 1;
            }
            _ => self.statements.push(statement),
        }
        Ok(())
    }

    /// The words of a list, and the one-word choices of the phrases that it names.
    fn single_words(&self, list: &Pattern, depth: usize, words: &mut Vec<WordId>) {
        let parts = match list {
            Pattern::Token(Test::Words(more)) => return words.extend(more),
            Pattern::Token(Test::Exact(word)) => return words.push(*word),
            Pattern::Sequence(parts) if depth == 0 => parts,
            Pattern::Choice(parts) => parts,
            Pattern::Phrase(id) if depth < 8 => self.phrases[*id].as_slice(),
            _ => return,
        };
        for part in parts {
            self.single_words(part, depth + 1, words);
        }
    }
}

/// The entries with their line numbers, indented lines continuing one, and then the template.
fn entries(data: &str) -> (Vec<(usize, String)>, String) {
    let mut entries: Vec<(usize, String)> = Vec::new();
    let mut lines = data.lines().enumerate();
    while let Some((index, line)) = lines.next() {
        let text = line.trim();
        if line.trim_end() == "problem" {
            let body = lines.flat_map(|(_, line)| [line, "\n"]).collect::<String>();
            return (entries, "\n".repeat(index + 1) + &body);
        }
        match entries.last_mut() {
            _ if text.is_empty() || text.starts_with('#') => {}
            Some((_, entry)) if line.starts_with([' ', '\t']) => *entry += &format!(" {text}"),
            _ => entries.push((index + 1, text.to_owned())),
        }
    }
    (entries, String::new())
}
