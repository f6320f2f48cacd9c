//! A text as sentences and their quantities, for those who must account for each.

use polya_base::{Number, printable};

use crate::text::Text;

#[derive(Clone, Debug)]
pub struct Sentence {
    pub text: String,
    /// Each one once.
    pub quantities: Vec<Quantity>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quantity {
    /// As written, with its unit.
    pub words: String,
    pub number: Number,
}

/// The sentences of `text`. A bare "one" is no quantity, as it is more often a pronoun.
pub fn sentences(text: &str) -> Vec<Sentence> {
    let Text { tokens, sentences } =
        Text::new(&printable(&text.replace("\r\n", "\n").replace('\r', "\n")));
    let mut sentences: Vec<Sentence> =
        sentences.into_iter().map(|text| Sentence { text, quantities: Vec::new() }).collect();
    for token in tokens.into_iter().filter(|token| token.word != "one") {
        let known = &mut sentences[token.sentence].quantities;
        let quantity = token.number.map(|number| Quantity { words: token.raw, number });
        known.extend(quantity.filter(|quantity| !known.contains(quantity)));
    }
    sentences.retain(|sentence| !sentence.text.is_empty());
    sentences
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_quantities_in_digits_and_in_words() {
        let found = sentences("Two vans carry 2.5 kg, or 2.5 kg. Is one late?");
        let words: Vec<&str> = found[0].quantities.iter().map(|one| one.words.as_str()).collect();
        assert_eq!(words, ["Two", "2.5 kg"]);
        assert_eq!((found[1].text.as_str(), found[1].quantities.len()), ("Is one late?", 0));
    }
}
