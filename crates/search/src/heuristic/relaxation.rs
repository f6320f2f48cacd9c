//! The delete relaxation as a graph of rules, each of which makes atoms true for good.
//!
//! A condition that a derived variable be 0 is dropped, and so is all that the goal does not need.

use polya_base::index_type;
use polya_task::Lists;
use polya_task::form::{Fact, VarId};

use crate::problem::{Atom, Problem};
use crate::walk::Move;

index_type!(RuleId);

pub struct Relaxation {
    /// Holds in every state, and stands for an empty body.
    pub truth: Atom,
    /// The last atom, which one rule derives from the goal's facts.
    pub goal: Atom,
    pub bodies: Lists<Atom>,
    pub heads: Lists<Atom>,
    /// The move that pays for each rule; `free` for an axiom.
    pub owners: Vec<Move>,
    pub free: Move,
    /// The cost of each move, and of `free`. It is capped, and so only a lower bound.
    pub costs: Vec<u32>,
    /// The rules that have each atom in their head.
    pub achievers: Lists<RuleId>,
    /// The rules that have each atom in their body.
    pub users: Lists<RuleId>,
    /// For each atom of a state variable: the derived atoms that it rules out, and their users.
    pub rules_out: Lists<Atom>,
    pub obstructs: Vec<usize>,
}

#[derive(Default)]
struct Rules {
    bodies: Lists<Atom>,
    heads: Lists<Atom>,
    owners: Vec<Move>,
}

/// For each atom, the lists that have it.
fn invert(lists: &Lists<Atom>, atoms: usize) -> Lists<RuleId> {
    Lists::grouped(atoms, |inverse| {
        for (rule, list) in lists.iter().enumerate() {
            list.iter().for_each(|atom| inverse.put(atom.index(), RuleId::new(rule)));
        }
    })
}

impl Rules {
    fn of(problem: &Problem, [truth, goal]: [Atom; 2], free: Move) -> Rules {
        let (form, atoms) = (&problem.form, &problem.atoms);
        let (mut rules, mut body, mut head) = (Rules::default(), Vec::new(), Vec::new());
        // A test of a small variable gets a rule for each value that passes, whatever its axioms.
        let tested =
            |fact| problem.implication(fact)?.tests.filter(|var| form.sizes[var.index()] <= 64);
        let is_vacuous = |fact| tested(fact).is_some() && problem.excluded_by(fact).is_empty();
        let mut add = |conditions: [&[Fact]; 2], head: &[Atom], owner| {
            let kept = |fact: &&Fact| {
                !problem.is_derived(fact.var) || fact.value == 1 && !is_vacuous(**fact)
            };
            body.clear();
            for facts in conditions {
                body.extend(facts.iter().filter(kept).map(|&fact| atoms.of(fact)));
            }
            if !conditions[1].is_empty() {
                body.sort_unstable();
                body.dedup();
            }
            body.extend(body.is_empty().then_some(truth));
            rules.bodies.push(body.iter().copied());
            rules.heads.push(head.iter().copied().filter(|atom| !body.contains(atom)));
            rules.owners.push(owner);
        };
        for (at, operator) in form.operators.iter().enumerate() {
            head.clear();
            for effect in &operator.effects {
                let atom = atoms.of(effect.fact);
                match &effect.conditions[..] {
                    [] => head.push(atom),
                    more => add([&operator.precondition, more], &[atom], problem.move_of(at)),
                }
            }
            add([&operator.precondition, &[]], &head, problem.move_of(at));
        }
        for axiom in &form.axioms {
            let head = Fact { var: axiom.head, value: 1 };
            if tested(head).is_none() {
                add([&axiom.body, &[]], &[atoms.of(head)], free);
            }
        }
        for var in (form.state_variables()..form.sizes.len()).map(VarId::new) {
            let head = Fact { var, value: 1 };
            let values = tested(head).into_iter().flat_map(|var| atoms.range(var));
            for fact in values.map(|atom| atoms.fact(Atom::new(atom))) {
                if problem.excluded_by(head).binary_search(&fact).is_err() {
                    add([&[fact], &[]], &[atoms.of(head)], free);
                }
            }
        }
        add([&form.goal, &[]], &[goal], free);
        rules
    }

    fn relevant_to(self, goal: Atom) -> Rules {
        let achievers = invert(&self.heads, goal.index() + 1);
        let (mut needed, mut useful) =
            (vec![false; achievers.len()], vec![false; self.owners.len()]);
        let mut pending = vec![goal];
        needed[goal.index()] = true;
        while let Some(atom) = pending.pop() {
            for rule in &achievers[atom.index()] {
                if !std::mem::replace(&mut useful[rule.index()], true) {
                    let body = self.bodies[rule.index()].iter();
                    pending.extend(
                        body.filter(|at| !std::mem::replace(&mut needed[at.index()], true)),
                    );
                }
            }
        }
        let mut rules = Rules::default();
        for rule in (0..useful.len()).filter(|&rule| useful[rule]) {
            rules.bodies.push(self.bodies[rule].iter().copied());
            rules.heads.push(self.heads[rule].iter().copied().filter(|atom| needed[atom.index()]));
            rules.owners.push(self.owners[rule]);
        }
        rules
    }
}

impl Relaxation {
    pub fn new(problem: &Problem) -> Relaxation {
        let [truth, goal] = [0, 1].map(|more| Atom::new(problem.atoms.len() + more));
        let free = Move::new(problem.moves());
        let Rules { bodies, heads, owners } =
            Rules::of(problem, [truth, goal], free).relevant_to(goal);
        let mut costs = vec![1 << 30; free.index()];
        for (at, operator) in problem.form.operators.iter().enumerate() {
            let cost = &mut costs[problem.move_of(at).index()];
            *cost = operator.cost.min(i64::from(*cost)) as u32;
        }
        costs.push(0);
        let [achievers, users] = [&heads, &bodies].map(|lists| invert(lists, goal.index() + 1));
        let (form, atoms) = (&problem.form, &problem.atoms);
        let rules_out = Lists::grouped(atoms.len(), |lists| {
            for var in (form.state_variables()..form.sizes.len()).map(VarId::new) {
                let fact = Fact { var, value: 1 };
                let excluded = problem
                    .excluded_by(fact)
                    .iter()
                    .filter(|_| !users[atoms.of(fact).index()].is_empty());
                excluded.for_each(|&by| lists.put(atoms.of(by).index(), atoms.of(fact)));
            }
        });
        let obstructs = rules_out
            .iter()
            .map(|all| all.iter().map(|atom| users[atom.index()].len()).sum())
            .collect();
        Relaxation {
            truth,
            goal,
            bodies,
            heads,
            owners,
            free,
            costs,
            achievers,
            users,
            rules_out,
            obstructs,
        }
    }

    pub fn atoms(&self) -> usize {
        self.goal.index() + 1
    }

    #[inline]
    pub fn body(&self, rule: RuleId) -> &[Atom] {
        &self.bodies[rule.index()]
    }

    /// The move of a rule, unless it is an axiom.
    #[inline]
    pub fn owner(&self, rule: RuleId) -> Option<Move> {
        Some(self.owners[rule.index()]).filter(|&owner| owner != self.free)
    }

    pub fn rules_of_moves(&self) -> Lists<RuleId> {
        Lists::grouped(self.costs.len(), |lists| {
            for (rule, owner) in self.owners.iter().enumerate() {
                lists.put(owner.index(), RuleId::new(rule));
            }
        })
    }

    /// The facts of the goal.
    pub fn goals(&self) -> &[Atom] {
        self.body(self.achievers[self.goal.index()][0])
    }

    /// The atoms from which a relaxed exploration of a state sets out.
    pub fn seeds<'a>(
        &'a self,
        problem: &'a Problem,
        values: &'a [u32],
    ) -> impl Iterator<Item = Atom> + 'a {
        problem.atoms.holding(&values[..problem.form.state_variables()]).chain([self.truth])
    }
}
