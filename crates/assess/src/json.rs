//! JSON as tables need it: a repeated key is an error, and every error names its entry.

use std::fmt;
use std::ops::Range;

use indexmap::IndexMap;
use polya_base::closest;
use polya_logic::Numbering;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::Id;

#[derive(Debug)]
enum Tree {
    Null,
    Whole(i128),
    Text(String),
    List(Vec<Tree>),
    Object(IndexMap<String, Tree>),
    /// A truth value or a fraction, which no entry takes.
    Other,
}

/// One value of a text, which may have several, as in JSON Lines.
#[derive(Debug)]
pub struct Json<'t> {
    text: &'t str,
    start: usize,
    tree: Tree,
}

/// What is wrong with a table, and in which bytes of its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub span: Range<usize>,
    pub message: String,
}

struct Builder;

impl<'de> Visitor<'de> for Builder {
    type Value = Tree;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Tree, E> {
        Ok(Tree::Null)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Tree, E> {
        Ok(Tree::Other)
    }

    fn visit_f64<E>(self, number: f64) -> Result<Tree, E> {
        let is_whole = number.fract() == 0.0 && number.abs() < 2f64.powi(53);
        Ok(if is_whole { Tree::Whole(number as i128) } else { Tree::Other })
    }

    fn visit_i64<E>(self, number: i64) -> Result<Tree, E> {
        Ok(Tree::Whole(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Tree, E> {
        Ok(Tree::Whole(number.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Tree, E> {
        Ok(Tree::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut all: A) -> Result<Tree, A::Error> {
        std::iter::from_fn(|| all.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Tree::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut all: A) -> Result<Tree, A::Error> {
        let mut members = IndexMap::new();
        while let Some(key) = all.next_key::<String>()? {
            if members.contains_key(&key) {
                return Err(de::Error::custom(format!("`{key}` is given twice")));
            }
            members.insert(key, all.next_value()?);
        }
        Ok(Tree::Object(members))
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Tree, D::Error> {
        from.deserialize_any(Builder)
    }
}

/// Fails at the last of these keys, since only an error tells where the parser is.
struct Finder<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for Finder<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Finder<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut all: A) -> Result<(), A::Error> {
        while let Some((first, rest)) = self.0.split_first()
            && let Some(key) = all.next_key::<String>()?
        {
            match (key == *first, rest) {
                (true, []) => break,
                (true, _) => return all.next_value_seed(Finder(rest)),
                _ => _ = all.next_value::<de::IgnoredAny>()?,
            }
        }
        Err(de::Error::custom("found"))
    }
}

/// The last character that the parser had read.
fn place(text: &str, error: &serde_json::Error) -> Range<usize> {
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let end = (lines.map(str::len).sum::<usize>() + error.column()).min(text.len());
    let last = text.char_indices().take_while(|c| c.0 < end).last();
    last.map_or(0..0, |(at, c)| at..at + c.len_utf8())
}

impl<'t> Json<'t> {
    pub fn parse_all(text: &'t str) -> Result<Vec<Json<'t>>, Refusal> {
        let (mut stream, mut all) =
            (serde_json::Deserializer::from_str(text).into_iter(), Vec::new());
        loop {
            let start = stream.byte_offset();
            match stream.next() {
                None => return Ok(all),
                Some(Ok(tree)) => all.push(Json { text, start, tree }),
                Some(Err(error)) => {
                    let message = error.to_string();
                    let message =
                        message.rsplit_once(" at line ").map_or(&*message, |m| m.0).into();
                    return Err(Refusal { span: place(text, &error), message });
                }
            }
        }
    }

    pub(crate) fn root(&self) -> Entry<'_> {
        Entry { json: self, tree: &self.tree, path: Vec::new() }
    }

    pub fn has(&self, key: &str) -> bool {
        self.root().optional(key).is_some()
    }

    pub fn id(&self) -> Option<&str> {
        self.root().optional("id")?.text().ok()
    }
}

/// A value, with the keys that lead to it.
#[derive(Clone)]
pub(crate) struct Entry<'j> {
    json: &'j Json<'j>,
    tree: &'j Tree,
    path: Vec<&'j str>,
}

impl<'j> Entry<'j> {
    /// `problem` continues a sentence whose subject is this entry.
    pub fn refuse(&self, problem: impl fmt::Display) -> Refusal {
        let (start, text) = (self.json.start, &self.json.text[self.json.start..]);
        let found = Finder(&self.path).deserialize(&mut serde_json::Deserializer::from_str(text));
        let mut span = found.err().map_or(0..0, |error| place(text, &error));
        let key = self.path.last().map(|key| format!("\"{key}\""));
        if let Some((at, key)) = key.and_then(|key| Some((text[..span.end].rfind(&key)?, key))) {
            span = at..at + key.len();
        }
        let name = match self.path.is_empty() {
            true => "the table".into(),
            false => format!("`{}`", self.path.join(".")),
        };
        Refusal { span: start + span.start..start + span.end, message: format!("{name} {problem}") }
    }

    fn child(&self, key: &'j str, tree: &'j Tree) -> Entry<'j> {
        Entry { json: self.json, tree, path: [&self.path[..], &[key]].concat() }
    }

    pub fn is_object(&self) -> bool {
        matches!(self.tree, Tree::Object(_))
    }

    pub fn members(&self) -> Result<Vec<(&'j str, Entry<'j>)>, Refusal> {
        let Tree::Object(members) = self.tree else { return Err(self.refuse("must be an object")) };
        Ok(members.iter().map(|(key, tree)| (key.as_str(), self.child(key, tree))).collect())
    }

    /// A member that is there and is not `null`.
    pub fn optional(&self, key: &str) -> Option<Entry<'j>> {
        let Tree::Object(members) = self.tree else { return None };
        let (key, tree) = members.get_key_value(key).filter(|m| !matches!(m.1, Tree::Null))?;
        Some(self.child(key, tree))
    }

    pub fn get(&self, key: &str) -> Result<Entry<'j>, Refusal> {
        self.optional(key).ok_or_else(|| match self.is_object() {
            true => self.refuse(format!("has no entry for `{key}`")),
            false => self.refuse("must be an object"),
        })
    }

    /// Refuses any other key, which may be a slip for one of these.
    pub fn only(&self, keys: &[&str]) -> Result<(), Refusal> {
        match self.members()?.iter().find(|member| !keys.contains(&member.0)) {
            Some((_, entry)) => Err(entry.refuse(format!("is not one of {}", keys.join(", ")))),
            None => Ok(()),
        }
    }

    /// One member for each of `names`, in their order.
    pub fn total(&self, names: &Numbering<&str>, noun: &str) -> Result<Vec<Entry<'j>>, Refusal> {
        if let Some((key, entry)) = self.members()?.iter().find(|m| !names.contains(m.0)) {
            return Err(entry.unknown(key, names, noun));
        }
        let missing = |name| self.refuse(format!("has no entry for the {noun} `{name}`"));
        names.iter().map(|name| self.optional(name).ok_or_else(|| missing(name))).collect()
    }

    pub fn unknown(&self, name: &str, names: &Numbering<&str>, noun: &str) -> Refusal {
        let hint = closest(name, names.iter().copied()).map(|near| format!("; is `{near}` meant?"));
        self.refuse(format!("names `{name}`, which is no {noun}{}", hint.unwrap_or_default()))
    }

    pub fn text(&self) -> Result<&'j str, Refusal> {
        if let Tree::Text(text) = self.tree { Ok(text) } else { Err(self.refuse("must be a name")) }
    }

    pub fn list(&self) -> Result<Vec<Entry<'j>>, Refusal> {
        let Tree::List(items) = self.tree else { return Err(self.refuse("must be a list")) };
        Ok(items.iter().map(|tree| Entry { tree, ..self.clone() }).collect())
    }

    /// A list of one or more different names.
    pub fn names(&self) -> Result<Numbering<&'j str>, Refusal> {
        let mut names = Numbering::default();
        for item in self.list()? {
            if !names.insert(item.text()?) {
                return Err(self.refuse(format!("lists `{}` twice", item.text()?)));
            }
        }
        if names.is_empty() { Err(self.refuse("is empty")) } else { Ok(names) }
    }

    pub fn one_of(&self, names: &Numbering<&str>, noun: &str) -> Result<Id, Refusal> {
        let name = self.text()?;
        names.get_index_of(name).map(|at| at as Id).ok_or_else(|| self.unknown(name, names, noun))
    }

    pub fn some_of(&self, names: &Numbering<&str>, noun: &str) -> Result<Vec<Id>, Refusal> {
        self.list()?.iter().map(|item| item.one_of(names, noun)).collect()
    }

    pub fn whole(&self, least: i128, most: i128) -> Result<i128, Refusal> {
        match *self.tree {
            Tree::Whole(number) if number < least => {
                Err(self.refuse(format!("is {number}, and must be at least {least}")))
            }
            Tree::Whole(number) if number <= most => Ok(number),
            _ => Err(self.refuse(format!("must be a whole number, at most {most}"))),
        }
    }
}
