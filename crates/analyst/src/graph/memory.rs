//! What the analysis knows so far. Each node is shown only the parts that it needs.

use polya_audit::{Effort, compare};
use polya_base::Limit;
use polya_model::Model;
use polya_search::Method;

use super::tests::Test;
use super::{Node, REVIEWS};
use crate::draft::{Compiler, Draft, Place, Trial, if_sound};
use crate::{Formulation, Link, Question};

#[derive(Default)]
pub struct Memory {
    /// The person's text, and then what they have answered to questions.
    pub problem: String,
    pub visited: Vec<Node>,
    /// The text of the library space to start from.
    pub base: String,
    pub knowns: String,
    pub states: String,
    pub path_constraints: Vec<String>,
    /// Those whose other reading is still to be tried.
    pub ambiguities: Vec<String>,
    pub declarations: String,
    pub draft: Option<Draft>,
    pub review: Review,
    pub revisions: usize,
    /// Independent readings compared so far.
    pub readings: usize,
    /// The reading that the person last chose, which a later revision must not undo.
    pub chosen: Option<Model>,
    pub is_cut_short: bool,
    pub tests: Vec<Test>,
    pub method: Option<Method>,
    /// The lines of advice that stood their audit.
    pub advice: Vec<String>,
    /// These three outlive a revision.
    pub doubts: Vec<String>,
    pub evidence: Vec<String>,
    pub question: Option<Question>,
}

/// What has been learned of the present draft. A new draft starts afresh.
#[derive(Default)]
pub struct Review {
    /// For the analyst to answer.
    pub findings: Vec<Finding>,
    /// Findings that the analyst denies, each with the defence.
    pub disputes: Vec<(Finding, String)>,
    pub doubts: Vec<String>,
    pub evidence: Vec<String>,
    pub understood: Vec<String>,
    pub trace: Vec<Link>,
    /// The tests that the draft passes.
    pub passed: Vec<Test>,
}

/// An objection to the draft. It ends in a revision, an arbiter's dismissal, or a doubt.
#[derive(Clone)]
pub struct Finding {
    /// Fit to show to the analyst and to the person.
    pub text: String,
    /// If the text alone can settle it, what an arbiter needs to see beside the text.
    pub exhibit: Option<String>,
}

impl Finding {
    /// One that only a revision can clear.
    pub fn firm(text: String) -> Finding {
        Finding { text, exhibit: None }
    }
}

impl Memory {
    pub fn new(problem: &str) -> Memory {
        Memory { problem: problem.to_owned(), ..Memory::default() }
    }

    pub fn draft(&self) -> &Draft {
        self.draft.as_ref().expect("only the first nodes run without a draft")
    }

    /// Makes `draft` the formulation, which must then be reviewed anew.
    pub fn adopt(&mut self, draft: Draft) {
        self.visited.retain(|node| REVIEWS.iter().all(|review| review.0 != *node));
        (self.draft, self.review) = (Some(draft), Review::default());
    }

    /// Notes each check that was still to come when the allowance ran out.
    pub fn cut_short(&mut self, spent: &str, readings: usize) {
        self.is_cut_short = true;
        let missed = REVIEWS.iter().filter(|review| !self.visited.contains(&review.0));
        let mut missed: Vec<&str> = missed.map(|review| review.1).collect();
        missed.extend(
            (self.readings + 1 < readings).then_some("was not compared with every reading"),
        );
        if !missed.is_empty() {
            let missed = polya_base::join_and(missed);
            self.doubts
                .push(format!("The limit of {spent} was reached, so the formulation {missed}."));
        }
        let untried = self.ambiguities.drain(..);
        self.doubts.extend(untried.map(|words| format!("Another reading was not tried: {words}")));
    }

    pub fn conclude(mut self, compiler: Compiler<'_>) -> Result<Formulation, Limit> {
        let mut draft = self.draft.expect("an analysis ends only with a draft");
        let Review { findings, disputes, doubts, evidence, understood, trace, passed } =
            self.review;
        let open = findings.into_iter().chain(disputes.into_iter().map(|dispute| dispute.0));
        let reviewed_cost = match &draft.trial {
            Trial::Plan { run, .. } => Some(run.cost),
            Trial::NoPlan | Trial::Unknown => None,
        };
        if let Some(chosen) = &self.chosen {
            let comparison = compare(chosen, draft.model(), Effort::Quick, compiler.budget)?;
            if comparison.same_answer == Some(false) || comparison.plan_holds[1] == Some(false) {
                let was = &comparison.answers[0];
                self.doubts.push(format!(
                    "The reading that you chose gave {was}, but it was revised after you chose it."
                ));
            }
        }
        let (blocks, lines): (Vec<_>, Vec<_>) = passed.iter().partition(|test| test.is_block());
        let lines: Vec<&str> = lines.iter().map(|test| test.text.as_str()).collect();
        let additions =
            [(Place::Space, self.advice.join("\n")), (Place::Problem, lines.join("\n"))];
        let blocks = blocks.iter().map(|test| (Place::File, test.text.clone()));
        for (place, lines) in additions.into_iter().chain(blocks) {
            // Each compiled alone, but two may clash, as tests of one name do.
            draft = if_sound(compiler.extend(&draft, place, &lines))?.unwrap_or(draft);
        }
        Ok(Formulation {
            understood: if understood.is_empty() { draft.summary() } else { understood },
            source: draft.text,
            doubts: open.map(|finding| finding.text).chain(doubts).chain(self.doubts).collect(),
            evidence: [evidence, self.evidence].concat(),
            trace,
            question: self.question,
            method: self.method,
            reviewed_cost,
            is_cut_short: self.is_cut_short,
        })
    }
}
