//! Judges an answer, and adds up the judgements.

use serde::{Deserialize, Serialize};

use super::problems::{Expected, Problem};
use crate::{Report, Status};

/// What came of one problem of an evaluation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The problem's.
    pub id: String,
    /// The problem's.
    pub kind: String,
    /// `right`, `wrong`, or `declined` for anything that is not an answer.
    pub verdict: String,
    /// The cost of the plan that was found.
    #[serde(serialize_with = "crate::report::optional_number")]
    pub cost: Option<f64>,
    /// What `solve` said.
    pub message: String,
    /// The doubts that came with it.
    pub doubts: Vec<String>,
    /// Calls to the model.
    pub calls: u64,
    /// Tokens in and out.
    pub tokens: u64,
}

/// The outcomes of one kind of problem, or of `all`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// As the problems name it.
    pub kind: String,
    /// How many there are.
    pub problems: usize,
    /// Those with the known answer.
    pub right: usize,
    /// Those with another answer.
    pub wrong: usize,
    /// Those with none.
    pub declined: usize,
    /// The right answers that came with a doubt.
    pub right_with_doubt: usize,
    /// The wrong answers that came with none.
    pub wrong_without_doubt: usize,
    /// For a problem.
    #[serde(serialize_with = "crate::report::number")]
    pub median_calls: f64,
    /// For all of them.
    pub calls: u64,
    /// For all of them.
    pub tokens: u64,
}

impl Outcome {
    pub(crate) fn judge(problem: &Problem, answer: Report) -> Outcome {
        let verdict = match (answer.status, answer.cost, problem.expect) {
            (Status::Solved, Some(cost), Expected::Solved { cost: Some(least) }) => {
                if (cost - least).abs() <= 1e-6 * least.abs().max(1.0) {
                    "right"
                } else if cost > least && answer.optimal == Some(false) {
                    // It does not claim to be the cheapest.
                    "declined"
                } else {
                    "wrong"
                }
            }
            (Status::Solved, _, Expected::Solved { .. })
            | (Status::Unsolvable, _, Expected::Unsolvable) => "right",
            (Status::Solved | Status::Unsolvable, ..) => "wrong",
            _ => "declined",
        };
        Outcome {
            id: problem.id.clone(),
            kind: problem.kind.clone(),
            verdict: verdict.into(),
            cost: answer.cost,
            message: answer.message,
            doubts: answer.doubts,
            calls: answer.calls.unwrap_or(0),
            tokens: answer.tokens.unwrap_or(0),
        }
    }
}

impl Score {
    fn of(kind: &str, outcomes: &[&Outcome]) -> Score {
        let tally = |verdict: &str, doubted: Option<bool>| {
            let fits = |outcome: &&&Outcome| {
                doubted.is_none_or(|doubted| doubted != outcome.doubts.is_empty())
            };
            outcomes.iter().filter(|outcome| outcome.verdict == verdict).filter(fits).count()
        };
        let mut calls: Vec<u64> = outcomes.iter().map(|outcome| outcome.calls).collect();
        calls.sort_unstable();
        Score {
            kind: kind.into(),
            problems: outcomes.len(),
            right: tally("right", None),
            wrong: tally("wrong", None),
            declined: tally("declined", None),
            right_with_doubt: tally("right", Some(true)),
            wrong_without_doubt: tally("wrong", Some(false)),
            median_calls: (calls[(calls.len() - 1) / 2] as f64 + calls[calls.len() / 2] as f64)
                / 2.0,
            calls: calls.iter().copied().fold(0, u64::saturating_add),
            tokens: outcomes.iter().map(|outcome| outcome.tokens).fold(0, u64::saturating_add),
        }
    }

    /// One for each kind in the order met, and last one for all.
    pub(crate) fn by_kind(outcomes: &[Outcome]) -> Vec<Score> {
        let mut scores: Vec<Score> = Vec::new();
        for Outcome { kind, .. } in outcomes {
            if !kind.is_empty() && scores.iter().all(|score| score.kind != *kind) {
                let same: Vec<&Outcome> =
                    outcomes.iter().filter(|other| other.kind == *kind).collect();
                scores.push(Score::of(kind, &same));
            }
        }
        let all: Vec<&Outcome> = outcomes.iter().collect();
        scores.extend((!all.is_empty()).then(|| Score::of("all", &all)));
        scores
    }
}

/// The scores as aligned columns.
pub fn table(scores: &[Score]) -> String {
    let titles = [
        "Kind",
        "Problems",
        "Right",
        "(doubted)",
        "Wrong",
        "(no doubt)",
        "Declined",
        "Median calls",
        "Tokens",
    ];
    let row = |score: &Score| {
        let counts = [
            score.problems,
            score.right,
            score.right_with_doubt,
            score.wrong,
            score.wrong_without_doubt,
            score.declined,
        ];
        let rest = [score.median_calls.to_string(), score.tokens.to_string()];
        [score.kind.clone()]
            .into_iter()
            .chain(counts.map(|count| count.to_string()))
            .chain(rest)
            .collect()
    };
    let rows: Vec<Vec<String>> =
        [titles.map(String::from).to_vec()].into_iter().chain(scores.iter().map(row)).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells = (1..row.len()).map(|column| format!("  {:>1$}", row[column], width(column)));
        format!("{:1$}{2}\n", row[0], width(0), cells.collect::<String>())
    };
    rows.iter().map(line).collect()
}
