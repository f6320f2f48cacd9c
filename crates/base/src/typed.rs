//! Text as people type and paste it, whatever its language.

use std::borrow::Cow;

pub use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::Number;

/// The help for a comma between digits.
pub const COMMA_IN_NUMBER: &str =
    "write a number without a comma, as `1500` or `1.5`, and a space after a comma between two";

/// With each accent joined to its letter, so that names that look alike are alike.
pub fn composed(text: String) -> String {
    if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() }
}

/// The value of a sign such as `½`.
pub fn fraction(sign: char) -> Option<Number> {
    let spelled: String = matches!(sign, '¼'..='¾' | '⅐'..='⅞').then(|| sign.nfkd().collect())?;
    let (above, below) = spelled.split_once('⁄')?;
    Number::ratio(above.parse().ok()?, below.parse().ok()?)
}

/// Whether the byte at `at` is a comma with a digit on each side.
pub fn is_comma_in_number(text: &str, at: usize) -> bool {
    let around = at.checked_sub(1).and_then(|before| text.as_bytes().get(before..at + 2));
    matches!(around, Some([b'0'..=b'9', b',', b'0'..=b'9']))
}

/// `line` without the bullet or the number of an item in a list.
pub fn unlisted(line: &str) -> &str {
    let line = line.trim();
    let is_number =
        |mark: &str| mark.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u32>().is_ok());
    match line.split_once(char::is_whitespace) {
        Some((mark, item)) if ["-", "*", "+", "•"].contains(&mark) || is_number(mark) => {
            item.trim_start()
        }
        _ => line,
    }
}

/// `text` with spaces for all but its line ends, so that every place after it stays true.
pub fn blanked(text: &str) -> String {
    text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect()
}

/// The code of an answer in Markdown, with the fences and the prose around them blanked. A text
/// that may have code outside its fences is left as it is.
pub fn unfenced(text: &str) -> Cow<'_, str> {
    if !text.contains("```") {
        return text.into();
    }
    let (mut code, mut is_inside) = (String::new(), false);
    for line in text.split_inclusive('\n') {
        let is_fence = line.trim_start().starts_with("```");
        is_inside ^= is_fence;
        if is_inside && !is_fence {
            code += line;
        } else if is_prose(line) {
            code += &blanked(line);
        } else {
            return text.into();
        }
    }
    code.into()
}

/// `text` without its Markdown, and with its title blanked: a first line of plain words that starts
/// with a capital, and stands above a blank line or an underline.
pub fn untitled(text: &str, is_keyword: impl Fn(&str) -> bool) -> Cow<'_, str> {
    let code = unfenced(text);
    let mut lines = code.trim_start().split_inclusive('\n');
    let (Some(title), Some(below)) = (lines.next(), lines.next()) else { return code };
    let is_plain = |c: char| {
        c.is_alphanumeric() || c.is_whitespace() || is_combining_mark(c) || "-–—:,'’".contains(c)
    };
    let is_title = title.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
        && title.chars().all(is_plain)
        && title.split_whitespace().next().is_some_and(|word| !is_keyword(&word.to_lowercase()))
        && below.trim().trim_matches(['=', '-']).is_empty();
    let end = code.len() - code.trim_start().len() + title.len() + below.len();
    if is_title { (blanked(&code[..end]) + &code[end..]).into() } else { code }
}

/// In every language that polya reads, a statement starts in lower case or with a sign.
fn is_prose(line: &str) -> bool {
    let start = line.trim_start().trim_start_matches(['-', '*', '=', '>', ' ']).trim_end();
    let opens = |c: char| c.is_alphanumeric() && !c.is_lowercase() || "#`".contains(c);
    start.chars().next().is_none_or(opens) && !line.contains('{') && !line.contains("<-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_prose_is_blanked() {
        assert_eq!(unfenced("Hé:\n```x\na {}\n```\n- Go"), "    \n    \na {}\n   \n    ");
        for text in ["/*\n```\nexample\n```\n*/ a.", "use \"a\"\n```\nb\n```", "```\n```\nA {"] {
            assert_eq!(unfenced(text), text);
        }
    }

    #[test]
    fn only_a_title_is_blanked() {
        let is_keyword = |word: &str| word == "watch";
        assert_eq!(untitled("\nMy é\n==\na.", is_keyword), "\n     \n  \na.");
        for text in ["Watch 0\n\nrun", "On(a)\n\nb.", "Raining.\n\nb.", "A\nb.", "run\n\nrun", "A"]
        {
            assert_eq!(untitled(text, is_keyword), text);
        }
    }

    #[test]
    fn signs_and_accents() {
        assert_eq!(
            ['¾', '⅒', '²'].map(fraction),
            [Number::ratio(3, 4), Number::ratio(1, 10), None]
        );
        assert_eq!(composed("e\u{301}".into()), "é");
    }
}
