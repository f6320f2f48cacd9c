//! Reads an English problem of a known family into a `.space` problem, or declines.
//!
//! Internal to polya: nothing here is a stable interface.

use polya_library::Library;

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

/// Reads `text` as a problem of one of the library's families.
pub fn read(_text: &str, _library: &Library, _embed: Option<Embed<'_>>) -> Result<Reading, Error> {
    Err(Error::Declined { reason: "no known family fits".to_owned(), sentence: None })
}
