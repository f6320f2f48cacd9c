//! A line as lower-case words and numbers, without punctuation, contractions or "please".

use polya_base::Number;
use polya_base::typed::{composed, fraction};

const PUNCTUATION: &str = ".,;:!?\"'`()[]{}_-–—“”‘«»…*\u{feff}";
const MINUS: [char; 3] = ['-', '–', '−'];
/// After these, `'s` is a verb.
const OWN_NOTHING: [&str; 11] =
    ["it", "what", "that", "there", "who", "where", "when", "why", "how", "which", "here"];
const NEGATED: [&str; 13] = [
    "do", "does", "did", "is", "are", "was", "were", "have", "has", "had", "could", "would",
    "should",
];

/// The words of a sentence.
pub fn tokens(line: &str) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for word in words(line) {
        let bare = word.replace('\'', "");
        let (stem, ending) = word.split_once('\'').unwrap_or((&word, ""));
        let negated = bare.strip_suffix("nt").filter(|verb| NEGATED.contains(verb));
        let asker = bare.strip_suffix('s').filter(|stem| OWN_NOTHING[1..6].contains(stem));
        let parts = match (bare.as_str(), ending) {
            ("please" | "kindly" | "lets", _) => vec![],
            ("cant" | "cannot", _) => vec!["can", "not"],
            ("wont", _) => vec!["will", "not"],
            ("youre", _) => vec!["you", "are"],
            ("youve", _) => vec!["you", "have"],
            ("youll", _) => vec!["you", "will"],
            ("oclock", _) => vec!["oclock"],
            _ if negated.is_some() => negated.into_iter().chain(["not"]).collect(),
            _ if asker.is_some() => asker.into_iter().chain(["is"]).collect(),
            (_, "s") => vec![stem, if OWN_NOTHING.contains(&stem) { "is" } else { "'s" }],
            (_, "re") => vec![stem, "are"],
            (_, "ve") => vec![stem, "have"],
            (_, "m") => vec![stem, "am"],
            (_, "ll") => vec![stem, "will"],
            (_, "d") => vec![stem, "would"],
            _ => vec![word.as_str()],
        };
        if let (Some(last), ["been" | "happened"]) = (all.last_mut(), &parts[..])
            && ["is", "'s"].contains(&last.as_str())
        {
            *last = "has".into();
        }
        all.extend(parts.into_iter().map(String::from));
    }
    all
}

/// The words of a name or a phrase. Letters and digits part, so `b1`, `B-1` and `b 1` are one name.
pub fn words(text: &str) -> Vec<String> {
    let text: Vec<char> = composed(text.to_lowercase()).replace('’', "'").chars().collect();
    let is_digit = |at: usize| text.get(at).is_some_and(char::is_ascii_digit);
    let is_letter = |at: usize| {
        text.get(at).is_some_and(|c| c.is_alphabetic() || ('\u{300}'..='\u{36f}').contains(c))
    };
    let (mut all, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let start = at;
        let is_point = |at: usize| text.get(at) == Some(&'.') && is_digit(at + 1);
        let is_minus = MINUS.contains(&text[at]) && (is_digit(at + 1) || is_point(at + 1));
        let is_opening = (is_minus || is_point(at)) && (at == 0 || text[at - 1].is_whitespace());
        at += 1;
        if is_digit(start) || is_opening {
            let thousands = |at| (1..=3).all(|by| is_digit(at + by)) && !is_digit(at + 4);
            while text.get(at).is_some_and(|&c| {
                is_digit(at) || ".:/".contains(c) && is_digit(at + 1) || c == ',' && thousands(at)
            }) {
                at += 1;
            }
        } else if is_letter(start) {
            while is_letter(at) || text.get(at) == Some(&'\'') && is_letter(at + 1) {
                at += 1;
            }
        } else if let Some(part) = fraction(text[start]) {
            let is_mixed = start > 0 && is_digit(start - 1)
                || start > 1 && is_digit(start - 2) && text[start - 1] == ' ';
            let whole = all.pop_if(|last: &mut String| is_mixed && last.parse::<u32>().is_ok());
            let sum = whole.and_then(|whole| Number::parse(&whole)?.checked_add(part));
            all.push(sum.unwrap_or(part).fraction());
            continue;
        } else if text[start].is_whitespace() || PUNCTUATION.contains(text[start]) {
            continue;
        }
        let word: String = text[start..at].iter().filter(|&&c| c != ',').collect();
        let word = if is_opening { plain_number(&word) } else { word };
        all.push(match word.as_str() {
            "into" => "in".into(),
            "onto" | "upon" => "on".into(),
            "towards" => "toward".into(),
            _ => word,
        });
    }
    all
}

/// `–.5` as `-0.5`.
fn plain_number(number: &str) -> String {
    let digits = number.trim_start_matches(MINUS);
    let sign = if digits.len() < number.len() { "-" } else { "" };
    format!("{sign}{}{digits}", if digits.starts_with('.') { "0" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::tokens;

    #[test]
    fn spelling_is_levelled() {
        for (line, expected) in [
            ("Please, DON’T put B1 onto it!", "do not put b 1 on it"),
            ("whats the pyramid's \"support\"?", "what is the pyramid 's support"),
            ("at 8.56pm, 1,000 or -3 (1,5; ½ 2½)", "at 8.56 pm 1000 or -3 1 5 1/2 5/2"),
            ("to .5, –2 or −.5. Then b-1", "to 0.5 -2 or -0.5 then b 1"),
            ("What's happened", "what has happened"),
        ] {
            assert_eq!(tokens(line).join(" "), expected);
        }
    }
}
