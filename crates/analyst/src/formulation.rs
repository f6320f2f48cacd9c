//! What an analysis gives.

use polya_base::Number;
use polya_search::Method;

#[derive(Clone, Debug, Default)]
pub struct Formulation {
    /// A `.space` file with exactly one problem.
    pub source: String,
    pub understood: Vec<String>,
    pub doubts: Vec<String>,
    /// What was tested and found harmless.
    pub evidence: Vec<String>,
    pub trace: Vec<Link>,
    /// The first question that nobody answered. Each such question is also a doubt.
    pub question: Option<Question>,
    /// The weak method that suits the space.
    pub method: Option<Method>,
    /// Of the plan that a reviewer held against the text. A longer search may find a cheaper one.
    pub reviewed_cost: Option<Number>,
    /// Whether the allowance ran out before the last node.
    pub is_cut_short: bool,
}

/// Where a sentence of the text went.
#[derive(Clone, Debug)]
pub struct Link {
    pub sentence: String,
    /// The lines of the formulation that express it.
    pub clauses: Vec<String>,
    /// Why it has no bearing on the answer, if it has none.
    pub irrelevant: Option<String>,
}

/// What two readings of the text answer differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub text: String,
    /// The steps that lead up to it, in words.
    pub scenario: Vec<String>,
    /// The present formulation's answer, and then the other's.
    pub answers: [String; 2],
}
