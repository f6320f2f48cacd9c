//! A path formula as a generalised Büchi automaton with marks on its transitions, by the tableau
//! of Gerth, Peled, Vardi and Wolper (1995). A state is the set of obligations still to meet.

use polya_base::Limit;

use crate::{Formula, Meter, Node, NodeId, Numbering};

/// A state subformula, and the truth value that it must have.
pub type Literal = (NodeId, bool);

/// Negation normal form.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Term {
    Constant(bool),
    Literal(Literal),
    And(usize, usize),
    Or(usize, usize),
    Next(usize),
    Until(usize, usize),
    Release(usize, usize),
}

pub struct Path {
    pub terms: Numbering<Term>,
    pub root: usize,
}

impl Path {
    /// The node `root`, or if not `positive` its negation.
    pub fn new(formula: &Formula, root: NodeId, positive: bool) -> Path {
        let mut terms = Numbering::default();
        let mut add = |term| terms.insert_full(term).0;
        let [no, yes] = [false, true].map(|truth| add(Term::Constant(truth)));
        // Of each node, the term for its negation and the term for itself.
        let mut both: Vec<[usize; 2]> = Vec::new();
        for id in 0..=root {
            let mut dual = |this: Term, other: Term| [add(other), add(this)];
            let term = |id: NodeId| both[id][1];
            let not = |id: NodeId| both[id][0];
            both.push(match *formula.node(id) {
                Node::Constant(truth) => dual(Term::Constant(truth), Term::Constant(!truth)),
                _ if !formula.of_path[id] => {
                    dual(Term::Literal((id, true)), Term::Literal((id, false)))
                }
                Node::Not(a) => [term(a), not(a)],
                Node::And(a, b) => dual(Term::And(term(a), term(b)), Term::Or(not(a), not(b))),
                Node::Or(a, b) => dual(Term::Or(term(a), term(b)), Term::And(not(a), not(b))),
                Node::Implies(a, b) => dual(Term::Or(not(a), term(b)), Term::And(term(a), not(b))),
                Node::Iff(a, b) => {
                    let same = dual(Term::And(term(a), term(b)), Term::And(not(a), not(b)));
                    let other = dual(Term::And(term(a), not(b)), Term::And(not(a), term(b)));
                    dual(Term::Or(same[0], same[1]), Term::Or(other[0], other[1]))
                }
                Node::Next(a) => dual(Term::Next(term(a)), Term::Next(not(a))),
                Node::Finally(a) => dual(Term::Until(yes, term(a)), Term::Release(no, not(a))),
                Node::Globally(a) => dual(Term::Release(no, term(a)), Term::Until(yes, not(a))),
                Node::Until(a, b) => {
                    dual(Term::Until(term(a), term(b)), Term::Release(not(a), not(b)))
                }
                Node::Release(a, b) => {
                    dual(Term::Release(term(a), term(b)), Term::Until(not(a), not(b)))
                }
                Node::WeakUntil(a, b) => {
                    let either = dual(Term::Or(term(a), term(b)), Term::And(not(a), not(b)));
                    dual(Term::Release(term(b), either[1]), Term::Until(not(b), either[0]))
                }
                _ => unreachable!("the other nodes speak of states"),
            });
        }
        Path { root: both[root][usize::from(positive)], terms }
    }

    /// `G true`, which every path satisfies, but only as a whole.
    pub fn endless() -> Path {
        let terms = [Term::Constant(false), Term::Constant(true), Term::Release(0, 1)];
        Path { terms: terms.into_iter().collect(), root: 2 }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Transition {
    pub needs: Vec<Literal>,
    pub to: usize,
    /// A bit for each `Until` that is put off. An accepted run puts none off for ever.
    pub postponed: u128,
}

/// It starts in state 0.
pub struct Automaton {
    pub transitions: Vec<Vec<Transition>>,
    /// The state with no obligations left.
    pub done: Option<usize>,
    /// How many bits `postponed` uses.
    pub marks: usize,
}

/// One way of meeting obligations, part-way worked out.
#[derive(Clone, Default)]
struct Cover {
    todo: Vec<usize>,
    met: Vec<usize>,
    needs: Vec<Literal>,
    next: Vec<usize>,
    postponed: u128,
}

impl Cover {
    fn with(&self, now: &[usize]) -> Cover {
        let mut cover = self.clone();
        cover.todo.extend(now);
        cover
    }
}

impl Automaton {
    pub fn new(path: &Path, meter: &Meter) -> Result<Automaton, Limit> {
        let (mut states, mut untils) = (Numbering::default(), Numbering::default());
        states.insert(vec![path.root]);
        let (mut transitions, mut bytes) = (Vec::new(), 0);
        while let Some(todo) = states.get_index(transitions.len()).cloned() {
            let (mut open, mut found) = (vec![Cover { todo, ..Cover::default() }], Vec::new());
            while let Some(mut cover) = open.pop() {
                meter.tick(4 + cover.met.len())?;
                let Some(term) = cover.todo.pop() else {
                    bytes += 128 + 16 * (cover.needs.len() + cover.next.len());
                    meter.afford(bytes)?;
                    let to = states.insert_full(obligations(path, cover.next)).0;
                    found.push(Transition { needs: cover.needs, to, postponed: cover.postponed });
                    continue;
                };
                if !cover.met.contains(&term) {
                    cover.met.push(term);
                    match path.terms[term] {
                        Term::Constant(true) => {}
                        Term::Constant(false) => continue,
                        Term::Literal((id, truth)) if cover.needs.contains(&(id, !truth)) => {
                            continue;
                        }
                        Term::Literal(literal) => cover.needs.push(literal),
                        Term::And(a, b) => cover.todo.extend([a, b]),
                        Term::Or(a, b) => {
                            open.push(cover.with(&[b]));
                            cover.todo.push(a);
                        }
                        Term::Next(a) => cover.next.push(a),
                        Term::Until(a, b) => {
                            open.push(cover.with(&[b]));
                            let mark = untils.insert_full(term).0 as u32;
                            // No automaton with more marks than this would fit.
                            cover.postponed |= 1u128.checked_shl(mark).ok_or(Limit::Memory)?;
                            cover.todo.push(a);
                            cover.next.push(term);
                        }
                        Term::Release(a, b) => {
                            open.push(cover.with(&[a, b]));
                            cover.todo.push(b);
                            cover.next.push(term);
                        }
                    }
                }
                open.push(cover);
            }
            found.sort_unstable();
            found.dedup();
            transitions.push(found);
        }
        Ok(Automaton { transitions, done: states.get_index_of(&Vec::new()), marks: untils.len() })
    }
}

/// `a R b` brings `b` with it, so `b` need not tell two states apart. That keeps `G F p` to one.
fn obligations(path: &Path, mut next: Vec<usize>) -> Vec<usize> {
    let brought = |&term: &usize| match path.terms[term] {
        Term::Release(_, b) => Some(b),
        _ => None,
    };
    let brought: Vec<usize> = next.iter().filter_map(brought).collect();
    next.retain(|term| !brought.contains(term));
    next.sort_unstable();
    next.dedup();
    next
}
