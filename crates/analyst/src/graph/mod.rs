//! The analysis graph: small nodes, of which the findings so far choose the next.
//!
//! A reply can add work but never remove it: whatever a node says, each review is made on the
//! final draft, and one that could not be made is a doubt.

mod bounds;
mod memory;
mod problem;
mod readings;
mod review;
mod signature;
mod solving;
mod space;
mod tests;
mod trace;

use memory::Memory;

use crate::draft::Trial;
use crate::{Analyst, Error, Formulation, Question};

/// How many times the analyst may answer findings.
const REVISIONS: usize = 4;
/// Past this many bytes of text, the representation gets a node of its own.
const LONG_TEXT: usize = 4000;
/// Past this many states in the trial, search control is worth its calls.
const HARD_TRIAL: u64 = 500_000;

/// Says which of a question's two answers is meant, if the person knows.
pub type Ask<'a> = &'a dyn Fn(&Question) -> Option<usize>;

#[derive(Clone, Copy, Default)]
pub struct Wishes<'a> {
    /// How many independent formulations to compare; 0 and 1 compare none.
    pub readings: usize,
    /// Whether the space will be kept for other problems, and so deserves search control.
    pub reusable: bool,
    pub ask: Option<Ask<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Node {
    // The problem.
    Reuse,
    Knowns,
    States,
    // The space.
    Notation,
    Operators,
    Constraints,
    Revise,
    Control,
    // How it can be solved.
    Method,
    // Quality.
    Trace,
    Answer,
    Tests,
    Arbiter,
    Alternative,
    Reading,
}

/// The reviews that every draft must pass, and what to say of one that it did not have.
const REVIEWS: [(Node, &str); 3] = [
    (Node::Trace, "was not traced to the text"),
    (Node::Answer, "gave an answer that no reviewer saw"),
    (Node::Tests, "was not tested"),
];

fn next(memory: &Memory, wishes: Wishes<'_>) -> Option<Node> {
    let due =
        |node: Node, wanted: bool| (wanted && !memory.visited.contains(&node)).then_some(node);
    let Some(draft) = &memory.draft else {
        let stumbled = memory.visited.contains(&Node::Operators);
        return due(Node::Reuse, true)
            .or(due(Node::Knowns, true))
            .or(due(Node::States, true))
            .or(due(Node::Notation, stumbled || memory.problem.len() > LONG_TEXT))
            .or(Some(Node::Operators));
    };
    let review = &memory.review;
    let hard = draft.expanded > HARD_TRIAL
        || matches!(draft.trial, Trial::Unknown | Trial::Plan { optimal: false, .. });
    due(Node::Constraints, !memory.path_constraints.is_empty())
        .or((!review.findings.is_empty() && memory.revisions < REVISIONS).then_some(Node::Revise))
        .or(REVIEWS.iter().find_map(|&(node, _)| due(node, true)))
        .or((!review.disputes.is_empty()).then_some(Node::Arbiter))
        .or((!memory.ambiguities.is_empty()).then_some(Node::Alternative))
        .or((memory.readings + 1 < wishes.readings).then_some(Node::Reading))
        .or(due(Node::Method, hard || wishes.reusable))
        .or(due(Node::Control, hard || wishes.reusable))
}

impl Analyst<'_> {
    /// Formulates `problem`, and holds the formulation against it.
    pub fn graph(&mut self, problem: &str, wishes: Wishes<'_>) -> Result<Formulation, Error> {
        let mut memory = Memory::new(problem);
        while let Some(node) = next(&memory, wishes) {
            memory.visited.push(node);
            match self.visit(node, &mut memory, wishes) {
                Err(Error::Spent(spent)) if memory.draft.is_some() => {
                    memory.visited.pop();
                    memory.cut_short(&spent, wishes.readings);
                    break;
                }
                result => result?,
            }
        }
        Ok(memory.conclude(self.compiler)?)
    }

    fn visit(&mut self, node: Node, memory: &mut Memory, wishes: Wishes<'_>) -> Result<(), Error> {
        match node {
            Node::Reuse => problem::reuse(self, memory),
            Node::Knowns => problem::knowns(self, memory),
            Node::States => problem::states(self, memory),
            Node::Notation => space::notation(self, memory),
            Node::Operators => space::operators(self, memory),
            Node::Constraints => space::constraints(self, memory),
            Node::Revise => space::revise(self, memory),
            Node::Control => solving::control(self, memory),
            Node::Method => solving::method(self, memory),
            Node::Trace => trace::trace(self, memory),
            Node::Answer => review::answer(self, memory),
            Node::Tests => tests::test(self, memory),
            Node::Arbiter => review::arbitrate(self, memory),
            Node::Alternative => readings::alternative(self, memory, wishes.ask),
            Node::Reading => readings::independent(self, memory, wishes.ask),
        }
    }
}
