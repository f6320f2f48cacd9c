//! A plan as a person or a language model lays it out, brought to one bare step a line.

use polya_base::typed::unlisted;

/// The plan's lines, which keep their numbers, and the title that was passed over.
pub fn bare_steps(text: &str) -> (String, Option<&str>) {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let next = |at: usize| lines.get(at + 1).copied().unwrap_or("");
    let first =
        lines.iter().position(|line| !step(line).is_empty() && !line.starts_with(['#', ';']));
    // Where steps have no brackets either, it might be one of them.
    let title = first.filter(|&at| {
        let stands_apart = lines[at].ends_with(':') || step(next(at)).is_empty();
        let is_plain = unlisted(lines[at]) == lines[at] && !lines[at].contains(['(', '|']);
        let mut rest = lines[at + 1..].iter().filter(|line| !line.starts_with(['#', ';']));
        is_plain && stands_apart && rest.any(|line| line.contains('('))
    });
    let bare = |(at, line): (usize, &&str)| {
        let is_header = line.starts_with('|') && next(at).contains('|') && is_rule(next(at));
        if is_header || title == Some(at) { "\n".into() } else { step(line) + "\n" }
    };
    (lines.iter().enumerate().map(bare).collect(), title.map(|at| lines[at]))
}

fn is_rule(line: &str) -> bool {
    line.contains(['-', '=']) && line.chars().all(|c| "-=|: ".contains(c))
}

fn step(line: &str) -> String {
    if is_rule(line) || line.starts_with("```") {
        return String::new();
    }
    let line = line.strip_prefix('|').map_or(line.into(), row);
    let line = unlisted(&line).replace(['“', '”'], "\"");
    let line = match line.split_once(':') {
        Some((label, rest)) if is_label(label) => rest,
        _ => &line,
    };
    line.trim_matches(|c: char| c.is_whitespace() || "`*".contains(c)).into()
}

/// `Step 3`, or `3`.
fn is_label(text: &str) -> bool {
    let text = text.trim_matches('*').to_lowercase();
    text.trim_start_matches("step").trim().parse::<f64>().is_ok()
}

/// A table's row has the step in one cell, or else its operator and arguments in a cell each.
fn row(cells: &str) -> String {
    let cells = cells.split('|').map(|cell| cell.trim().trim_matches(['`', '*']));
    let cells: Vec<_> = cells.skip_while(|cell| is_label(cell)).collect();
    cells.iter().find(|cell| cell.contains('(')).map_or(cells.join(" "), |&cell| cell.into())
}
