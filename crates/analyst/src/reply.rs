//! Picking the parts out of a model's reply.
//!
//! An objection that is missed becomes a wrong answer, so objections are read loosely, and
//! approval strictly.

/// Each line, and whether it is inside a fenced code block; `None` for a fence itself.
fn lines(reply: &str) -> impl Iterator<Item = (&str, Option<bool>)> {
    let mut inside = false;
    reply.lines().map(move |line| {
        let fence = ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        inside ^= fence;
        (line, (!fence).then_some(inside))
    })
}

/// The contents of the fenced code blocks.
pub fn code_blocks(reply: &str) -> Vec<String> {
    let (mut blocks, mut open) = (Vec::new(), false);
    for (line, inside) in lines(reply) {
        if inside.is_none() {
            open = !open;
            blocks.extend(open.then(String::new));
        } else if let Some(block) = blocks.last_mut().filter(|_| open) {
            *block += line;
            block.push('\n');
        }
    }
    blocks
}

/// The file in a reply: its last block that has a space, with any blocks of problems after it.
/// A reply with no fences may be just the file.
pub fn file(reply: &str) -> Option<String> {
    let has = |block: &str, words: &[&str]| {
        block.lines().any(|line| words.iter().any(|word| line.starts_with(word)))
    };
    let blocks = code_blocks(reply);
    if blocks.is_empty() {
        let code = reply
            .lines()
            .filter(|line| !["UNDERSTOOD", "DOUBT"].iter().any(|marker| line.starts_with(marker)));
        return (has(reply, &["problem "]) && reply.contains('{'))
            .then(|| code.map(|line| format!("{line}\n")).collect());
    }
    let first = blocks
        .iter()
        .rposition(|block| has(block, &["space ", "use "]))
        .unwrap_or(blocks.len() - 1);
    let problems = blocks[first + 1..].iter().filter(|block| has(block, &["problem "]));
    Some(problems.fold(blocks[first].clone(), |file, block| file + "\n" + block))
}

fn is_decoration(c: char) -> bool {
    c.is_whitespace() || "*_#>-`|•".contains(c)
}

/// The line without its bullet, number and emphasis.
fn undecorated(line: &str) -> &str {
    let line = line.trim_start_matches(is_decoration);
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest =
        after_number.strip_prefix(['.', ')', ' ']).filter(|_| after_number.len() < line.len());
    rest.map_or(line, |rest| rest.trim_start_matches(is_decoration))
}

/// What follows `marker` at the start of a line. A `loose` one may be in any case, and numbered.
fn after_marker(line: &str, marker: &str, loose: bool) -> Option<String> {
    let (head, mut rest) = undecorated(line).split_at_checked(marker.len())?;
    if head != marker && !(loose && head.eq_ignore_ascii_case(marker)) {
        return None;
    }
    if loose {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || " sS".contains(c));
    }
    let rest = rest.trim_start_matches([' ', '*', '_', '`']);
    let text = rest.trim_start_matches([':', '.', '|', '-', '—', '*', '`', ' ']);
    let is_marked =
        rest.trim().is_empty() || rest.starts_with([':', '.', '|', '—']) || rest.starts_with("- ");
    is_marked.then(|| text.trim_end_matches([' ', '|']).trim().to_owned())
}

/// What follows `marker` on each line outside code that starts with it.
pub fn marked(reply: &str, marker: &str) -> Vec<String> {
    let prose = lines(reply).filter(|(_, inside)| *inside == Some(false));
    prose.filter_map(|(line, _)| after_marker(line, marker, false)).collect()
}

/// All that the reply lists as `marker`, however it is laid out, but for a plain "none".
pub fn listed(reply: &str, marker: &str) -> Vec<String> {
    let lines: Vec<&str> = lines(reply).filter_map(|(line, inside)| inside.map(|_| line)).collect();
    let mut items = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        match after_marker(line, marker, true) {
            // A heading, with its items on the lines below.
            Some(rest) if rest.is_empty() => {
                let below = lines[at + 1..].iter().skip_while(|line| line.trim().is_empty());
                let is_item = |line: &&&str| {
                    !undecorated(line).is_empty()
                        && [marker, "VALID"]
                            .iter()
                            .all(|other| after_marker(line, other, true).is_none())
                };
                items.extend(
                    below.take_while(is_item).map(|line| undecorated(line).trim().to_owned()),
                );
            }
            rest => items.extend(rest),
        }
    }
    items.retain(|item| !["none", "none found", "n/a"].contains(&first_clause(item).as_str()));
    items
}

/// The words before the first stop, in lower case.
pub fn first_clause(text: &str) -> String {
    let clause = text.split(['.', ',', ';', ':', '!', '(', '—']).next().unwrap_or_default();
    clause.trim_matches(is_decoration).to_lowercase()
}

/// Whether `word` stands in `text`, in just those capitals.
pub fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|other| other == word)
}

/// Each verdict on an item such as `S1`. Models often put such lists in a code block.
pub fn verdicts(reply: &str, label: &str) -> Vec<String> {
    reply.lines().filter_map(|line| after_marker(line, label, false)).collect()
}

/// The last of them.
pub fn labelled(reply: &str, label: &str) -> Option<String> {
    verdicts(reply, label).pop()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_last_version_of_the_file_and_its_problem() {
        let reply = "```\nspace a {}\n```\nRather:\n```space\nspace b {}\n```\n```\nproblem p: b {}\n```\n```\noutput\n```";
        assert_eq!(file(reply).unwrap(), "space b {}\n\nproblem p: b {}\n");
        assert_eq!(file("The problem is hard."), None);
    }

    #[test]
    fn finds_markers_under_markdown_but_not_in_code() {
        let reply = "- **DOUBT:** one\nDOUBTFUL: no\n```\nDOUBT: no\n```\n`UNCHANGED`";
        assert_eq!(marked(reply, "DOUBT"), ["one"]);
        assert_eq!(marked(reply, "UNCHANGED").len(), 1);
    }

    #[test]
    fn an_objection_is_found_however_it_is_laid_out() {
        for reply in [
            "1. FAULT: late",
            "Fault 2: late",
            "**Faults:**\n\n- late\nVALID",
            "```\nFAULT - late\n```",
            "| 1 | FAULT | late |",
        ] {
            assert_eq!(listed(reply, "FAULT"), ["late"], "{reply}");
        }
        assert!(listed("FAULT: None.\nFaulty: no", "FAULT").is_empty());
        assert_eq!(verdicts("| S1 | 4 |\nS12: 5\nS1: WRONG", "S1"), ["4", "WRONG"]);
    }
}
