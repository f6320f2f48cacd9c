//! Text to tokens and sentences, with Markdown's layout and typographic variants taken off.

use polya_base::Number;

use crate::numbers;
use crate::units::Unit;

/// A word, a mark, or a whole quantity such as `two and a half litres`.
#[derive(Clone, Debug, Default)]
pub struct Token {
    /// As written.
    pub raw: String,
    /// In lower case, but for a capital letter that is a name.
    pub word: String,
    pub number: Option<Number>,
    pub unit: Option<&'static Unit>,
    /// Whether white space comes before it.
    pub spaced: bool,
    pub sentence: usize,
}

impl Token {
    fn new(raw: &str, spaced: bool) -> Token {
        Token { raw: raw.to_owned(), word: raw.to_lowercase(), spaced, ..Token::default() }
    }

    pub fn is(&self, words: &str) -> bool {
        words.split(' ').any(|word| word == self.word)
    }

    pub fn is_word(&self) -> bool {
        self.number.is_none() && self.word.starts_with(char::is_alphabetic)
    }

    pub fn is_digits(&self) -> bool {
        self.raw.starts_with(|c: char| c.is_ascii_digit())
    }

    /// Whether it is punctuation that ends a clause.
    pub fn is_break(&self) -> bool {
        self.is(", ; : ( ) . ? ! \n — /")
    }

    /// The word, and each word that it may be an inflection of.
    pub fn lemmas(&self) -> Vec<String> {
        if self.unit.is_some() {
            return Vec::new();
        }
        let word = &self.word;
        let mut lemmas = vec![word.clone()];
        lemmas.extend(self.number.map(Number::fraction));
        let endings = [("s", ""), ("es", ""), ("ies", "y"), ("ied", "y")];
        let verbal = [("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e")];
        if self.is("thing things evening seed feed need speed weed shed news her") {
            lemmas.extend(word.strip_suffix('s').filter(|_| word != "news").map(str::to_owned));
            return lemmas;
        }
        for (ending, base) in endings.into_iter().chain(verbal) {
            let Some(stem) = word.strip_suffix(ending) else { continue };
            if ending == "es" && !stem.ends_with(['s', 'x', 'z', 'h', 'o']) {
                continue;
            }
            if stem.len() + base.len() >= 3 || stem == "go" || stem == "do" {
                lemmas.push(format!("{stem}{base}"));
            }
            if let [.., a, b] = stem.as_bytes()
                && a == b
                && a.is_ascii()
                && verbal.contains(&(ending, base))
                && stem.len() > 3
            {
                lemmas.push(stem[..stem.len() - 1].to_owned());
            }
        }
        lemmas
    }
}

/// A problem's text. Every line ends with a `\n` token.
pub struct Text {
    pub tokens: Vec<Token>,
    /// Each sentence as written, for quoting.
    pub sentences: Vec<String>,
}

impl Text {
    pub fn new(text: &str) -> Text {
        let mut tokens = Vec::new();
        for line in unwrap_lines(&plain_characters(text)) {
            split(&line, &mut tokens);
            tokens.push(Token::new("\n", false));
        }
        let mut tokens = numbers::join(join_idioms(expand_contractions(tokens)));
        mark_letter_names(&mut tokens);
        let mut sentences = vec![String::new()];
        let mut ended = false;
        for token in &mut tokens {
            let ends = token.is(". ? ! \n");
            if ended && !ends && !token.is(")") {
                sentences.push(String::new());
                ended = false;
            }
            ended |= ends;
            token.sentence = sentences.len() - 1;
            let sentence = &mut sentences[token.sentence];
            if token.spaced && !sentence.is_empty() {
                sentence.push(' ');
            }
            sentence.push_str(token.raw.trim());
        }
        Text { tokens, sentences }
    }
}

fn plain_characters(text: &str) -> String {
    let mut plain = String::new();
    for c in text.replace("\r\n", "\n").chars() {
        match c {
            '’' | '‘' | 'ʼ' | '´' => plain.push('\''),
            '“' | '”' | '„' | '«' | '»' | '"' | '`' => {}
            '\u{feff}' | '\u{200b}' | '\u{ad}' | '\u{fe0f}' => {}
            // Smileys.
            '\u{1f600}'..='\u{1f64f}' | '\u{1f910}'..='\u{1f92f}' => {}
            '‐' | '‑' | '–' => plain.push('-'),
            '−' => plain.push_str(" -"),
            '×' => plain.push_str(" x "),
            '…' => plain.push('.'),
            '\r' => plain.push('\n'),
            c if c != '\n' && c.is_whitespace() => plain.push(' '),
            c => plain.push(c),
        }
    }
    let spellings = [
        ("<->", "↔"),
        ("-->", "→"),
        ("->", "→"),
        ("=>", "→"),
        (" -- ", " — "),
        ("-and-a-half", " and a half"),
        ("e.g.", "eg"),
        ("i.e.", "ie"),
        (" w/o ", " without "),
        (" w/ ", " with "),
        ("a.m.", "am"),
        ("p.m.", "pm"),
        ("Mr.", "Mr"),
        ("Mrs.", "Mrs"),
        ("Dr.", "Dr"),
        ("St.", "St"),
        ("fl oz", "floz"),
        ("fluid ounce", "ounce"),
    ];
    spellings.iter().fold(plain, |text, (from, to)| text.replace(from, to))
}

/// The lines without list markers and rules, with prose that an editor wrapped joined up again.
fn unwrap_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut open = false;
    for line in text.lines().map(str::trim) {
        let is_rule = line.contains("---") && line.chars().all(|c| "-|:+= ".contains(c));
        if line.is_empty() || is_rule {
            open = false;
            continue;
        }
        let has_words = line.chars().filter(|c| c.is_alphabetic()).count() > 3;
        let line = if has_words { line.replace("**", "") } else { line.to_owned() };
        let body = without_marker(&line);
        let is_table = line.contains('|');
        let has_label = line.starts_with(char::is_uppercase)
            && line.split(' ').take(3).any(|word| word.ends_with(':'));
        match lines.last_mut() {
            Some(last) if open && body.len() == line.len() && !is_table && !has_label => {
                last.push(' ');
                last.push_str(body);
            }
            _ => lines.push(body.to_owned()),
        }
        let long = line.len() >= 55 && !line.starts_with('#');
        open = long && !is_table && !line.ends_with([':', '.', '?', '!']);
    }
    lines
}

fn without_marker(line: &str) -> &str {
    let Some((marker, rest)) = line.split_once(' ') else { return line };
    let numbered = marker.strip_suffix(['.', ')']).is_some_and(|label| {
        let label = label.trim_start_matches('(');
        label.parse::<u8>().is_ok() || (marker.ends_with(')') && "abcdef".contains(label))
    });
    let bullet = marker.chars().all(|c| "-*•#>".contains(c));
    // A row of a grid may start with the same marks.
    let is_row = rest.split(' ').all(|cell| cell.chars().count() <= 1)
        || !rest.contains(char::is_alphanumeric);
    if (numbered || bullet) && !is_row { rest.trim_start() } else { line }
}

fn split(line: &str, tokens: &mut Vec<Token>) {
    let chars: Vec<char> = line.chars().collect();
    let is = |at: usize, test: fn(&char) -> bool| chars.get(at).is_some_and(test);
    let mut at = 0;
    while at < chars.len() {
        let (start, c) = (at, chars[at]);
        let spaced = at == 0 || chars[at - 1] == ' ';
        at += 1;
        if c.is_ascii_digit() || (c == '.' && spaced && is(at, char::is_ascii_digit)) {
            let mut point = c == '.';
            while is(at, char::is_ascii_digit)
                || (!point && is(at, |&c| c == '.') && is(at + 1, char::is_ascii_digit))
            {
                point |= chars[at] == '.';
                at += 1;
            }
        } else if c.is_alphabetic() && !("xX".contains(c) && is(at, char::is_ascii_digit)) {
            while is(at, |c| c.is_alphabetic() || c.is_ascii_digit())
                || (is(at, |&c| c == '\'') && is(at + 1, |c| c.is_alphabetic()))
            {
                at += 1;
            }
        } else if c == ' ' || c == '\'' {
            continue;
        }
        let mut token = Token::new(&chars[start..at].iter().collect::<String>(), spaced);
        let opens = spaced || "(,:=/".contains(chars[start - 1]);
        if c == '-' && opens && is(at, char::is_ascii_digit) {
            token.word = "minus".to_owned();
        } else if c == '&' {
            token.word = "and".to_owned();
        }
        tokens.push(token);
    }
}

fn expand_contractions(tokens: Vec<Token>) -> Vec<Token> {
    let mut expanded = Vec::new();
    for mut token in tokens {
        let (first, second) = match token.word.as_str() {
            "can't" | "cannot" | "cant" => ("can", "not"),
            "won't" | "wont" => ("will", "not"),
            "dont" | "doesnt" => ("do", "not"),
            "isnt" | "arent" => ("is", "not"),
            "whats" => ("what", "is"),
            "im" => ("i", "am"),
            "ive" => ("i", "have"),
            word => match (word.strip_suffix("n't"), word.rsplit_once('\'')) {
                (Some(verb), _) => (verb, "not"),
                (_, Some((stem, "s"))) => (stem, "'s"),
                (_, Some((stem, "re" | "m"))) => (stem, "are"),
                (_, Some((stem, "ve"))) => (stem, "have"),
                (_, Some((stem, "ll" | "d"))) => (stem, "would"),
                _ => {
                    expanded.push(token);
                    continue;
                }
            },
        };
        let (first, second) = (first.to_owned(), second.to_owned());
        let cut = token.raw.find('\'').unwrap_or(token.raw.len());
        let rest = Token { word: second, ..Token::new(&token.raw.split_off(cut), false) };
        expanded.extend([Token { word: first, ..token }, rest]);
    }
    expanded
}

/// Gives one word to pairs whose parts would mislead: `has to` is no more harmless than `must`.
fn join_idioms(tokens: Vec<Token>) -> Vec<Token> {
    let mut joined: Vec<Token> = Vec::new();
    for token in tokens {
        let idiom = |last: &Token| match token.word.as_str() {
            "to" if last.is("have has had having got need needs ought required") => Some("must"),
            "to" if last.is("allowed permitted able") => Some("can"),
            "one" if last.is("no") => Some("nobody"),
            _ => None,
        };
        match joined.last_mut().and_then(|last| Some((idiom(last)?, last))) {
            Some((word, last)) => {
                last.raw = format!("{} {}", last.raw, token.raw);
                last.word = word.to_owned();
            }
            None => joined.push(token),
        }
    }
    joined
}

/// Tells block `A` and town `I` from the article and the pronoun.
fn mark_letter_names(tokens: &mut [Token]) {
    for at in 0..tokens.len() {
        let before = at.checked_sub(1).map(|at| &tokens[at]);
        let (Some(next), after) = (tokens.get(at + 1), tokens.get(at + 2)) else { continue };
        let is_name = match tokens[at].raw.as_str() {
            // A graph's nodes may be small letters, as in `a-b 4`.
            "a" => {
                let joins = |token: &Token| token.is("- → ↔");
                let letter =
                    |token: Option<&Token>| token.is_some_and(|t| t.is_word() && t.word.len() == 1);
                (joins(next) && letter(after))
                    || ((next.is_break() || next.is(AFTER_A_NAME)) && !next.is("can ( \n"))
                    || (before.is_some_and(joins) && letter(tokens.get(at.wrapping_sub(2))))
            }
            "A" => {
                let opens = before.is_none_or(|token| token.is(". ? ! \n : ( —"));
                let noun_follows = if next.number.is_some() {
                    after.is_some_and(|token| token.is_word() && !token.is("and") || token.is("-"))
                } else {
                    next.is_word() && next.word.len() > 1 && !next.is(AFTER_A_NAME)
                };
                !(opens && noun_follows)
            }
            "I" => next.is("- → ↔") || before.is_some_and(|b| b.is("- → ↔") && !next.is_word()),
            _ => false,
        };
        if is_name {
            tokens[at].word = tokens[at].raw.to_uppercase();
        }
    }
}

const AFTER_A_NAME: &str = "is 's and or to on in at has holds sits stands rests lies takes needs \
    currently initially already now \
    can must should starts goes connects contains crosses alone by with then under above below";
