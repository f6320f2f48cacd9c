//! What can be said: for the user who asks for help, and for a model that paraphrases.

use polya_base::join_and;
use polya_model::{Stop, WordKind};

use super::Conversation;
use crate::lexicon::Word;

/// The most words of one kind that are listed.
const MOST_WORDS: usize = 200;

fn with_slots(word: &Word) -> String {
    let phrase = if word.kind == WordKind::Group {
        format!("{} up X and Y", word.phrase)
    } else {
        word.phrase.clone()
    };
    ["X", "Y", "Z", "W"]
        .iter()
        .enumerate()
        .fold(phrase, |phrase, (at, name)| phrase.replace(&format!("{{{at}}}"), name))
}

impl Conversation<'_> {
    /// The `words` block's words of some kinds; or else those that the file's names give.
    fn words(&self, kinds: &[WordKind]) -> Vec<String> {
        let lexicon = &self.actor.scene().lexicon;
        let all: Vec<_> = lexicon.words.iter().filter(|word| kinds.contains(&word.kind)).collect();
        let is_derived = all.iter().all(|word| word.is_derived);
        all.into_iter()
            .filter(|word| word.is_derived == is_derived)
            .map(with_slots)
            .take(MOST_WORDS)
            .collect()
    }

    pub(super) fn help(&self) -> Result<String, Stop> {
        let quoted = |kinds: &[WordKind]| {
            join_and(self.words(kinds).iter().take(12).map(|word| format!("\"{word}\"")))
        };
        let placing = self
            .words(&[WordKind::Preposition])
            .first()
            .map(|word| format!(", or \"put X {word} Y\""));
        let things: Vec<_> = self.actor.scene().things.iter().take(3).cloned().collect();
        Ok(format!(
            "You can tell me to {}{}, now or at a set time. X may be, for example, {}. Ask me \"what\", \"which\", \
             \"where\", \"how many\" or yes-or-no questions, and \"when\", \"why\" and \"how\" about what I did or will \
             do. I also know {}. \"Look\" describes the scene.",
            quoted(&[WordKind::Action, WordKind::Group]),
            placing.unwrap_or_default(),
            crate::english::join_or(&self.voice().each(&things)?),
            quoted(&[
                WordKind::Noun,
                WordKind::Preposition,
                WordKind::Verb,
                WordKind::Scale,
                WordKind::Attribute
            ]),
        ))
    }

    /// The world's words by kind, one kind a line. It says nothing of how things are.
    pub fn vocabulary(&self) -> String {
        use WordKind::*;
        let kinds = [
            ("Commands", &[Action, Group][..]),
            ("Nouns", &[Noun]),
            ("Names", &[Name]),
            ("Adjectives", &[Adjective]),
            ("Adjectives that compare", &[Scale]),
            ("Attributes", &[Attribute]),
            ("Prepositions", &[Preposition]),
            ("Verbs", &[Verb]),
        ];
        let lines = kinds
            .iter()
            .map(|(label, kinds)| (label, self.words(kinds)))
            .filter(|line| !line.1.is_empty());
        lines.map(|(label, words)| format!("{label}: {}\n", words.join("; "))).collect()
    }
}
