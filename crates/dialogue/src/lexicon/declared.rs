//! The words of a `words` block.

use polya_base::Budget;
use polya_model::{ExprKind, Interpreter, Model, Piece, Sense as Declared, Stop, WordKind};

use super::{Draft, Lexicon, Sense, sorts};

/// A phrase with `{0}` for its first parameter, and so on; `None` if it shows anything else.
pub fn frame(pieces: &[Piece], parameters: usize) -> Option<String> {
    let piece = |piece: &Piece| match piece {
        Piece::Text(text) => Some(text.replace(['{', '}'], "")),
        Piece::Value(expr, _) => match expr.kind {
            ExprKind::Local(local) if local.index() < parameters => {
                Some(format!("{{{}}}", local.0))
            }
            _ => None,
        },
    };
    pieces.iter().map(piece).collect()
}

pub fn add(lexicon: &mut Lexicon, model: &mut Model, budget: &Budget) -> Result<(), Stop> {
    let mut words = model.world.words.clone();
    words.retain(|word| !matches!(word.kind, WordKind::Clock | WordKind::Draw));
    // A group comes after the preposition that it names.
    words.sort_by_key(|word| word.kind == WordKind::Group);
    for word in words {
        let [phrases, opposites]: [Vec<_>; 2] = [&word.phrases, &word.opposites]
            .map(|all| all.iter().filter_map(|each| frame(each, word.parameters.len())).collect());
        let (kind, own_sorts) = (word.kind, sorts(model, &word.parameters));
        let plain = |sense| Draft::new(kind, &phrases[0], own_sorts, sense);
        let draft = match word.sense {
            Declared::Value(expr, _) if kind == WordKind::Name => {
                let value = Interpreter::new(model, budget).evaluate(&expr, &[], &[])?;
                for (pronoun, person) in [("you", &mut lexicon.agent), ("me", &mut lexicon.user)] {
                    if phrases.iter().any(|phrase| phrase == pronoun) {
                        *person = value.clone();
                    }
                }
                plain(Sense::Name(value))
            }
            Declared::Value(expr, measure) => Draft {
                measure,
                ..Draft::defined(model, kind, &phrases[0], &word.parameters, expr)
            },
            Declared::Step(operator, arguments) => plain(Sense::Step(operator, arguments)),
            Declared::Told => plain(Sense::Told),
            Declared::Chain(link) => match lexicon.find(WordKind::Preposition, &link) {
                Some(link) => Draft { varies: true, ..plain(Sense::Chain(link)) },
                None => continue,
            },
        };
        lexicon.add(Draft { phrases, opposites, ..draft });
    }
    Ok(())
}
