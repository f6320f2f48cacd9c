//! The results as CSV, which a spreadsheet can open without running any of it.

use std::collections::HashMap;

use serde_json::Value;

use super::Row;
use super::spec::plain;

/// The columns that every table has, after the job's own.
const USUAL: &str = "status verdict limit cost cost_unit optimal steps expanded \
    ticks value reward seconds doubts message";
/// A spreadsheet's cell holds little more.
const LONGEST_CELL: usize = 30_000;

#[derive(Default)]
pub struct Table {
    /// Each column's name, and the order in which it was met.
    columns: HashMap<String, usize>,
    rows: Vec<HashMap<usize, String>>,
}

impl Table {
    pub fn add(&mut self, row: &Row) {
        let Row { report, job, .. } = row;
        let mut cells = vec![("id".to_owned(), row.id.as_str().into())];
        for (name, value) in job.iter().filter(|(name, _)| *name != "text") {
            spread(format!("job.{name}"), value, 1, &mut cells);
        }
        let list = |name: &str| report[name].as_array();
        for name in USUAL.split_whitespace() {
            let value = match name {
                "verdict" => row.verdict.clone().into(),
                "seconds" => row.seconds.into(),
                "steps" => list("plan").or(list("actions")).map(Vec::len).into(),
                "ticks" => report["time"].clone(),
                "doubts" => {
                    list(name).map(|all| Vec::from_iter(all.iter().map(plain)).join(" ")).into()
                }
                _ => report[name].clone(),
            };
            cells.push((name.into(), value));
        }
        for name in ["task", "agents"].into_iter().filter(|name| report[name].is_object()) {
            spread(name.into(), &report[name], 2, &mut cells);
        }
        let cell = |(name, value): (String, Value)| {
            let next = self.columns.len();
            (*self.columns.entry(name).or_insert(next), cell(&value))
        };
        let cells = cells.into_iter().map(cell).collect();
        self.rows.push(cells);
    }

    pub fn csv(&self) -> String {
        let mut columns: Vec<_> = self.columns.iter().map(|(name, &at)| (name, at)).collect();
        columns.sort_by_key(|&(name, at)| (name != "id", !name.starts_with("job."), at));
        let names = columns.iter().map(|(name, _)| cell(&name.as_str().into()));
        let mut text = Vec::from_iter(names).join(",") + "\r\n";
        for row in &self.rows {
            let cells = columns.iter().map(|(_, at)| row.get(at).map_or("", String::as_str));
            text += &(Vec::from_iter(cells).join(",") + "\r\n");
        }
        // Without the mark, Excel reads UTF-8 as something else.
        if text.is_ascii() { text } else { format!("\u{feff}{text}") }
    }
}

/// Gives the members of an object their own columns, `depth` levels down.
fn spread(name: String, value: &Value, depth: usize, cells: &mut Vec<(String, Value)>) {
    match value.as_object().filter(|_| depth > 0) {
        Some(members) => members
            .iter()
            .for_each(|(key, it)| spread(format!("{name}.{key}"), it, depth - 1, cells)),
        None => cells.push((name, value.clone())),
    }
}

fn cell(value: &Value) -> String {
    let mut text = match value {
        Value::Null => return String::new(),
        Value::Number(_) | Value::Bool(_) => return value.to_string(),
        _ => polya_base::printable(&plain(value)),
    };
    if let Some((end, _)) = text.char_indices().nth(LONGEST_CELL) {
        text.replace_range(end.., "…");
    }
    if text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        text.insert(0, '\'');
    }
    if text.contains([',', ';', '"', '\n', '\t']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn text_is_never_a_formula() {
        let cells =
            [json!("=1+1"), json!(" @x"), json!("-2"), json!(-2), json!("a;=b"), json!("\r=\"")];
        let expected = ["'=1+1", "' @x", "'-2", "-2", "\"a;=b\"", "\"\u{fffd}=\"\"\""];
        assert_eq!(cells.map(|value| cell(&value)), expected);
    }
}
