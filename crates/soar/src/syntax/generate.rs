//! `gp`: one production for each way of choosing from the lists in square brackets.

use super::Fault;
use super::lexer::quotation;

/// The texts of the productions; each has a number after its name.
pub fn expand(text: &str, most: usize) -> Result<impl Iterator<Item = String>, Fault> {
    let name_start = text.len() - text.trim_start().len();
    let name_end =
        text[name_start..].find(char::is_whitespace).map_or(text.len(), |n| name_start + n);
    let parts = split(text, name_end)?;
    let count = parts.iter().try_fold(1usize, |count, part| count.checked_mul(part.len()));
    let Some(count) = count.filter(|&count| count <= most) else {
        let message =
            format!("this would make more than {most} rules; `soar max-gp N` allows more");
        return Err(Fault::new(name_start..name_end, message));
    };
    Ok((0..count).map(move |number| {
        let mut rule = format!("{}*{}", &text[..name_end], number + 1);
        let mut rest = number;
        for part in &parts {
            rule += &part[rest % part.len()].replace("\\ ", " ");
            rest /= part.len();
        }
        rule
    }))
}

/// Fixed text is a part with one choice.
fn split(text: &str, start: usize) -> Result<Vec<Vec<&str>>, Fault> {
    let mut parts = Vec::new();
    let (mut from, mut at) = (start, start);
    while let Some(byte) = text.as_bytes().get(at) {
        match byte {
            b'[' => {
                let (choices, end) = list(text, at)?;
                parts.extend([vec![&text[from..at]], choices]);
                (from, at) = (end, end);
            }
            b']' => return Err(Fault::new(at..at + 1, "this `]` closes no list")),
            _ => at = skip(text, at),
        }
    }
    parts.push(vec![&text[from..]]);
    Ok(parts)
}

/// Past the quotation, comment or single byte at `at`.
fn skip(text: &str, at: usize) -> usize {
    match text.as_bytes()[at] {
        b'|' | b'"' => quotation(&text[at..]).map_or(text.len(), |(_, length)| at + length),
        b'#' => text[at..].find('\n').map_or(text.len(), |length| at + length),
        b'\\' => at + 2,
        _ => at + 1,
    }
}

/// The choices of the list that opens at `open`, and its end. Braces group several words, and so does `\ `.
fn list(text: &str, open: usize) -> Result<(Vec<&str>, usize), Fault> {
    let mut choices = Vec::new();
    let (mut from, mut at, mut depth) = (open + 1, open + 1, 0usize);
    while let Some(&byte) = text.as_bytes().get(at) {
        let next = skip(text, at);
        match byte {
            b'[' => return Err(Fault::new(at..next, "lists cannot be nested")),
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ if byte == b']'
                || depth == 0 && (b"|#".contains(&byte) || byte.is_ascii_whitespace()) =>
            {
                let quoted = if byte == b'|' { &text[at..next] } else { "" };
                choices.extend(
                    [&text[from..at], quoted].into_iter().filter(|choice| !choice.is_empty()),
                );
                from = next;
            }
            _ => {}
        }
        if byte == b']' {
            return if choices.is_empty() {
                Err(Fault::new(open..next, "this list is empty"))
            } else {
                Ok((choices, next))
            };
        }
        at = next;
    }
    Err(Fault::new(open..open + 1, "this `[` is never closed"))
}
