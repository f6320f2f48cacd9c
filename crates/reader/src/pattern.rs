//! Patterns over tokens, and their syntax. `docs/reader.md` is the reference.

use rustc_hash::FxHashMap;

/// A word of a family's vocabulary.
pub type WordId = u32;

/// A test of one token that no list of words could make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A whole number with no unit.
    Num,
    /// A number, bare or in a unit that matters to the family.
    Qty,
    /// A number in a unit that matters.
    Measure,
    /// A number in any other unit.
    Other,
    /// The name of a unit that matters.
    Unit,
    Ordinal,
    /// A word that means nothing to the family, and so may be a name.
    Word,
    /// Such a word, or one of the family's things.
    Noun,
    /// A capitalised name, or a single letter.
    Proper,
    /// A single letter that is not the article or the pronoun.
    Letter,
    /// The end of a line.
    Line,
}

const CLASSES: [(&str, Class); 11] = [
    ("NUM", Class::Num),
    ("QTY", Class::Qty),
    ("MEASURE", Class::Measure),
    ("OTHER", Class::Other),
    ("UNIT", Class::Unit),
    ("ORD", Class::Ordinal),
    ("WORD", Class::Word),
    ("NOUN", Class::Noun),
    ("PROPER", Class::Proper),
    ("LETTER", Class::Letter),
    ("NL", Class::Line),
];

/// What one token must be.
#[derive(Clone, Debug)]
pub enum Test {
    /// Any inflection of one of these words, which are sorted.
    Words(Vec<WordId>),
    /// Exactly this word or mark.
    Exact(WordId),
    /// Made of these characters only.
    Marks(String),
    Class(Class),
    /// A name of this kind that the text has introduced.
    Known(String),
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Token(Test),
    /// A named pattern, by its index.
    Phrase(usize),
    Sequence(Vec<Pattern>),
    /// The first choice that lets the whole statement match.
    Choice(Vec<Pattern>),
    Optional(Box<Pattern>),
    /// Once or more.
    Repeat(Box<Pattern>),
    /// No glue may come before the next token.
    Adjacent,
    /// Passes over a few free words of one clause, or over anything in one sentence.
    Gap {
        wide: bool,
    },
    ClauseStart,
    ClauseEnd,
    /// Must be there, but is not explained by this statement and may be by another.
    Context(Box<Pattern>),
    /// Must come next, but the match does not move past it.
    Before(Box<Pattern>),
    NotBefore(Box<Pattern>),
    NotAfter(Box<Pattern>),
    Capture {
        field: String,
        list: bool,
        body: Box<Pattern>,
    },
    /// The value of the enclosing capture.
    Constant(String),
    Fact {
        name: String,
        body: Box<Pattern>,
    },
}

/// The words, phrases and facts that patterns have mentioned.
#[derive(Clone, Default)]
pub struct Symbols {
    pub words: FxHashMap<String, WordId>,
    pub phrases: FxHashMap<String, usize>,
    pub facts: Vec<String>,
    /// Every word met since this was last cleared.
    pub mentioned: Vec<WordId>,
}

impl Symbols {
    pub fn word(&mut self, word: &str) -> WordId {
        let id = self.words.get(word).copied().unwrap_or_else(|| {
            let id = self.words.len() as WordId;
            self.words.insert(word.to_owned(), id);
            id
        });
        self.mentioned.push(id);
        id
    }

    pub fn phrase(&mut self, name: &str) -> usize {
        let next = self.phrases.len();
        *self.phrases.entry(name.to_owned()).or_insert(next)
    }
}

pub fn parse(text: &str, symbols: &mut Symbols) -> Result<Pattern, String> {
    let mut parser = Parser { rest: text, symbols, depth: 0 };
    let pattern = parser.choices()?;
    match parser.rest {
        "" => Ok(pattern),
        rest => Err(format!("unexpected `{rest}`")),
    }
}

struct Parser<'a> {
    rest: &'a str,
    symbols: &'a mut Symbols,
    depth: usize,
}

type Parsed = Result<Pattern, String>;

impl<'a> Parser<'a> {
    fn eat(&mut self, mark: &str) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn name(&mut self) -> &'a str {
        let end = self.rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(self.rest.len());
        let (name, rest) = self.rest.split_at(end);
        self.rest = rest;
        name
    }

    /// `a b | c`. Single words go last and as one set, so that a longer choice is tried first.
    fn choices(&mut self) -> Parsed {
        let (mut choices, mut words, mut items) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            self.rest = self.rest.trim_start();
            let done = self.rest.is_empty() || self.rest.starts_with([')', ']', '}']);
            if !done && !self.eat("|") {
                items.push(self.item()?);
                continue;
            }
            match only(std::mem::take(&mut items), Pattern::Sequence) {
                Pattern::Token(Test::Words(more)) => words.extend(more),
                choice => choices.push(choice),
            }
            if done {
                break;
            }
        }
        if !words.is_empty() {
            words.sort_unstable();
            choices.push(Pattern::Token(Test::Words(words)));
        }
        Ok(only(choices, Pattern::Choice))
    }

    fn item(&mut self) -> Parsed {
        self.depth += 1;
        if self.depth > 30 {
            return Err("the pattern is nested too deeply".to_owned());
        }
        let atom = self.atom()?;
        self.depth -= 1;
        Ok(if self.eat("+") {
            Pattern::Repeat(Box::new(atom))
        } else if self.eat("*") {
            Pattern::Optional(Box::new(Pattern::Repeat(Box::new(atom))))
        } else {
            atom
        })
    }

    fn enclosed(&mut self, close: &str) -> Result<Box<Pattern>, String> {
        let body = self.choices()?;
        if self.eat(close) { Ok(Box::new(body)) } else { Err(format!("a `{close}` is missing")) }
    }

    fn quoted(&mut self) -> Result<&'a str, String> {
        let (text, rest) = self.rest.split_once('"').ok_or("a `\"` is missing")?;
        self.rest = rest;
        Ok(text)
    }

    fn atom(&mut self) -> Parsed {
        type Wrap = fn(Box<Pattern>) -> Pattern;
        let prefixes: [(&str, Wrap); 4] = [
            ("&", Pattern::Context),
            ("?", Pattern::Before),
            ("!", Pattern::NotBefore),
            ("<!", Pattern::NotAfter),
        ];
        if let Some((_, wrap)) = prefixes.into_iter().find(|(mark, _)| self.eat(mark)) {
            return Ok(wrap(Box::new(self.item()?)));
        }
        Ok(if self.eat("(") {
            *self.enclosed(")")?
        } else if self.eat("[") {
            Pattern::Optional(self.enclosed("]")?)
        } else if self.eat("{") {
            let name = self.name().to_owned();
            self.symbols.facts.push(name.clone());
            Pattern::Fact { name, body: self.enclosed("}")? }
        } else if self.eat("\"") {
            let word = self.quoted()?;
            Pattern::Token(Test::Exact(self.symbols.word(word)))
        } else if self.eat("%\"") {
            Pattern::Token(Test::Marks(self.quoted()?.to_owned()))
        } else if self.eat("..") {
            Pattern::Gap { wide: self.eat(".") }
        } else if self.eat(",") {
            Pattern::Token(Test::Words(vec![self.symbols.word(",")]))
        } else if self.eat("^") {
            Pattern::ClauseStart
        } else if self.eat("~") {
            if self.rest.starts_with([' ', ')']) {
                Pattern::Adjacent
            } else {
                Pattern::Sequence(vec![Pattern::Adjacent, self.item()?])
            }
        } else if self.eat("=") {
            Pattern::Constant(self.name().to_owned())
        } else if self.eat("$") {
            match self.name() {
                "" => Pattern::ClauseEnd,
                kind => Pattern::Token(Test::Known(kind.to_owned())),
            }
        } else {
            match self.name() {
                "" => return Err(format!("expected a word at `{}`", self.rest)),
                field if self.eat(":") => {
                    let (field, list) = (field.to_owned(), self.eat(":"));
                    Pattern::Capture { field, list, body: Box::new(self.item()?) }
                }
                name if name.starts_with(char::is_uppercase) => {
                    match CLASSES.iter().find(|(known, _)| *known == name) {
                        Some(&(_, class)) => Pattern::Token(Test::Class(class)),
                        None => Pattern::Phrase(self.symbols.phrase(name)),
                    }
                }
                word => Pattern::Token(Test::Words(vec![self.symbols.word(word)])),
            }
        })
    }
}

fn only(mut patterns: Vec<Pattern>, many: fn(Vec<Pattern>) -> Pattern) -> Pattern {
    if patterns.len() == 1 { patterns.remove(0) } else { many(patterns) }
}
