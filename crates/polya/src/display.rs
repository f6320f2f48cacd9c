//! A report as text for a person.

use std::fmt::{self, Write};

use polya_base::printable;

use crate::{Report, Status, Step};

/// Sentences longer than this do not push the other steps' changes to the right.
const SENTENCE_WIDTH: usize = 72;

fn section(text: &mut String, title: &str, lines: &[String]) -> fmt::Result {
    if !lines.is_empty() {
        writeln!(text, "{title}:")?;
        lines.iter().try_for_each(|line| writeln!(text, "  - {line}"))?;
        writeln!(text)?;
    }
    Ok(())
}

pub(crate) fn sentence(step: &Step) -> String {
    let mut characters = step.text.chars();
    // A call such as `fill(drum)` is code, and keeps its case.
    let is_call = step.text.starts_with(&format!("{}(", step.operator));
    characters
        .next()
        .filter(|_| !is_call)
        .map_or(step.text.clone(), |first| first.to_uppercase().chain(characters).collect())
}

/// `within` is the number of the step that these carry out, such as `2.`; empty at the top.
fn plan(text: &mut String, steps: &[Step], unit: Option<&str>, within: &str) -> fmt::Result {
    let priced = steps.iter().any(|step| step.cost != 1.0) || unit.is_some();
    let price = |step: &Step| {
        format!(
            "{}{}",
            (step.cost * 1e6).round() / 1e6,
            unit.map(|unit| format!(" {unit}")).unwrap_or_default()
        )
    };
    let digits = steps.len().to_string().len() + within.len() + 2 + 3 * within.matches('.').count();
    let width = steps
        .iter()
        .map(|step| step.text.chars().count())
        .filter(|&width| width <= SENTENCE_WIDTH)
        .max()
        .unwrap_or(0);
    let price_width = steps.iter().map(|step| price(step).len()).max().unwrap_or(0);
    for (at, step) in steps.iter().enumerate() {
        let changes: Vec<String> = step
            .changes
            .iter()
            .map(|change| format!("{} = {}", change.variable, change.to))
            .collect();
        let price = if priced { format!("  {:>price_width$}", price(step)) } else { String::new() };
        let line = format!(
            "{:>digits$}. {:width$}{price}   {}",
            format!("{within}{}", at + 1),
            sentence(step),
            changes.join(", ").replace('"', "")
        );
        writeln!(text, "{}", line.trim_end())?;
        if let Some(lower) = &step.steps {
            plan(text, lower, step.steps_cost_unit.as_deref(), &format!("{within}{}.", at + 1))?;
        }
    }
    Ok(())
}

/// Everything but the diagnostics, which have their own text.
impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        section(&mut text, "Understood", &self.understood)?;
        section(&mut text, "Start from", &self.start)?;
        if let Some(steps) = self.steps.as_ref().filter(|steps| !steps.is_empty()) {
            writeln!(text, "Plan:")?;
            plan(&mut text, steps, self.cost_unit.as_deref(), "")?;
            writeln!(text)?;
        }
        if !self.scenario.is_empty() {
            let blames = self.status == Status::Unsolvable;
            writeln!(
                text,
                "{}:",
                if blames {
                    "Not a plan, but only because of what is named below"
                } else {
                    "Scenario"
                }
            )?;
            (1..)
                .zip(&self.scenario)
                .try_for_each(|(at, step)| writeln!(text, "{at:>3}. {step}"))?;
            writeln!(text)?;
        }
        section(&mut text, "Evidence", &self.evidence)?;
        for test in &self.tests {
            let verdict =
                test.passed.map_or("unknown", |passed| if passed { "ok" } else { "FAILED" });
            writeln!(text, "{verdict:>7}  {}: {}", test.problem, test.text)?;
        }
        if !self.tests.is_empty() {
            writeln!(text)?;
        }
        if !self.scores.is_empty() {
            writeln!(text, "{}", crate::eval::table(&self.scores))?;
        }
        section(&mut text, "Doubts", &self.doubts)?;
        formatter.write_str(&printable(&(text + &self.message)))
    }
}
