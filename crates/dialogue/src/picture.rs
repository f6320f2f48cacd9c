//! The world in characters, from the `draw` lines of its `words`.

use std::collections::BTreeMap;

use polya_model::{Piece, Sense, State, Stop, Style, Value, WordKind};

use crate::scene::Scene;

/// The widest picture, and the tallest figure.
const LARGEST: i64 = 240;

/// Characters by row and column. Rows count upwards.
#[derive(Default)]
struct Canvas(BTreeMap<i64, BTreeMap<i64, char>>);

impl Canvas {
    fn write(&mut self, column: i64, row: i64, text: &str) {
        let cells = (column..).zip(text.chars()).filter(|cell| (0..LARGEST).contains(&cell.0));
        self.0.entry(row).or_default().extend(cells);
    }

    fn figure(&mut self, shape: &str, label: &str, [column, row, width, height]: [i64; 4]) {
        let (width, height) = (width.clamp(2, LARGEST), height.clamp(1, LARGEST));
        let inside = (width - 2) as usize;
        let label: String = label.chars().take(inside).collect();
        for up in 0..height {
            let inset =
                if shape == "triangle" { up * (width / 2 - 1) / (height - 1).max(1) } else { 0 };
            let line = match (shape, up) {
                ("line", _) => format!("═{label:═^inside$}═"),
                ("triangle", 0) => format!("/{label:_^inside$}\\"),
                ("triangle", _) => format!("/{}\\", " ".repeat(inside - 2 * inset as usize)),
                (_, 0) => format!("└{label:─^inside$}┘"),
                ("open", _) => format!("│{:inside$}│", ""),
                _ if up == height - 1 => format!("┌{:─^inside$}┐", ""),
                _ => format!("│{:inside$}│", ""),
            };
            self.write(column + inset, row + up, &line);
        }
    }

    /// A run of empty rows becomes one.
    fn text(&self) -> String {
        let (mut text, mut above) = (String::new(), None);
        for (&row, cells) in self.0.iter().rev() {
            if above.replace(row).is_some_and(|above| above > row + 1) {
                text.push('\n');
            }
            let width = cells.keys().next_back().map_or(0, |last| last + 1);
            let line: String =
                (0..width).map(|column| cells.get(&column).copied().unwrap_or(' ')).collect();
            text += line.trim_end();
            text.push('\n');
        }
        text
    }
}

pub fn draw(scene: &Scene, state: &State) -> Result<String, Stop> {
    let (model, interpreter, mut canvas) = (&scene.model, scene.interpreter(), Canvas::default());
    let mut words = model.world.words.iter().filter(|word| word.kind == WordKind::Draw).peekable();
    if words.peek().is_none() {
        let line = |(slot, value)| {
            format!("{} = {}\n", model.slot_name(slot), model.show_slot(slot, value))
        };
        return Ok(polya_base::printable(
            &state.iter().enumerate().take(LARGEST as usize).map(line).collect::<String>(),
        ));
    }
    for word in words {
        let Sense::Value(place, _) = &word.sense else { continue };
        for arguments in interpreter.arguments(&word.parameters)? {
            let place = interpreter.evaluate(place, state, &arguments)?;
            let Some(place) = place.items() else { continue };
            let whole = |value: &Value| {
                if let Value::Number(number) = value {
                    number.floor().numerator().clamp(-1 << 40, 1 << 40)
                } else {
                    0
                }
            };
            let piece = |piece: &Piece| match piece {
                Piece::Text(text) => Ok(text.clone()),
                Piece::Value(expr, measure) => interpreter
                    .evaluate(expr, state, &arguments)
                    .map(|value| model.show(&value, measure, Style::Prose)),
            };
            let texts = word
                .phrases
                .iter()
                .map(|phrase| phrase.iter().map(piece).collect::<Result<String, Stop>>());
            let texts: Vec<_> = texts.collect::<Result<_, _>>()?;
            let label = polya_base::printable(&texts[0]).replace(['\n', '\t'], " ");
            match place.iter().map(whole).collect::<Vec<_>>()[..] {
                [column, row, width, height] => canvas.figure(
                    texts.get(1).map_or("", String::as_str),
                    &label,
                    [column, row, width, height],
                ),
                [column, row] => canvas.write(column, row, &label),
                _ => {}
            }
        }
    }
    Ok(canvas.text())
}
