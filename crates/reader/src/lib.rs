//! Reads an English problem of a known family into a `.space` problem, or declines.
//!
//! A text is split into tokens ([`text`]). Each family's data ([`family`]) lists the statements
//! that its problems are made of; finding them ([`page`], [`matcher`]) yields facts. Everything
//! left over must be harmless ([`account`]), and the facts must make one whole, consistent
//! problem ([`problem`]). No code here knows any family.
//!
//! Internal to polya: nothing here is a stable interface.

mod account;
mod family;
mod links;
mod matcher;
mod numbers;
mod page;
mod pattern;
mod problem;
mod quantities;
mod sentences;
mod shortlist;
mod text;
mod units;

use polya_base::{join_and, printable};
use polya_library::Library;

use crate::family::Family;
pub use crate::links::{Link, links};
use crate::page::Page;
pub use crate::sentences::{Quantity, Sentence, sentences};
use crate::text::Text;

/// The longest text that is read, in bytes: several pages.
const LONGEST: usize = 8000;
/// How many of the families that explain most of a declined text are compared by meaning.
const SHORTLIST: usize = 3;

/// Turns texts into unit vectors of meaning; `None` when no embedding model is to be had.
pub type Embed<'a> = &'a dyn Fn(&[&str]) -> Option<Vec<Vec<f32>>>;

/// A problem as it was read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The library space that the problem is an instance of.
    pub family: String,
    /// A whole `.space` file: one `use` and one problem.
    pub source: String,
    /// The problem in short sentences.
    pub understood: Vec<String>,
    /// Each reason to distrust the reading.
    pub doubts: Vec<String>,
}

/// Why there is no reading.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The text could not be read with confidence.
    #[error("{reason}")]
    Declined { reason: String, sentence: Option<String> },
    /// A family's reading data is faulty; the message gives the place.
    #[error("{0}")]
    BadData(String),
}

/// One family's objection to a text.
struct Objection<'a> {
    family: &'a Family,
    /// How many of the text's words the family knows, less those that it could not explain.
    fit: isize,
    error: Error,
}

/// A library's families, ready for any number of texts.
pub struct Reader(Vec<Family>);

impl Reader {
    pub fn new(library: &Library) -> Result<Reader, Error> {
        families(library).map(Reader).map_err(Error::BadData)
    }

    /// Reads `text` as a problem of one of the families.
    ///
    /// Every family is tried, so the answer never depends on `embed`. That is
    /// called only for a text that is declined, to choose whose objection is the one to show.
    pub fn read(&self, text: &str, embed: Option<Embed<'_>>) -> Result<Reading, Error> {
        if text.len() > LONGEST {
            return Err(declined("the text is too long for the built-in reader".to_owned()));
        }
        let tokens = tokens(text);
        let (mut readings, mut objections) = (Vec::new(), Vec::new());
        for family in &self.0 {
            let mut page = Page::new(family, &tokens);
            let words = shortlist::by_words(&page);
            if page.read().is_none() {
                return Err(declined(
                    "the text is too involved for the built-in reader".to_owned(),
                ));
            }
            match attempt(&page) {
                Ok(reading) => readings.push(reading),
                Err((_, error @ Error::BadData(_))) => return Err(error),
                Err((unexplained, error)) => {
                    let fit = (4 * words + 2 * page.facts.len()) as isize - unexplained as isize;
                    objections.push(Objection { family, fit, error });
                }
            }
        }
        if readings.len() > 1 {
            let names = join_and(readings.iter().map(|reading| format!("`{}`", reading.family)));
            return Err(declined(format!("the text can be read in several ways, as {names}")));
        }
        readings.pop().ok_or_else(|| likeliest(objections, text, embed))
    }
}

/// [`Reader::read`], for one text.
pub fn read(text: &str, library: &Library, embed: Option<Embed<'_>>) -> Result<Reading, Error> {
    Reader::new(library)?.read(text, embed)
}

fn tokens(text: &str) -> Text {
    Text::new(&printable(&text.replace("\r\n", "\n").replace('\r', "\n")))
}

fn declined(reason: String) -> Error {
    Error::Declined { reason, sentence: None }
}

fn families(library: &Library) -> Result<Vec<Family>, String> {
    let english = Family::english()?;
    let readable = library.entries().iter().filter_map(|entry| {
        let origin = format!("{}.reading", entry.origin.trim_end_matches(".space"));
        Some(english.extend(&entry.name, origin, entry.reading.as_ref()?))
    });
    readable.collect()
}

/// One family's reading, or else how many tokens it left unexplained and why it declines.
fn attempt(page: &Page<'_>) -> Result<Reading, (usize, Error)> {
    let Text { tokens, sentences } = page.text;
    let account = account::account(page);
    if let Some(&first) = account.unexplained.first() {
        let sentence = tokens[first].sentence;
        let loose = account.unexplained.iter().map(|&at| &tokens[at]);
        let words = loose.filter(|token| token.sentence == sentence).take(4);
        let mut reason = format!(
            "this looks like a `{}` problem, but I cannot account for {} in one sentence",
            page.family.name,
            join_and(words.clone().map(|token| format!("\"{}\"", token.word)))
        );
        let is_unclear = |token: &&text::Token| {
            token.is_digits() && token.number.is_none() && token.raw.contains([',', '.'])
        };
        if let Some(token) = words.clone().find(is_unclear) {
            reason += &format!(
                ". Countries differ on what {} means: write a number such as 1500 or 1.5",
                token.raw
            );
        }
        let sentence = Some(sentences[sentence].clone());
        return Err((account.unexplained.len(), Error::Declined { reason, sentence }));
    }
    let mut reading = problem::write(page).map_err(|error| (0, error))?;
    reading.doubts.extend(account.story.iter().map(|&sentence| {
        format!("I took some words for story, not rules, in: \"{}\"", sentences[sentence])
    }));
    Ok(reading)
}

/// The objection of the family that the text is most like.
fn likeliest(mut objections: Vec<Objection<'_>>, text: &str, embed: Option<Embed<'_>>) -> Error {
    objections.retain(|objection| objection.fit > 0);
    objections.sort_by_key(|objection| -objection.fit);
    objections.truncate(SHORTLIST);
    let descriptions: Vec<&str> = objections.iter().map(|one| one.family.about.as_str()).collect();
    let embed = embed.filter(|_| objections.len() > 1);
    let meanings = embed.and_then(|embed| shortlist::by_meaning(text, &descriptions, embed));
    let meanings = meanings.unwrap_or_default().into_iter().enumerate();
    let nearest = meanings.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index);
    objections.into_iter().nth(nearest).map_or_else(
        || declined("the text is not like any family of problems that I know".to_owned()),
        |objection| objection.error,
    )
}
