//! The endings of verbs, nouns and adjectives.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Base,
    /// A verb's third person, or a noun's plural.
    S,
    Ing,
    Past,
    Participle,
    Comparative,
    Superlative,
}

/// Base, past and participle.
const IRREGULAR_VERBS: &str = "be was been, bear bore borne, begin began begun, bend bent bent, bind bound bound, \
    blow blew blown, break broke broken, bring brought brought, build built built, buy bought bought, \
    catch caught caught, choose chose chosen, come came come, cut cut cut, dig dug dug, do did done, \
    draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed fed, \
    find found found, fly flew flown, freeze froze frozen, get got got, give gave given, go went gone, \
    grow grew grown, hang hung hung, have had had, hide hid hidden, hit hit hit, hold held held, keep kept kept, \
    know knew known, lay laid laid, lead led led, leave left left, lend lent lent, let let let, lie lay lain, \
    light lit lit, lose lost lost, make made made, meet met met, pay paid paid, put put put, read read read, \
    ride rode ridden, ring rang rung, rise rose risen, run ran run, say said said, see saw seen, sell sold sold, \
    send sent sent, set set set, shake shook shaken, shoot shot shot, shut shut shut, sink sank sunk, \
    sit sat sat, slide slid slid, spend spent spent, spin spun spun, split split split, spread spread spread, \
    stand stood stood, steal stole stolen, stick stuck stuck, sweep swept swept, swim swam swum, \
    take took taken, tell told told, throw threw thrown, wake woke woken, wear wore worn, win won won, \
    write wrote written";
const IRREGULAR_NOUNS: &str = "person people, man men, woman women, child children, foot feet, mouse mice, \
    goose geese, shelf shelves, wolf wolves, knife knives, leaf leaves, half halves, fish fish, sheep sheep";

fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.split(',').map(|row| row.split_whitespace().collect())
}

fn is_vowel(letter: char) -> bool {
    "aeiou".contains(letter)
}

/// The usual spelling first, and then one that depends on stress, which spelling does not show.
fn with_ending(base: &str, ending: &str) -> Vec<String> {
    let letters: Vec<char> = base.chars().collect();
    let plain = format!("{base}{ending}");
    match letters[..] {
        [.., 'i', 'e'] if ending == "ing" => vec![format!("{}ying", &base[..base.len() - 2])],
        [.., 'e', 'e'] if ending == "ing" => vec![plain],
        [_, .., 'e'] => vec![format!("{}{ending}", &base[..base.len() - 1])],
        [.., before, 'y'] if !is_vowel(before) && ending != "ing" => {
            vec![format!("{}i{ending}", &base[..base.len() - 1])]
        }
        [.., a, b, c] if !is_vowel(a) && is_vowel(b) && !is_vowel(c) && !"wxy".contains(c) => {
            let doubled = format!("{base}{c}{ending}");
            let is_short = letters.iter().filter(|&&letter| is_vowel(letter)).count() == 1;
            if is_short { vec![doubled, plain] } else { vec![plain, doubled] }
        }
        _ => vec![plain],
    }
}

fn with_s(base: &str) -> String {
    match base.strip_suffix('y').filter(|stem| !stem.ends_with(is_vowel)) {
        Some(stem) => format!("{stem}ies"),
        None if ["s", "x", "z", "ch", "sh"].iter().any(|end| base.ends_with(end)) => {
            format!("{base}es")
        }
        None => format!("{base}s"),
    }
}

pub fn verb_forms(base: &str) -> Vec<(String, Form)> {
    let third = match base {
        "be" => "is".into(),
        "have" => "has".into(),
        "do" | "go" => format!("{base}es"),
        _ => with_s(base),
    };
    let mut forms = vec![(base.to_owned(), Form::Base), (third, Form::S)];
    forms.extend(with_ending(base, "ing").into_iter().map(|word| (word, Form::Ing)));
    let irregular = rows(IRREGULAR_VERBS).find(|row| row[0] == base);
    for (at, form) in [(1, Form::Past), (2, Form::Participle)] {
        let words = irregular.as_ref().map_or(with_ending(base, "ed"), |row| vec![row[at].into()]);
        forms.extend(words.into_iter().map(|word| (word, form)));
    }
    forms
}

/// A phrase with its first word, a verb, in another form.
pub fn verb_form(phrase: &str, form: Form) -> String {
    let (verb, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
    let found = verb_forms(verb).into_iter().find(|each| each.1 == form);
    format!("{}{rest}", found.map_or(verb.to_owned(), |each| each.0))
}

/// The verb of which `word` may be this form. Spelling alone can mislead: "carries" is plain, but
/// "closed" might come from "clos".
pub fn verb_base(word: &str, form: Form) -> Option<String> {
    let irregular = rows(IRREGULAR_VERBS).map(|row| row[0].to_owned());
    let stems = (1..=4).filter_map(|cut| word.get(..word.len().checked_sub(cut)?));
    let regular = stems
        .filter(|stem| stem.len() > 2)
        .flat_map(|stem| [format!("{stem}y"), stem.to_owned(), format!("{stem}e")]);
    let fits = |base: &String| verb_form(base, form) == word;
    let shortest = || regular.filter(fits).min_by_key(String::len);
    irregular.filter(|base| base != word).find(fits).or_else(shortest)
}

pub fn plural(noun: &str) -> String {
    let (rest, last) = noun.split_at(noun.rfind(' ').map_or(0, |at| at + 1));
    let irregular = rows(IRREGULAR_NOUNS).find(|row| row[0] == last);
    format!("{rest}{}", irregular.map_or_else(|| with_s(last), |row| row[1].into()))
}

pub fn noun_forms(base: &str) -> Vec<(String, Form)> {
    vec![(base.into(), Form::Base), (plural(base), Form::S)]
}

pub fn degrees(base: &str) -> Vec<(String, Form)> {
    let irregular =
        rows("good better best, bad worse worst, far farther farthest, far further furthest");
    let mut forms = vec![(base.to_owned(), Form::Base)];
    for row in irregular.filter(|row| row[0] == base) {
        forms.extend([(row[1].into(), Form::Comparative), (row[2].into(), Form::Superlative)]);
    }
    for (ending, form) in [("er", Form::Comparative), ("est", Form::Superlative)] {
        forms.extend(with_ending(base, ending).into_iter().map(|word| (word, form)));
    }
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endings() {
        assert_eq!(verb_form("put it down", Form::Ing), "putting it down");
        assert_eq!(verb_form("open", Form::Past), "opened");
        assert_eq!(verb_form("carry", Form::S), "carries");
        assert_eq!(verb_form("lie", Form::Ing), "lying");
        assert_eq!(plural("top shelf"), "top shelves");
        assert_eq!(degrees("big")[1].0, "bigger");
        assert_eq!(verb_base("held", Form::Participle).as_deref(), Some("hold"));
        assert_eq!(verb_base("carrying", Form::Ing).as_deref(), Some("carry"));
        assert_eq!(verb_base("supports", Form::S).as_deref(), Some("support"));
        assert_eq!(verb_base("road", Form::S), None);
    }
}
