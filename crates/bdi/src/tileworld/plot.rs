//! A sweep as SVG: a panel of curves for each cost, and under them two maps.

use std::fmt::Write;

use super::sweep::{Estimate, Point, Results, Sweep};
use crate::Reconsider;

/// Okabe and Ito's, which the colour-blind can tell apart; one for each strategy.
const COLOURS: [&str; 5] = ["#0072b2", "#d55e00", "#cc79a7", "#009e73", "#000000"];
const MARGIN: f64 = 70.0;
const PANEL: (f64, f64) = (400.0, 250.0);
const CELL: (f64, f64) = (70.0, 24.0);

struct Svg(String);

impl Svg {
    fn text(&mut self, (x, y): (f64, f64), anchor: &str, text: impl std::fmt::Display) {
        _ = writeln!(self.0, r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#);
    }

    fn heading(&mut self, at: (f64, f64), text: &str) {
        self.text(at, "start", format!(r#"<tspan font-weight="bold">{text}</tspan>"#));
    }

    fn path(&mut self, points: impl IntoIterator<Item = (f64, f64)>, style: &str) {
        let points: Vec<_> = points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        _ = writeln!(self.0, r#"<polyline points="{}" {style}/>"#, points.join(" "));
    }
}

fn stroke(colour: &str, width: f64) -> String {
    format!(r#"fill="none" stroke="{colour}" stroke-width="{width}""#)
}

impl Results {
    pub fn svg(&self) -> String {
        let (sweep, mut svg) = (&self.sweep, Svg(String::new()));
        let seeds = sweep.seeds.end - sweep.seeds.start;
        let title = format!(
            "Tileworld: share of the holes' value earned, with 95% confidence bands over {seeds} seeds"
        );
        svg.heading((MARGIN, 28.0), &title);
        for (at, (strategy, colour)) in Sweep::STRATEGIES.iter().zip(COLOURS).enumerate() {
            let x = MARGIN + 130.0 * at as f64;
            svg.path([(x, 50.0), (x + 28.0, 50.0)], &stroke(colour, 3.0));
            svg.text((x + 34.0, 54.0), "start", strategy);
        }
        let (across, down) = (PANEL.0 + MARGIN, PANEL.1 + 80.0);
        for cost in 0..sweep.costs.len() {
            let (column, row) = ((cost % 2) as f64, (cost / 2) as f64);
            self.panel(&mut svg, cost, (MARGIN + across * column, 96.0 + down * row));
        }
        let top = 100.0 + down * sweep.costs.len().div_ceil(2) as f64;
        let title = "Bold minus cautious, in points: blue where bold wins, orange where cautious does, white if unclear";
        let lead = |point| self.lead(&[point], Reconsider::Bold, Reconsider::Cautious);
        let top = self.map(&mut svg, top, title, lead, [COLOURS[0], COLOURS[1]]);
        let title = "Adaptive's regret against the best fixed strategy, in points: green where it is better, orange where worse";
        let regret = |point| self.regret(point, Reconsider::Adaptive);
        let height = self.map(&mut svg, top + 44.0, title, regret, [COLOURS[1], COLOURS[3]]) + 20.0;
        let width = MARGIN + (2.0 * across - 40.0).max(CELL.0 * sweep.gammas.len() as f64 + 30.0);
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
{}</svg>
"#,
            svg.0
        )
    }

    fn panel(&self, svg: &mut Svg, cost: usize, (left, top): (f64, f64)) {
        let (gammas, (right, bottom)) = (&self.sweep.gammas, (left + PANEL.0, top + PANEL.1));
        let log = |at: usize| f64::from(gammas[at]).ln();
        let span = (log(gammas.len() - 1) - log(0)).max(f64::EPSILON);
        let x = |at: usize| left + PANEL.0 * (log(at) - log(0)) / span;
        let y = |share: f64| bottom - PANEL.1 * share.clamp(0.0, 1.0);
        svg.heading((left, top - 10.0), &format!("Planning cost {}", self.sweep.costs[cost]));
        for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
            svg.path([(left, y(share)), (right, y(share))], &stroke("#dddddd", 1.0));
            svg.text((left - 8.0, y(share) + 4.0), "end", format!("{}%", 100.0 * share));
        }
        let mut labelled = f64::MIN;
        for (at, gamma) in gammas.iter().enumerate() {
            if x(at) - labelled > 22.0 {
                labelled = x(at);
                svg.path([(x(at), bottom), (x(at), bottom + 4.0)], &stroke("#888888", 1.0));
                svg.text((x(at), bottom + 18.0), "middle", gamma);
            }
        }
        svg.text((left + PANEL.0 / 2.0, bottom + 38.0), "middle", "rate of change γ (log scale)");
        for (strategy, colour) in Sweep::STRATEGIES.into_iter().zip(COLOURS) {
            let curve = |side: f64| {
                (0..gammas.len()).map(move |at| {
                    let Estimate { mean, margin } = self.effectiveness(&[(cost, at)], strategy);
                    (x(at), y(mean + side * margin))
                })
            };
            let band = format!(r#"fill="{colour}" fill-opacity="0.25""#);
            svg.path(curve(1.0).chain(curve(-1.0).rev()), &band);
            svg.path(curve(0.0), &stroke(colour, 1.2));
        }
    }

    /// A table of differences, tinted where they are significant. Gives its lower edge.
    fn map(
        &self,
        svg: &mut Svg,
        top: f64,
        title: &str,
        difference: impl Fn(Point) -> Estimate,
        [positive, negative]: [&str; 2],
    ) -> f64 {
        svg.heading((MARGIN, top), title);
        let corner = |(cost, gamma): Point| {
            (MARGIN + CELL.0 * gamma as f64, top + 30.0 + CELL.1 * cost as f64)
        };
        for (at, gamma) in self.sweep.gammas.iter().enumerate() {
            svg.text(
                (corner((0, at)).0 + CELL.0 / 2.0, top + 23.0),
                "middle",
                format!("γ {gamma}"),
            );
        }
        for (at, cost) in self.sweep.costs.iter().enumerate() {
            svg.text((MARGIN - 8.0, corner((at, 0)).1 + 17.0), "end", format!("cost {cost}"));
        }
        for point in self.sweep.points() {
            let (estimate, (x, y)) = (difference(point), corner(point));
            let colour = if estimate.mean > 0.0 { positive } else { negative };
            let depth = (0.15 + 2.0 * estimate.mean.abs()).min(0.6);
            let opacity = if estimate.is_significant() { depth } else { 0.0 };
            _ = writeln!(
                svg.0,
                r##"<rect x="{x}" y="{y}" width="{}" height="{}" fill="{colour}" fill-opacity="{opacity:.2}" stroke="#dddddd"/>"##,
                CELL.0, CELL.1
            );
            let points = format!("{:+.1}", 100.0 * estimate.mean);
            svg.text((x + CELL.0 / 2.0, y + 17.0), "middle", points);
        }
        corner((self.sweep.costs.len(), 0)).1
    }
}
