//! `gp`: one production for each way of choosing from the lists in square brackets.

use super::Fault;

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
        let mut rule = format!("{}*{number}", &text[..name_end]);
        let mut rest = number;
        for part in &parts {
            rule += part[rest % part.len()];
            rest /= part.len();
        }
        rule
    }))
}

/// Fixed text is a part with one choice.
fn split(text: &str, start: usize) -> Result<Vec<Vec<&str>>, Fault> {
    let mut parts = Vec::new();
    let mut list: Option<(usize, Vec<&str>)> = None;
    let mut from = start;
    // The byte that ends the quotation or comment that is open.
    let mut closer = None;
    let mut depth = 0usize;
    let mut bytes = text.bytes().enumerate().skip(start);
    while let Some((at, byte)) = bytes.next() {
        match (byte, &mut list) {
            (b'\\', _) => drop(bytes.next()),
            _ if closer.is_some() => closer = closer.filter(|&closer| closer != byte),
            (b'|' | b'"', _) => closer = Some(byte),
            (b'#', None) => closer = Some(b'\n'),
            (b'[', None) => {
                parts.push(vec![&text[from..at]]);
                (list, from, depth) = (Some((at, Vec::new())), at + 1, 0);
            }
            (b'[', Some(_)) => return Err(Fault::new(at..at + 1, "lists cannot be nested")),
            (b']', None) => return Err(Fault::new(at..at + 1, "this `]` closes no list")),
            (b'{', Some(_)) => depth += 1,
            (b'}', Some(_)) => depth = depth.saturating_sub(1),
            (_, Some((open, choices)))
                if byte == b']' || byte.is_ascii_whitespace() && depth == 0 =>
            {
                choices.extend(Some(&text[from..at]).filter(|choice| !choice.is_empty()));
                from = at + 1;
                if byte == b']' {
                    if choices.is_empty() {
                        return Err(Fault::new(*open..at + 1, "this list is empty"));
                    }
                    parts.extend(list.take().map(|(_, choices)| choices));
                }
            }
            _ => {}
        }
    }
    if let Some((open, _)) = list {
        return Err(Fault::new(open..open + 1, "this `[` is never closed"));
    }
    parts.push(vec![&text[from..]]);
    Ok(parts)
}
