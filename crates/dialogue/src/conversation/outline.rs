//! A noun phrase's structure as text. A saved definition keeps it, to find its reading again.

use crate::lexicon::WordId;
use crate::scene::Scene;
use crate::syntax::{Np, Predicate, Reference};

pub fn outline(np: &Np, scene: &Scene) -> String {
    let parts: Vec<_> = match &np.kind {
        Reference::Join(_, parts) => parts.iter().map(|part| outline(part, scene)).collect(),
        Reference::Nominal(own) => {
            own.filters.iter().map(|filter| predicate(filter, scene)).collect()
        }
        _ => return "_".into(),
    };
    format!("({})", parts.join(", "))
}

fn predicate(own: &Predicate, scene: &Scene) -> String {
    use Predicate::*;
    let applied = |word: &WordId, arguments: &[Np]| {
        let arguments = arguments.iter().map(|np| outline(np, scene));
        arguments.fold(scene.lexicon[*word].phrase.clone(), |text, more| format!("{text} {more}"))
    };
    match own {
        Holds(word, arguments) | Does { word, arguments, .. } => applied(word, arguments),
        Compare(word, _, np) | Like(word, np) => applied(word, std::slice::from_ref(np)),
        Is(_, np) | Builds(np) => outline(np, scene),
        Comprises(np) => format!("of {}", outline(np, scene)),
        Clause(np, inner) | Topic(np, inner) => {
            format!("{} {}", outline(np, scene), predicate(inner, scene))
        }
        Not(inner) => format!("not {}", predicate(inner, scene)),
        Asked(inner) | Gapped(inner) | Timed(_, inner) | Possible(inner) => predicate(inner, scene),
        Join(_, all) => format!(
            "[{}]",
            all.iter().map(|each| predicate(each, scene)).collect::<Vec<_>>().join(", ")
        ),
        Exists | Typical(..) | DoesThat | Outnumbers(..) => "_".into(),
    }
}
