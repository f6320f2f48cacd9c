//! Picking the parts out of a model's reply.

/// Each line, and whether it is inside a fenced code block; `None` for a fence itself.
fn lines(reply: &str) -> impl Iterator<Item = (&str, Option<bool>)> {
    let mut inside = false;
    reply.lines().map(move |line| {
        let fence = line.trim_start().starts_with("```");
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

/// What follows `marker` on each line that starts with it, whatever Markdown is round it.
pub fn marked(reply: &str, marker: &str) -> Vec<String> {
    let decoration = |c: char| c.is_whitespace() || "*_#>-`".contains(c);
    let rest = |line: &str| {
        let rest = line.trim_start_matches(decoration).strip_prefix(marker)?;
        let rest = rest.trim_start_matches(decoration);
        (rest.is_empty() || rest.starts_with([':', '.']))
            .then(|| rest.trim_start_matches([':', '.', '*', '`', ' ']).trim().to_owned())
    };
    lines(reply)
        .filter(|(_, inside)| *inside == Some(false))
        .filter_map(|(line, _)| rest(line))
        .collect()
}

/// Like [`marked`], without the lines that only say there is nothing to list.
pub fn listed(reply: &str, marker: &str) -> Vec<String> {
    let is_nothing = |line: &str| {
        let first = line.split(['.', ',', ';', '(', '—']).next().unwrap_or_default();
        ["", "none", "n/a"].contains(&first.trim().to_lowercase().as_str())
            && line.len() < 200
            && !line.starts_with('(')
    };
    marked(reply, marker).into_iter().filter(|line| !is_nothing(line)).collect()
}

/// The last verdict on an item such as `S1`. Models often put such lists in a code block.
pub fn labelled(reply: &str, label: &str) -> Option<String> {
    marked(&reply.replace("```", ""), label).pop()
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
}
