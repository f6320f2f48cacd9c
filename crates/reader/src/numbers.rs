//! Joins the tokens of a quantity: digits, number words, fractions and units.

use polya_base::Number;

use crate::text::Token;
use crate::units::Unit;

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth";

/// A value, and how many tokens spell it.
type Spelled = (Number, usize);

/// The position that `third` or `3rd` names.
pub fn ordinal(word: &str) -> Option<usize> {
    let digits = || ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end));
    place(ORDINALS, word).map(|place| place + 1).or_else(|| digits()?.parse().ok())
}

/// Makes one token of each quantity. An ambiguous one, such as `1,5`, is given no value.
pub fn join(tokens: Vec<Token>) -> Vec<Token> {
    let mut joined: Vec<Token> = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let rest = &tokens[at..];
        let in_list = joined.last().is_some_and(|last| last.is(", ( [") && !rest[0].spaced);
        let (mut token, length) = if let Some(length) = valueless(rest, in_list) {
            (merge(&rest[..length]), length)
        } else if let Some(((number, length), unit)) = quantity(rest, in_list) {
            (Token { number: Some(number), unit, ..merge(&rest[..length]) }, length)
        } else {
            (rest[0].clone(), 1)
        };
        token.spaced = rest[0].spaced;
        joined.push(token);
        at += length;
    }
    joined
}

fn merge(tokens: &[Token]) -> Token {
    let gap = |token: &Token| if token.spaced { " " } else { "" };
    let raw: String = tokens.iter().flat_map(|token| [gap(token), &token.raw]).collect();
    let raw = raw.trim().to_owned();
    Token { word: raw.to_lowercase(), raw, ..Token::default() }
}

fn place(words: &str, word: &str) -> Option<usize> {
    words.split(' ').position(|one| one == word)
}

fn is(tokens: &[Token], at: usize, words: &str) -> bool {
    tokens.get(at).is_some_and(|token| token.is(words))
}

/// The digits that follow `mark` at `at`, with no space on either side.
fn digits_after<'a>(tokens: &'a [Token], at: usize, mark: &str) -> Option<&'a str> {
    match tokens.get(at..at + 2)? {
        [a, b] if a.word == mark && !a.spaced && !b.spaced && b.is_digits() => Some(&b.raw),
        _ => None,
    }
}

/// Ordinals such as `3rd`, and digits that mean different numbers in different countries.
fn valueless(tokens: &[Token], in_list: bool) -> Option<usize> {
    let first = tokens.first().filter(|token| token.is_digits())?;
    if is(tokens, 1, "st nd rd th") && !tokens[1].spaced {
        return Some(2);
    }
    if first.raw.split_once('.').is_some_and(|(whole, part)| whole != "0" && part.len() == 3) {
        return Some(1);
    }
    let group = digits_after(tokens, 1, ",")?;
    let pair = digits_after(tokens, 3, ",").is_none();
    let measured = unit_at(tokens, 3).is_some();
    let thousands = group.len() == 3 && first.raw != "0";
    (pair && !thousands && (!in_list || measured)).then_some(3)
}

fn unit_at(tokens: &[Token], at: usize) -> Option<(&'static Unit, usize)> {
    let at = at + usize::from(is(tokens, at, "-"));
    let token = tokens.get(at)?;
    // Capital letters name places and blocks; of the units only the litre is written so.
    let capital = token.raw != token.word && token.raw != "L";
    let joined =
        is(tokens, at + 1, "- → ↔") && tokens.get(at + 2).is_some_and(|t| t.raw.len() == 1);
    let is_name = token.raw.len() == 1 && (capital || joined);
    Some((Unit::named(&token.word).filter(|_| !is_name && !token.is("$ £ €"))?, at + 1))
}

fn quantity(tokens: &[Token], in_list: bool) -> Option<(Spelled, Option<&'static Unit>)> {
    if is(tokens, 0, "$ £ €") {
        let (number, length) = number(&tokens[1..], false)?;
        return Some(((number, length + 1), Unit::named(&tokens[0].word)));
    }
    if tokens[0].is_digits() && digits_after(tokens, 1, ":").is_some() && is(tokens, 3, "am pm") {
        return Some(((Number::ZERO, 4), Unit::named("am")));
    }
    let half = Number::ratio(1, 2)?;
    let (number, length) = if is(tokens, 0, "half") {
        let length = 1 + usize::from(is(tokens, 1, "a an"));
        unit_at(tokens, length).map(|_| (half, length))?
    } else if let Some((quarters, length)) = quarters(tokens) {
        unit_at(tokens, length).map(|_| (quarters, length))?
    } else if is(tokens, 0, "a an") && is(tokens, 1, "litre liter gallon quart pint minute hour") {
        (Number::ONE, 1)
    } else {
        number(tokens, in_list)?
    };
    let (unit, length) = match unit_at(tokens, length) {
        Some((unit, end)) => (Some(unit), end),
        None => (None, length),
    };
    if and_a_half(tokens, length) {
        let (unit, end) = match (unit, unit_at(tokens, length + 3)) {
            (None, Some((unit, end))) => (Some(unit), end),
            _ => (unit, length + 3),
        };
        return Some(((number.checked_add(half)?, end), unit));
    }
    Some(((number, length), unit))
}

/// `a quarter of an`, or `three quarters of a`.
fn quarters(tokens: &[Token]) -> Option<Spelled> {
    let fits = is(tokens, 1, "quarter quarters") && is(tokens, 2, "of") && is(tokens, 3, "a an");
    let count = if is(tokens, 0, "a one") { 1 } else { is(tokens, 0, "three").then_some(3)? };
    Some((Number::ratio(count, 4).filter(|_| fits)?, 4))
}

fn and_a_half(tokens: &[Token], at: usize) -> bool {
    is(tokens, at, "and") && is(tokens, at + 1, "a") && is(tokens, at + 2, "half")
}

fn number(tokens: &[Token], in_list: bool) -> Option<Spelled> {
    if let Some(fraction) = fraction(tokens) {
        return Some(fraction);
    }
    let first = tokens.first()?;
    if !first.raw.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) {
        return words(tokens);
    }
    let whole = Number::parse(&first.raw)?;
    if let Some((part, length)) = fraction(&tokens[1..]) {
        return Some((whole.checked_add(part)?, length + 1));
    }
    match digits_after(tokens, 1, ",") {
        Some(group) if group.len() == 3 && !in_list && digits_after(tokens, 3, ",").is_none() => {
            Some((Number::parse(&format!("{}{group}", first.raw))?, 3))
        }
        _ => Some((whole, 1)),
    }
}

/// `½`, or `3/4` before a unit: elsewhere a slash may part the rows of a grid.
fn fraction(tokens: &[Token]) -> Option<Spelled> {
    let first = tokens.first()?;
    if let Some(value) = first.word.parse().ok().and_then(polya_base::typed::fraction) {
        return Some((value, 1));
    }
    let below = Number::parse(digits_after(tokens, 1, "/")?)?;
    let value = Number::parse(&first.raw)?.checked_div(below)?;
    (value < Number::ONE && unit_at(tokens, 3).is_some()).then_some((value, 3))
}

fn words(tokens: &[Token]) -> Option<Spelled> {
    let article = is(tokens, 0, "a") && is(tokens, 1, "hundred thousand dozen");
    let (mut value, mut length) = if article { (1, 1) } else { below_hundred(tokens)? };
    let scales = [("dozen", 12), ("hundred", 100), ("thousand", 1000)];
    if let Some((_, scale)) = scales.iter().find(|(word, _)| is(tokens, length, word)) {
        value *= scale;
        length += 1;
        let and = usize::from(is(tokens, length, "and"));
        if let Some((more, extra)) = below_hundred(&tokens[length + and..]).filter(|_| *scale > 12)
        {
            value += more;
            length += and + extra;
        }
    }
    Some((value.into(), length))
}

fn below_hundred(tokens: &[Token]) -> Option<(usize, usize)> {
    let first = &tokens.first()?.word;
    let Some(tens) = place(TENS, first) else { return Some((place(SMALL, first)?, 1)) };
    let at = 1 + usize::from(is(tokens, 1, "-"));
    match tokens.get(at).and_then(|token| place(SMALL, &token.word)) {
        Some(ones @ 1..=9) => Some((20 + tens * 10 + ones, at + 1)),
        _ => Some((20 + tens * 10, 1)),
    }
}

#[cfg(test)]
mod tests {
    use crate::text::Text;

    fn quantities(text: &str) -> String {
        let tokens = Text::new(text).tokens;
        let shown = tokens.iter().filter_map(|token| {
            Some(format!("{}{}", token.number?.fraction(), token.unit.map_or("", |unit| unit.name)))
        });
        shown.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn spellings() {
        assert_eq!(
            quantities("a 4-quart pail, twenty-one gallons, 750ml"),
            "4quart 21gallon 750ml"
        );
        assert_eq!(quantities("half a litre, 1½ L, 2 3/4 pints"), "1/2litre 3/2litre 11/4pint");
        assert_eq!(quantities("two and a half hours or an hour and a half"), "5/2hour 3/2hour");
        assert_eq!(quantities("1,000 ml for £6.50, a hundred and five"), "1000ml 13/2gbp 105");
        assert_eq!(quantities("1 2 3/4 5 6 and 7,8,9 on a 3x4"), "1 2 3 4 5 6 7 8 9 3 4");
    }

    #[test]
    fn ambiguous_digits_have_no_value() {
        assert_eq!(quantities("a 1,5 l bottle, 1.500 ml, (2,5 l) and 0,750 l"), "");
    }
}
