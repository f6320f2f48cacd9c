//! Which lines of a reading rest on which sentence.
//!
//! A template may mix facts freely, so this is found by trial: a line rests on a fact if the
//! template, with its cross-checks off, does not write that line without the fact.

use minijinja::value::Rest;
use minijinja::{UndefinedBehavior, Value as Jinja};
use polya_library::Library;

use crate::page::{Fact, Page};
use crate::problem::{context, environment, expand};
use crate::quantities::Scale;

/// A sentence, and what became of it.
#[derive(Clone, Debug)]
pub struct Link {
    pub sentence: String,
    /// The lines that rest on it. If it only agrees with the family's own rules, that is the `use`
    /// line; and if nothing was read from it, there are none.
    pub clauses: Vec<String>,
}

/// The links of a text that [`read`](crate::read) accepts, and `None` for any other.
pub fn links(text: &str, library: &Library) -> Option<Vec<Link>> {
    let reading = crate::read(text, library, None).ok()?;
    let families = crate::families(library).ok()?;
    let family = families.iter().find(|family| family.name == reading.family)?;
    let tokens = crate::tokens(text);
    let mut page = Page::new(family, &tokens);
    page.read()?;

    let (scale, source) = (Scale::of(&page.facts).ok()?, expand(&family.template));
    let mut lenient = environment(&scale);
    lenient.set_undefined_behavior(UndefinedBehavior::Chainable);
    lenient.add_function("need", |_: Rest<Jinja>| "");
    lenient.add_filter("the", |values: Vec<Jinja>, _: &str, default: Option<Jinja>| {
        values.into_iter().next().or(default).unwrap_or_default()
    });
    let template = lenient.template_from_str(&source).ok()?;
    let all = std::mem::take(&mut page.facts);
    let mut without = |is_dropped: &dyn Fn(usize, &Fact) -> bool| {
        let kept = all.iter().enumerate().filter(|(at, fact)| !is_dropped(*at, fact));
        page.facts = kept.map(|(_, fact)| fact.clone()).collect();
        template.render(context(&page, &scale)?).ok()
    };

    let lines = || reading.source.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut links = Vec::new();
    for (number, sentence) in tokens.sentences.iter().enumerate() {
        let own = (0..all.len()).filter(|&at| all[at].sentence == number);
        let mut trials: Vec<String> = own.filter_map(|own| without(&|at, _| at == own)).collect();
        trials.extend(without(&|_, fact| fact.sentence == number));
        let is_lost = |line: &&str| {
            trials.iter().any(|trial| !trial.lines().any(|other| other.trim() == *line))
        };
        let clauses = lines().skip(1).filter(is_lost).map(String::from).collect();
        links.push(Link { sentence: sentence.clone(), clauses });
    }
    let anchored = tokens.tokens.iter().zip(&page.marks).filter(|(_, mark)| mark.anchor);
    let read = anchored.map(|(token, _)| token.sentence).chain(all.iter().map(|it| it.sentence));
    for number in read {
        if links[number].clauses.is_empty() {
            links[number].clauses.extend(lines().next().map(String::from));
        }
    }
    Some(links)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_linked_to_the_sentence_that_gave_it() {
        let text = "I have a 3-litre jug and a 5-litre jug. I can fill a jug at the tap, empty \
                    it, or pour one into the other. How do I get exactly 4 litres in one jug?";
        let links = links(text, &Library::built_in()).unwrap();
        let has = |at: usize, word| links[at].clauses.iter().any(|line| line.starts_with(word));
        assert!(has(0, "capacity") && !has(0, "target"), "{links:#?}");
        assert!(!has(1, "capacity") && !links[1].clauses.is_empty(), "{links:#?}");
        assert_eq!(links[2].clauses, ["target = 4 litre"]);
    }
}
