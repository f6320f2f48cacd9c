//! What English is like in any world: its tokens, endings, numerals and function words.

mod inflect;
mod tokens;

pub use inflect::{Form, degrees, noun_forms, plural, verb_base, verb_form, verb_forms};
pub use tokens::{tokens, words};

/// The words of the grammar itself. The parser may ask for no others.
const FUNCTION_WORDS: &str = "'s a able about achieve after again ago all already also always am an and another \
    any anything anyone are as ask asked at be because been before began begin beginning both build but by bye \
    call called can cancel consist consists construct contain contained containing contains could currently day \
    days define describe did do does doing done during each earlier either else equal ever every everything \
    exactly except far fewer find finish finished first for forget from get give goal going good goodbye got \
    greater greatest had happen happened has have having held hello help hi higher highest highest hold holding \
    holds how i if in instruction instructions intend is it item items its itself just keep know last later \
    least leave less like list located long look lower lowest make many me measure midnight mind more most much \
    my name named need neither never next no none noon nor not nothing now object objects oclock of often ok okay \
    on once one ones only or originally other over p pm m plan planning plans problem reach remain s same shall \
    should show since situation so solve some something start started stay step steps still sure tell than thank \
    thanks that the their them then there these they thing things this those tick ticks till time times to today \
    told tomorrow tonight twice under until up very wait want was we were what when where whether which while who \
    whom whose why will with would yes yesterday yet you your yourself larger largest bigger biggest smaller \
    smallest altogether right total built made mean put sit sits sitting stand stands standing lie lies lying rest rests resting see";

pub const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

const NUMERALS: [&str; 21] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
const TENS: [&str; 8] =
    ["thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety", "hundred"];

pub const PREPOSITIONS: [&str; 22] = [
    "at", "in", "on", "to", "from", "with", "of", "by", "for", "under", "over", "above", "below",
    "behind", "beside", "near", "inside", "before", "after", "within", "beneath", "aboard",
];
/// These may follow a verb's object as well as the verb.
pub const PARTICLES: [&str; 9] =
    ["up", "down", "off", "out", "away", "on", "over", "back", "around"];

pub fn function_words() -> impl Iterator<Item = &'static str> {
    FUNCTION_WORDS.split_whitespace()
}

pub fn is_function_word(word: &str) -> bool {
    function_words().chain(PREPOSITIONS).any(|known| known == word)
        || WEEKDAYS.iter().any(|day| day.eq_ignore_ascii_case(word))
        || numeral(word).is_some()
}

pub fn numeral(word: &str) -> Option<usize> {
    let tens = || TENS.iter().position(|ten| *ten == word).map(|at| 30 + 10 * at);
    NUMERALS.iter().position(|name| *name == word).or_else(tens)
}

pub fn spell(number: usize) -> String {
    NUMERALS.get(number).map_or_else(|| number.to_string(), |name| (*name).into())
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" })
}

/// `a`, `a or b`, or `a, b or c`.
pub fn join_or(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// The user's words as the agent would say them.
pub fn turned_round(text: &str) -> String {
    let words: Vec<_> = text.split(' ').collect();
    let turn = |(at, word): (usize, &&str)| {
        let (before, after) = (words[at.saturating_sub(1)], words.get(at + 1).copied());
        let is_object = PREPOSITIONS.contains(&before) || ["told", "asked"].contains(&before);
        match *word {
            "you" if is_object || after.is_none() => "me",
            "you" => "I",
            "are" if before == "you" => "am",
            "were" if before == "you" => "was",
            "am" if before == "i" => "are",
            "i" | "me" => "you",
            "your" => "my",
            "my" => "your",
            "yourself" => "myself",
            other => other,
        }
        .to_owned()
    };
    words.iter().enumerate().map(turn).collect::<Vec<_>>().join(" ")
}
