//! Accounts for the whole text: whatever no statement explained must be harmless story.
//!
//! The unit is the clause. One that is *anchored* holds one of the family's statements, and may
//! word it freely. Any other may set the scene, but may not generalise, oblige or permit.

use std::ops::Range;

use crate::family::Role;
use crate::page::{Mark, Page};
use crate::text::Token;

/// Free words that may start a clause with a subject of its own.
const SUBJECTS: &str = "i we you he she it they there each every any one some the a an then either \
    my our your his her their this these those everyone everything anyone anything another what";
/// Plain words by which a clause may be about the problem without naming anything in it.
const REFERRING: &str = "it its they them their he she him everything everyone something anything \
    move moves step steps";

/// The most tokens, glue aside, of a clause that only tags its neighbour.
const TAG: usize = 4;

/// What is left of a text after its statements were found.
#[derive(Default)]
pub struct Account {
    /// Tokens that may change the problem, in order.
    pub unexplained: Vec<usize>,
    /// Sentences that were set aside, wholly or in part.
    pub story: Vec<usize>,
}

pub fn account(page: &Page<'_>) -> Account {
    let tokens = &page.text.tokens;
    let mut account = Account::default();
    // Story comes before the problem; a twist comes within or after it.
    let first_fact = page.facts.iter().map(|fact| fact.sentence).min().unwrap_or(0);
    let mut start = 0;
    for tokens in tokens.chunk_by(|a, b| a.sentence == b.sentence) {
        let index = tokens[0].sentence;
        let sentence = Span { tokens, marks: &page.marks[start..start + tokens.len()] };
        let is_story = !sentence.touches_problem()
            && !sentence.refers()
            && !sentence.legislates()
            && (index < first_fact || sentence.is_heading());
        let before = account.unexplained.len();
        if sentence.is_foreign() {
            account.unexplained.extend(sentence.loose().map(|at| start + at));
        }
        let mut set_aside = is_story && sentence.loose().next().is_some();
        for range in sentence.clauses().into_iter().filter(|_| !is_story) {
            let clause = sentence.part(range.clone());
            if index > first_fact {
                account.unexplained.extend(clause.describes().map(|at| start + range.start + at));
            }
            for at in clause.loose() {
                if clause.tolerates(at, index <= first_fact) {
                    set_aside |= clause.role(at) != Role::Act;
                } else {
                    account.unexplained.push(start + range.start + at);
                }
            }
        }
        // A pattern may pass over words that it does not know, but the user must still be told.
        let unknown = sentence.marks.iter().filter(|mark| mark.role == Role::Unknown).count();
        set_aside |= unknown > 1 && page.facts.iter().all(|fact| fact.sentence != index);
        if set_aside && account.unexplained.len() == before {
            account.story.push(index);
        }
        start += tokens.len();
    }
    let refused = page.facts.iter().filter(|fact| fact.name == "refuse");
    account.unexplained.extend(refused.map(|fact| fact.span.end.saturating_sub(1)));
    account.unexplained.sort_unstable();
    account.unexplained.dedup();
    account
}

/// A sentence or a clause.
#[derive(Clone, Copy)]
struct Span<'a> {
    tokens: &'a [Token],
    marks: &'a [Mark],
}

impl<'a> Span<'a> {
    fn part(self, range: Range<usize>) -> Span<'a> {
        Span { tokens: &self.tokens[range.clone()], marks: &self.marks[range] }
    }

    fn role(self, at: usize) -> Role {
        self.marks[at].role
    }

    fn clauses(self) -> Vec<Range<usize>> {
        let mut clauses = Vec::new();
        let mut start = 0;
        for (at, token) in self.tokens.iter().enumerate() {
            let parts = token.is_break() || token.is("and but so because");
            // What has no subject of its own goes on with the clause before.
            let subject = self.tokens.get(at + 1).is_some_and(|next| {
                let free = matches!(self.role(at + 1), Role::Plain | Role::Mild | Role::Glue);
                next.is(SUBJECTS) || (!free && !token.is("and"))
            });
            if parts && subject {
                clauses.push(start..at + 1);
                start = at + 1;
            }
        }
        clauses.push(start..self.tokens.len());
        clauses
    }

    fn is_anchored(self) -> bool {
        self.marks.iter().any(|mark| mark.anchor)
    }

    /// The words that are neither explained nor free here.
    fn loose(self) -> impl Iterator<Item = usize> {
        let anchored = self.is_anchored();
        (0..self.marks.len()).filter(move |&at| match self.marks[at] {
            Mark { explained: true, .. } => false,
            Mark { role: Role::Mild | Role::Act, .. } => !anchored,
            Mark { role, .. } => !role.is_free(),
        })
    }

    /// An unknown noun that a clause with no known statement attaches to one of the things.
    fn describes(self) -> Option<usize> {
        let thing = self.marks.iter().position(|mark| mark.role == Role::Thing)?;
        let unknown = (thing..self.marks.len()).find(|&at| self.role(at) == Role::Unknown);
        unknown.filter(|_| !self.is_anchored())
    }

    /// Whether all that is loose is one unknown word, which is too little to say anything.
    fn is_heading(self) -> bool {
        self.loose().count() <= 1 && self.loose().all(|at| self.role(at) == Role::Unknown)
    }

    /// Whether it seems not to be English, so that nobody here can tell a rule from a story.
    fn is_foreign(self) -> bool {
        let words = || (0..self.tokens.len()).filter(|&at| self.tokens[at].is_word());
        words().all(|at| self.role(at) == Role::Unknown)
            && (words().count() > 3 || words().any(|at| !self.tokens[at].word.is_ascii()))
    }

    fn touches_problem(self) -> bool {
        self.marks.iter().any(|mark| matches!(mark.role, Role::Thing | Role::Act | Role::Strict))
    }

    fn legislates(self) -> bool {
        let personal = self.tokens.iter().any(|token| token.is("i me my we our"));
        !personal && self.tokens.iter().any(|token| token.is("must can may each every"))
    }

    fn refers(self) -> bool {
        self.tokens.iter().enumerate().any(|(at, token)| {
            // `It is raining` refers to nothing.
            let dummy =
                token.is("it") && self.marks.get(at + 2).is_some_and(|m| m.role == Role::Story);
            token.is(REFERRING) && !dummy
        })
    }

    /// Whether the loose word at `at` of this clause cannot be part of a rule.
    fn tolerates(self, at: usize, opening: bool) -> bool {
        let solid = |mark: &&Mark| mark.role != Role::Glue;
        let is_story = opening && !(self.touches_problem() || self.refers() || self.legislates());
        match self.role(at) {
            Role::Mild | Role::Unknown if is_story => true,
            // A clause with no subject and no verb is a tag on its neighbour: `one each`.
            Role::Mild | Role::Act if self.marks.iter().filter(solid).count() <= TAG => {
                !self.tokens.iter().any(|token| token.is("is are can may must has have count"))
            }
            Role::Act => opening && self.loose().all(|at| self.role(at) != Role::Mild),
            Role::Mild => self.is_aside(),
            Role::Unknown if self.is_aside() => true,
            Role::Unknown => {
                (opening && !self.is_predicate(at)) || (self.is_anchored() && self.is_stray(at))
            }
            Role::Loaded => self.tokens[at].unit.is_some() && self.is_idle(),
            _ => false,
        }
    }

    /// Whether the clause is about the writer, and about nothing in the problem.
    fn is_aside(self) -> bool {
        self.tokens[0].is("i we my our")
            && !self.tokens.iter().any(|token| token.is("can may must"))
            && !self.refers()
            && !self.touches_problem()
    }

    /// Whether an unknown word may be saying something about one of the family's things or moves.
    fn is_predicate(self, at: usize) -> bool {
        let subject = |before: usize| {
            let Mark { role, explained, .. } = self.marks[before];
            (matches!(role, Role::Thing | Role::Act | Role::Mild)
                && !(explained && before + 2 < at))
                || self.marks[before].mention.is_some()
                || self.tokens[before].is("not it they")
        };
        let known = |mark: &&Mark| !matches!(mark.role, Role::Glue | Role::Unknown);
        (0..at).any(subject)
            || self.marks[at..].iter().find(known).is_some_and(|mark| mark.role == Role::Act)
    }

    /// Whether the only unknown word of a statement is in no place to qualify it.
    fn is_stray(self, at: usize) -> bool {
        let matters = |mark: &Mark| matches!(mark.role, Role::Thing | Role::Act | Role::Strict);
        let solid = |mark: &&Mark| mark.role != Role::Glue;
        let of_problem = |mark: &Mark| mark.role == Role::Thing || mark.mention.is_some();
        self.loose().count() == 1
            && !self.marks[..at].iter().rev().find(solid).is_some_and(of_problem)
            && !self.marks[at + 1..].iter().find(solid).is_some_and(matters)
            && !self.tokens[..at].last().is_some_and(|token| {
                token.is("is are be 's or and can may must not it they move moves go goes a an the")
            })
    }

    /// Whether a quantity of a dimension that the family ignores is also tied to no move or limit.
    fn is_idle(self) -> bool {
        !self.marks.iter().any(|mark| matches!(mark.role, Role::Act | Role::Strict | Role::Mild))
            && !self
                .tokens
                .iter()
                .any(|token| token.is("take takes have has move moves step steps"))
    }
}
