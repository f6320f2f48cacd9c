//! Text to nested lists of words, and the likely place of a missing parenthesis.

use std::hash::{Hash, Hasher};

use polya_base::typed::is_comma_in_number;
use polya_base::{FileId, Number, Span, limits};

use crate::notes::Notes;

/// A word as typed, which equals any other spelling of its capitals.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a>(pub &'a str);

impl Word<'_> {
    fn folded(&self) -> impl Iterator<Item = char> {
        self.0.chars().flat_map(char::to_lowercase)
    }
}

impl PartialEq for Word<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(other.0) || self.folded().eq(other.folded())
    }
}

impl Eq for Word<'_> {}

impl Hash for Word<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.0.is_ascii() {
            self.0.bytes().for_each(|byte| state.write_u32(byte.to_ascii_lowercase().into()));
        } else {
            self.folded().for_each(|letter| state.write_u32(letter.into()));
        }
    }
}

#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Kind<'a> {
    Name(&'a str),
    /// Without its `?`.
    Variable(&'a str),
    /// Without its `:`.
    Keyword(&'a str),
    List(Vec<Node<'a>>),
}

impl<'a> Node<'a> {
    pub fn name(&self) -> Option<&'a str> {
        if let Kind::Name(name) = self.kind { Some(name) } else { None }
    }

    pub fn keyword(&self) -> Option<&'a str> {
        if let Kind::Keyword(keyword) = self.kind { Some(keyword) } else { None }
    }

    pub fn list(&self) -> Option<&[Node<'a>]> {
        if let Kind::List(items) = &self.kind { Some(items) } else { None }
    }

    pub fn is(&self, name: &str) -> bool {
        self.name().is_some_and(|own| own.eq_ignore_ascii_case(name))
    }

    /// The first item of a list.
    pub fn head(&self) -> Option<&Node<'a>> {
        self.list()?.first()
    }

    /// The items after the first, in a list that starts with `name`.
    pub fn form(&self, name: &str) -> Option<&[Node<'a>]> {
        let (head, rest) = self.list()?.split_first()?;
        head.is(name).then_some(rest)
    }

    /// The word, or the start of the list, to quote in a message.
    pub fn brief(&self) -> String {
        let short = |word: &str| word.chars().take(80).collect::<String>();
        match &self.kind {
            Kind::Name(name) => short(name),
            Kind::Variable(name) => format!("?{}", short(name)),
            Kind::Keyword(name) => format!(":{}", short(name)),
            Kind::List(items) => match &items[..] {
                [] => "()".into(),
                [first, ..] if first.list().is_some() => "((...) ...)".into(),
                [only] => format!("({})", only.brief()),
                [first, ..] => format!("({} ...)", first.brief()),
            },
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Open,
    Close,
    Comma,
    Word,
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// A `?` or `:` always starts a new word, since people leave out the space before them.
fn tokens(text: &str) -> impl Iterator<Item = (Token, std::ops::Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let first = text[at..].chars().next()?;
            let start = at;
            at += first.len_utf8();
            let rest = &text[at..];
            let token = match first {
                '(' => Token::Open,
                ')' => Token::Close,
                ',' => Token::Comma,
                ';' => {
                    at += rest.find(['\n', '\r']).unwrap_or(rest.len());
                    continue;
                }
                _ if is_blank(first) => continue,
                _ => {
                    let word = if matches!(first, '?' | ':') {
                        rest.trim_start_matches([' ', '\t'])
                    } else {
                        rest
                    };
                    let ends = |c| matches!(c, '(' | ')' | ',' | ';' | '?' | ':') || is_blank(c);
                    at = text.len() - word.len() + word.find(ends).unwrap_or(word.len());
                    Token::Word
                }
            };
            return Some((token, start..at));
        }
    })
}

/// Whether `text` opens a `(define (domain` or `(define (problem`, outside comments.
pub fn is_pddl(text: &str) -> bool {
    let mut last = [""; 4];
    tokens(text).any(|(_, range)| {
        last.rotate_left(1);
        last[3] = &text[range];
        matches!(last, ["(", define, "(", part] if Word(define) == Word("define")
            && [Word("domain"), Word("problem")].contains(&Word(part)))
    })
}

/// The whole file, as one list.
pub fn read<'a>(file: FileId, text: &'a str, notes: &mut Notes) -> Node<'a> {
    // Each open list has its place, and the position in `nodes` of its first item.
    let (mut open, mut nodes) = (Vec::<(Span, usize)>::new(), Vec::new());
    let mut spare = None;
    for (token, range) in tokens(text) {
        let (word, span) = (&text[range.clone()], Span::new(file, range));
        match token {
            Token::Open if open.len() == limits::NESTING => {
                let message = format!("lists are nested more than {} deep", limits::NESTING);
                notes.refuse(span, message, "check that the lists before this one are closed");
                open.clear();
                break;
            }
            Token::Open => open.push((span, nodes.len())),
            Token::Close => match open.pop() {
                Some((start, first)) => {
                    let kind = Kind::List(nodes.split_off(first));
                    nodes.push(Node { kind, span: start.to(span) });
                }
                None => spare = spare.or(Some(span)),
            },
            Token::Comma if open.is_empty() => {}
            Token::Comma
                if is_comma_in_number(text, span.start as usize)
                    && nodes
                        .last()
                        .and_then(Node::name)
                        .is_some_and(|name| Number::parse(name).is_some()) =>
            {
                notes.refuse(span, "this could be one number, or two", "write a number without a comma, as `1500` or `1.5`, and only a space between two");
            }
            Token::Comma => notes.warn(span, "PDDL has no commas", "it is read as a space"),
            Token::Word => {
                let kind = match word.split_at_checked(1) {
                    Some(("?", name)) => Kind::Variable(name.trim_start()),
                    Some((":", name)) => Kind::Keyword(name.trim_start()),
                    _ => Kind::Name(word),
                };
                nodes.push(Node { kind, span });
            }
        }
    }
    if let Some(&(innermost, _)) = open.last() {
        let (span, help) = unclosed(file, text)
            .unwrap_or((innermost, "the file ends inside this list: add a `)`".into()));
        notes.refuse(span, "this `(` is never closed", help);
    } else if let Some(span) = spare {
        // If it closed a definition early, the sections left outside are an error of their own.
        notes.warn(span, "this `)` closes nothing", "remove it");
    }
    Node { kind: Kind::List(nodes), span: Span::new(file, 0..text.len()) }
}

/// The list that most likely lacks its `)`: one still open at a keyword that cannot be inside it.
fn unclosed(file: FileId, text: &str) -> Option<(Span, String)> {
    const CONNECTIVES: [&str; 13] = [
        "and",
        "or",
        "not",
        "imply",
        "exists",
        "forall",
        "when",
        "increase",
        "decrease",
        "assign",
        "scale-up",
        "scale-down",
        "define",
    ];
    struct Open<'a> {
        span: Span,
        head: &'a str,
        lists: usize,
    }
    // The first list that holds more lists than it can: it has swallowed its neighbours.
    let (mut open, mut overfull) = (Vec::<Open>::new(), None);
    let mut previous = Token::Close;
    for (token, range) in tokens(text) {
        let (word, span) = (&text[range.clone()], Span::new(file, range));
        let leads = std::mem::replace(&mut previous, token) == Token::Open;
        match token {
            Token::Open => {
                if let Some(outer) = open.last_mut() {
                    outer.lists += 1;
                    let is = |name: &str| outer.head.eq_ignore_ascii_case(name);
                    let is_atom = outer.head.starts_with(char::is_alphabetic)
                        && !CONNECTIVES.iter().any(|c| is(c));
                    if is_atom || is("not") && outer.lists > 1 || is("when") && outer.lists > 2 {
                        overfull = overfull.or(Some(outer.span));
                    }
                }
                open.push(Open { span, head: "", lists: 0 });
            }
            Token::Close => drop(open.pop()),
            Token::Word if word.starts_with(':') && open.len() > 2 => {
                let inner = open[open.len() - 1 - usize::from(leads)].span;
                return Some(match overfull {
                    Some(span) => (span, "add a `)` before the next list".into()),
                    None if leads => (inner, format!("add a `)` before `({word}`")),
                    None => (inner, format!("add a `)` before `{word}`")),
                });
            }
            // All was well up to this keyword.
            Token::Word if word.starts_with(':') => overfull = None,
            Token::Word if leads => open.last_mut()?.head = word,
            _ => {}
        }
    }
    overfull.map(|span| (span, "add a `)` before the next list".into()))
}
