//! A preorder as a Hasse diagram, in text and in SVG.

use std::fmt::Write;

pub struct Diagram {
    pub title: String,
    /// The names in each class of equals. An agent to which the order does not apply is in none.
    classes: Vec<Vec<String>>,
    /// A class, and one directly below it.
    covers: Vec<(usize, usize)>,
    /// By class, the length of the longest chain above it.
    depth: Vec<usize>,
    /// Pairs of which it is not known whether the first is at least the second.
    unknown: Vec<String>,
}

impl Diagram {
    /// `table[a][b]` says whether `a` is at least `b`, if that is known.
    pub fn new(title: &str, names: &[&str], table: &[Vec<Option<bool>>]) -> Diagram {
        let at_least = |a: usize, b: usize| table[a][b] == Some(true);
        let (mut leaders, mut classes) = (Vec::new(), Vec::<Vec<String>>::new());
        let mut members: Vec<usize> = (0..names.len()).filter(|&a| at_least(a, a)).collect();
        // Whoever is above another is above more, so this puts the higher first.
        members.sort_by_key(|&a| (0..names.len()).filter(|&b| !at_least(a, b)).count());
        for a in members {
            match leaders.iter().position(|&b| at_least(a, b) && at_least(b, a)) {
                Some(class) => classes[class].push(names[a].into()),
                None => (leaders.push(a), classes.push(vec![names[a].into()])).0,
            }
        }
        let above = |a: usize, b: usize| {
            at_least(leaders[a], leaders[b]) && table[leaders[b]][leaders[a]] == Some(false)
        };
        let (mut covers, mut depth) = (Vec::new(), vec![0; classes.len()]);
        for (a, b) in (0..classes.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            if above(a, b) && !(a..b).any(|between| above(a, between) && above(between, b)) {
                covers.push((a, b));
                depth[b] = depth[b].max(depth[a] + 1);
            }
        }
        let pairs = (0..names.len()).flat_map(|a| (0..names.len()).map(move |b| (a, b)));
        let unknown = pairs.filter(|&(a, b)| table[a][b].is_none());
        let unknown = unknown.map(|(a, b)| format!("{} >= {}", names[a], names[b])).collect();
        Diagram { title: title.into(), classes, covers, depth, unknown }
    }

    pub fn is_empty(&self) -> bool {
        self.classes.is_empty() && self.unknown.is_empty()
    }

    /// Chains, such as `a > b = c`, that together have every class and every cover.
    pub fn chains(&self) -> Vec<String> {
        let (mut left, mut chains) = (self.covers.clone(), Vec::new());
        for top in 0..self.classes.len() {
            let mut is_alone = !self.covers.iter().any(|cover| cover.0 == top || cover.1 == top);
            while std::mem::take(&mut is_alone) || left.iter().any(|cover| cover.0 == top) {
                let (mut chain, mut class) = (self.classes[top].join(" = "), top);
                while let Some(at) = left.iter().position(|cover| cover.0 == class) {
                    class = left.remove(at).1;
                    chain = format!("{chain} > {}", self.classes[class].join(" = "));
                }
                chains.push(chain);
            }
        }
        chains.extend(self.unknown.iter().map(|pair| format!("unknown: {pair}")));
        chains
    }
}

const LETTER: usize = 8;
const LINE: usize = 18;
const GAP: usize = 24;
/// Diagrams start a new row once one is this wide.
const PAGE: usize = 900;

fn text(out: &mut String, x: usize, y: usize, style: &str, words: &str) {
    let words = polya_base::printable(words).replace('&', "&amp;").replace('<', "&lt;");
    let _ = writeln!(out, r#"<text x="{x}" y="{y}"{style}>{words}</text>"#);
}

impl Diagram {
    /// Its elements, and their width and height.
    fn draw(&self) -> (String, usize, usize) {
        let size = |class: usize| {
            let longest = self.classes[class].iter().map(|name| name.chars().count()).max();
            (LETTER * longest.unwrap_or(0) + 16, LINE * self.classes[class].len() + 8)
        };
        let rows = (0..self.depth.iter().max().map_or(0, |deepest| deepest + 1)).map(|depth| {
            (0..self.classes.len()).filter(|&class| self.depth[class] == depth).collect()
        });
        let rows: Vec<Vec<usize>> = rows.collect();
        let span = |row: &Vec<usize>| row.iter().map(|&class| size(class).0 + GAP).sum::<usize>();
        let notes: Vec<String> =
            self.unknown.iter().map(|pair| format!("unknown: {pair}")).collect();
        let texts =
            notes.iter().chain([&self.title]).map(|words| LETTER * words.chars().count() + GAP);
        let width = rows.iter().map(span).chain(texts).max().unwrap_or(0) + GAP;
        let (mut corners, mut y) = (vec![(0, 0); self.classes.len()], 2 * GAP);
        for row in &rows {
            let mut x = (width - span(row) + GAP) / 2;
            for &class in row {
                corners[class] = (x, y);
                x += size(class).0 + GAP;
            }
            y += row.iter().map(|&class| size(class).1).max().unwrap_or(0) + GAP;
        }
        let mut out = String::new();
        text(&mut out, width / 2, GAP + 4, r#" font-weight="bold""#, &self.title);
        for &(a, b) in &self.covers {
            let (x1, y1) = (corners[a].0 + size(a).0 / 2, corners[a].1 + size(a).1);
            let (x2, y2) = (corners[b].0 + size(b).0 / 2, corners[b].1);
            // A line that skips a row bows out, so as not to seem to touch it.
            let bow = if self.depth[b] > self.depth[a] + 1 { width - 4 } else { (x1 + x2) / 2 };
            let middle = (y1 + y2) / 2;
            let _ = writeln!(
                out,
                r##"<path d="M{x1} {y1}Q{bow} {middle} {x2} {y2}" fill="none" stroke="#555"/>"##
            );
        }
        for (class, &(x, y)) in corners.iter().enumerate() {
            let (w, h) = size(class);
            let _ = writeln!(
                out,
                r##"<rect x="{x}" y="{y}" width="{w}" height="{h}" rx="6" fill="#e8f0fa" stroke="#35618f"/>"##
            );
            for (line, name) in (1..).zip(&self.classes[class]) {
                text(&mut out, x + w / 2, y + LINE * line - 1, "", name);
            }
        }
        for note in &notes {
            text(&mut out, width / 2, y, r##" fill="#a33""##, note);
            y += LINE;
        }
        (out, width, y)
    }
}

/// The diagrams on one page. Higher is better, and those in one box are equal.
pub fn svg(diagrams: &[Diagram]) -> String {
    let (mut body, mut x, mut y, mut width, mut height) = (String::new(), 0, 0, GAP, GAP);
    for diagram in diagrams.iter().filter(|diagram| !diagram.is_empty()) {
        let (elements, w, h) = diagram.draw();
        if x > 0 && x + w > PAGE {
            (x, y) = (0, height);
        }
        let _ = write!(body, "<g transform=\"translate({x} {y})\">\n{elements}</g>\n");
        x += w;
        (width, height) = (width.max(x), height.max(y + h));
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         font-family=\"monospace\" font-size=\"13\" text-anchor=\"middle\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n{body}</svg>\n"
    )
}
