//! Small pieces of English for messages.

/// The candidate that `word` is most likely a slip for.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let length = word.chars().count();
    let (mut best, mut allowed) = (None, if length < 3 { 0 } else { (length / 3).min(4) });
    let own = letters(&word);
    for candidate in candidates {
        let others = letters(candidate);
        // An edit brings in at most one new letter, and takes out at most one.
        let least = (own & !others).count_ones().max((others & !own).count_ones()) as usize;
        if least <= allowed && candidate.len().abs_diff(word.len()) <= 4 && candidate.len() < 200 {
            let distance = strsim::osa_distance(&word, &candidate.to_lowercase());
            if distance <= allowed && best.is_none_or(|best| (distance, candidate) < best) {
                (best, allowed) = (Some((distance, candidate)), distance);
            }
        }
    }
    best.map(|(_, candidate)| candidate)
}

/// The ASCII characters of `word` as a set, in lower case. Some share a bit.
fn letters(word: &str) -> u64 {
    word.bytes()
        .filter(u8::is_ascii)
        .fold(0, |set, byte| set | 1 << (byte.to_ascii_lowercase() % 64))
}

/// `a`, `a and b`, or `a, b and c`.
pub fn join_and<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    match items.pop() {
        None => String::new(),
        Some(last) if items.is_empty() => last,
        Some(last) => format!("{} and {last}", items.join(", ")),
    }
}

/// `1 step`, or `1,024 steps`.
pub fn count(number: u64, noun: &str) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `text` without the characters that would steer a terminal, or reverse what follows them.
pub fn printable(text: &str) -> String {
    let steers = |c: char| {
        c.is_control() && c != '\n' && c != '\t'
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(steers, "\u{fffd}")
}

/// A short name for some bytes: 64-bit FNV-1a. It is stored in files, so it must never change.
pub fn digest(bytes: impl IntoIterator<Item = u8>) -> String {
    let hash = bytes.into_iter().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("{hash:016x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wording() {
        assert_eq!(closest("amuont", ["target", "amount"]), Some("amount"));
        assert_eq!(closest("pails", ["pills", "Pail", "nails", "tails"]), Some("Pail"));
        assert_eq!(closest("x", ["y"]), None);
        assert_eq!(join_and(["a", "b", "c"]), "a, b and c");
        assert_eq!(count(1, "step"), "1 step");
        assert_eq!(count(123, "step"), "123 steps");
        assert_eq!(count(8_479_872, "state"), "8,479,872 states");
        assert_eq!(printable("a\x1b[0m"), "a\u{fffd}[0m");
        assert_eq!(digest(*b"a"), "af63dc4c8601ec8c");
    }
}
