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
    let (mut texts, mut sentences) = (sentences.into_iter(), Vec::<Sentence>::new());
    for (at, token) in tokens.iter().enumerate() {
        match tokens[..at].last() {
            Some(before) if before.sentence == token.sentence => {}
            // The point in `app.log` ends no sentence.
            Some(before) if before.is(".") && !token.spaced => {
                sentences
                    .last_mut()
                    .into_iter()
                    .zip(texts.next())
                    .for_each(|(last, rest)| last.text += &rest);
            }
            _ => {
                sentences.extend(texts.next().map(|text| Sentence { text, quantities: Vec::new() }))
            }
        }
        let quantity = token.number.filter(|_| token.word != "one");
        let quantity = quantity.map(|number| Quantity { words: token.raw.clone(), number });
        if let Some(Sentence { quantities, .. }) = sentences.last_mut() {
            quantities.extend(quantity.filter(|quantity| !quantities.contains(quantity)));
        }
    }
    sentences.retain(|sentence| !sentence.text.is_empty());
    sentences
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_quantities_in_digits_and_in_words() {
        let found = sentences("Two vans carry 2.5 kg, or 2.5 kg. Is one in a.log?");
        let words: Vec<&str> = found[0].quantities.iter().map(|one| one.words.as_str()).collect();
        assert_eq!(words, ["Two", "2.5 kg"]);
        assert_eq!((found[1].text.as_str(), found[1].quantities.len()), ("Is one in a.log?", 0));
    }
}
