//! Logical consequence, by backtracking over explicit stacks. A [`Query`] can be put aside and
//! asked for its next solution later, which is how `for` runs.

use polya_base::deep;

use crate::actions::{Answer, Values};
use crate::beliefs::Cursor;
use crate::cycle::Reasoner;
use crate::math::Function;
use crate::store::Mark;
use crate::term::{Head, Kind, Relation, Symbol, Term};
use crate::world::Ending;

#[derive(Clone, Default)]
pub struct Query {
    /// Linked lists of what remains to be proved, which choices share.
    goals: Vec<Goal>,
    choices: Vec<Choice>,
}

#[derive(Clone)]
struct Goal {
    formula: Term,
    offset: u32,
    rest: u32,
}

/// The `rest` of the last goal.
const DONE: u32 = u32::MAX;
/// More open choices or nested queries than these mean a rule that recurs without end.
const MOST_CHOICES: usize = 4_000_000;
const MOST_NESTED: u32 = 50_000;

#[derive(Clone)]
struct Choice {
    goal: Goal,
    others: Others,
    mark: Mark,
    goals: u32,
}

#[derive(Clone)]
enum Others {
    /// The goal is the right side of a disjunction.
    Branch,
    Beliefs(Cursor),
    /// The goal is a pattern to unify with each of these.
    Values(Box<Values>),
}

enum Next {
    Prove(Goal),
    /// Go on with the goal of this number.
    Proceed(u32),
    Backtrack,
}

impl Query {
    fn choose(&mut self, goal: Goal, others: Others, mark: Mark) {
        self.choices.push(Choice { goal, others, mark, goals: self.goals.len() as u32 });
    }

    pub fn bytes(&self) -> usize {
        self.goals.len() * size_of::<Goal>() + self.choices.len() * size_of::<Choice>()
    }
}

impl Reasoner<'_, '_> {
    /// Keeps the bindings of the first solution, if there is one.
    #[inline]
    pub fn holds(&mut self, formula: &Term, offset: u32) -> bool {
        if let Some(Kind::Relation(relation)) = formula.kind() {
            return self.relate(relation, formula.args(), offset);
        }
        let mark = self.store.mark();
        let found = self.holds_at_once(formula, offset).unwrap_or_else(|| {
            self.store.undo(mark);
            self.solutions(formula, offset, &mut |_| false)
        });
        if !found {
            self.store.undo(mark);
        }
        found
    }

    /// Most conditions are a few facts and comparisons that hold at the first try, or fail before
    /// there is any choice. This decides those, and has no effects but bindings.
    fn holds_at_once(&mut self, mut formula: &Term, offset: u32) -> Option<bool> {
        let mut had_choice = false;
        loop {
            let (first, rest) = match (formula.kind(), formula.args()) {
                (Some(Kind::And), [first, rest]) => (first, Some(rest)),
                _ => (formula, None),
            };
            let holds = match first.kind()? {
                Kind::Relation(relation) if !first.is_impure() => {
                    self.relate(relation, first.args(), offset)
                }
                Kind::Literal if !first.is_evaluable() && !first.is(Symbol::TRUE) => {
                    let mut cursor = self.agent.beliefs.cursor(first, offset, self.store);
                    let Some(belief) = self.agent.beliefs.next(&mut cursor) else {
                        return (!had_choice).then_some(false);
                    };
                    had_choice = true;
                    belief.body.is_none()
                        && belief.variables == 0
                        && self.store.join_literal((first, offset), (&belief.literal, 0))
                }
                _ => return None,
            };
            match rest {
                _ if !holds => return (!had_choice).then_some(false),
                Some(rest) => formula = rest,
                None => return Some(true),
            }
        }
    }

    /// Keeps no bindings.
    pub fn is_provable(&mut self, formula: &Term, offset: u32) -> bool {
        let mark = self.store.mark();
        let holds = self.holds(formula, offset);
        self.store.undo(mark);
        holds
    }

    /// `template` for each solution. No bindings are kept, so a result's free variables are new.
    pub fn collect(&mut self, template: &Term, formula: &Term) -> Vec<Term> {
        let (mark, mut found) = (self.store.mark(), Vec::new());
        self.solutions(formula, 0, &mut |reasoner| {
            found.push(reasoner.value(template, 0));
            reasoner.world.spend_with(found.len() * size_of::<Term>())
        });
        self.store.undo(mark);
        found.iter().map(|one| self.store.import(one)).collect()
    }

    pub fn count(&mut self, formula: &Term, offset: u32) -> usize {
        let (mark, mut count) = (self.store.mark(), 0);
        self.solutions(formula, offset, &mut |_| {
            count += 1;
            true
        });
        self.store.undo(mark);
        count
    }

    /// Calls `more` at each solution until it says no, and tells whether it did.
    fn solutions(
        &mut self,
        formula: &Term,
        offset: u32,
        more: &mut dyn FnMut(&mut Self) -> bool,
    ) -> bool {
        if self.nesting >= MOST_NESTED {
            return self.endless(formula);
        }
        let mut query = self.world.spare_queries.pop().unwrap_or_default();
        self.nesting += 1;
        let found = deep(|| {
            let mut found = self.first_solution(&mut query, formula, offset);
            while found && more(self) {
                found = self.next_solution(&mut query);
            }
            found
        });
        self.nesting -= 1;
        query.goals.clear();
        query.choices.clear();
        self.world.spare_queries.push(query);
        found
    }

    fn endless(&mut self, goal: &Term) -> bool {
        let (agent, goal) = (self.agent.name, goal.brief());
        let message = format!("{agent}: the rules for `{goal}` call one another without end");
        self.world.end(Ending::Error(message));
        false
    }

    pub fn first_solution(&mut self, query: &mut Query, formula: &Term, offset: u32) -> bool {
        self.search(query, Next::Prove(Goal { formula: formula.clone(), offset, rest: DONE }))
    }

    pub fn next_solution(&mut self, query: &mut Query) -> bool {
        self.search(query, Next::Backtrack)
    }

    fn search(&mut self, query: &mut Query, mut next: Next) -> bool {
        while self.world.spend_with(query.bytes()) {
            next = match next {
                Next::Proceed(DONE) => return true,
                Next::Proceed(rest) => self.prove(query, query.goals[rest as usize].clone()),
                Next::Prove(goal) if query.choices.len() > MOST_CHOICES => {
                    return self.endless(&goal.formula);
                }
                Next::Prove(goal) => self.prove(query, goal),
                Next::Backtrack => {
                    let Some(choice) = query.choices.pop() else { return false };
                    self.store.undo(choice.mark);
                    query.goals.truncate(choice.goals as usize);
                    match choice.others {
                        Others::Branch => Next::Prove(choice.goal),
                        Others::Beliefs(cursor) => self.recall(query, choice.goal, cursor),
                        Others::Values(values) => self.try_values(query, choice.goal, values),
                    }
                }
            };
        }
        false
    }

    fn prove(&mut self, query: &mut Query, goal: Goal) -> Next {
        let Goal { ref formula, offset, rest } = goal;
        let part =
            |index: usize, rest| Goal { formula: formula.args()[index].clone(), offset, rest };
        let verdict = |holds| if holds { Next::Proceed(rest) } else { Next::Backtrack };
        match formula.kind() {
            Some(Kind::Literal) if formula.is(Symbol::TRUE) => Next::Proceed(rest),
            Some(Kind::Literal) if !formula.is_evaluable() => {
                let cursor = self.agent.beliefs.cursor(formula, offset, self.store);
                self.recall(query, goal, cursor)
            }
            Some(Kind::And) => {
                query.goals.push(part(1, rest));
                Next::Prove(part(0, query.goals.len() as u32 - 1))
            }
            Some(Kind::Or) => {
                query.choose(part(1, rest), Others::Branch, self.store.mark());
                Next::Prove(part(0, rest))
            }
            Some(Kind::Not) => verdict(!self.is_provable(&formula.args()[0], offset)),
            Some(Kind::Relation(relation)) => {
                verdict(self.relate(relation, formula.args(), offset))
            }
            Some(Kind::Action(_) | Kind::Foreign) => match self.call(formula, offset) {
                Ok(Answer::Each(formula, values)) => {
                    self.try_values(query, Goal { formula, offset: 0, rest }, values)
                }
                Ok(Answer::Is(holds)) => verdict(holds),
                Ok(Answer::Wait(_)) => {
                    self.warn(&format!("a condition cannot wait, as `{}` does", formula.brief()));
                    Next::Backtrack
                }
                Err(failure) => {
                    self.warn(&format!("in a condition, {}", failure.message));
                    Next::Backtrack
                }
            },
            _ => {
                let is_indirect = formula.is_variable();
                let goal = Goal { formula: self.value(formula, offset), offset: 0, rest };
                if goal.formula.is_pattern() && !goal.formula.is(Symbol::TRUE) {
                    let cursor = self.agent.beliefs.cursor(&goal.formula, 0, self.store);
                    self.recall(query, goal, cursor)
                } else if is_indirect {
                    Next::Prove(goal)
                } else {
                    Next::Backtrack
                }
            }
        }
    }

    fn recall(&mut self, query: &mut Query, goal: Goal, mut cursor: Cursor) -> Next {
        let mark = self.store.mark();
        let (wanted, rest) = (goal.formula.annotations(), goal.rest);
        while let Some(belief) = self.agent.beliefs.next(&mut cursor) {
            let offset = self.store.extend(belief.variables);
            if !self.store.join_literal((&goal.formula, goal.offset), (&belief.literal, offset)) {
                self.store.undo(mark);
                continue;
            }
            let next = match &belief.body {
                Some(body) => Next::Prove(Goal { formula: body.clone(), offset, rest }),
                None if wanted.is_open() && has_choice(wanted, belief.literal.annotations()) => {
                    // Each fitting choice of annotations is a solution of its own.
                    self.store.undo(mark);
                    let literal = self.store.import(&belief.literal);
                    let formula = self.store.resolve(&goal.formula, goal.offset);
                    let variants = Box::new(Values::List(self.variants(&formula, &literal)));
                    query.choose(goal, Others::Beliefs(cursor), mark);
                    return self.try_values(query, Goal { formula, offset: 0, rest }, variants);
                }
                None => Next::Proceed(rest),
            };
            query.choose(goal, Others::Beliefs(cursor), mark);
            return next;
        }
        Next::Backtrack
    }

    /// `literal` with each subset of its annotations that may fit those of `pattern`.
    fn variants(&mut self, pattern: &Term, literal: &Term) -> Term {
        let wanted = pattern.annotations();
        let mut fitting: Vec<&Term> = literal.annotations().items().collect();
        fitting.retain(|one| wanted.items().any(|want| self.store.could_unify(want, one)));
        let size = wanted.items().count();
        let mut chosen: Vec<usize> = (0..size).collect();
        let mut variants = Vec::new();
        while size <= fitting.len() && self.world.spend_with(0) {
            let subset = Term::list(chosen.iter().map(|&index| fitting[index].clone()));
            variants.push(literal.with_annotations(subset));
            let movable = (0..size).rfind(|&at| chosen[at] + size - at < fitting.len());
            let Some(from) = movable else { break };
            let start = chosen[from] + 1;
            chosen[from..].iter_mut().zip(start..).for_each(|(index, new)| *index = new);
        }
        Term::list(variants)
    }

    fn try_values(&mut self, query: &mut Query, goal: Goal, mut values: Box<Values>) -> Next {
        let (mark, rest) = (self.store.mark(), goal.rest);
        if !self.unify_next(&goal.formula, &mut values) {
            return Next::Backtrack;
        }
        query.choose(goal, Others::Values(values), mark);
        Next::Proceed(rest)
    }

    /// Unifies `pattern` with the next of `values` that it fits.
    pub fn unify_next(&mut self, pattern: &Term, values: &mut Values) -> bool {
        while let Some(value) = values.next(&mut self.agent.random) {
            if self.store.unify(pattern, &value) {
                return true;
            } else if !self.world.spend_with(0) {
                break;
            }
        }
        false
    }

    #[inline]
    fn relate(&mut self, relation: Relation, sides: &[Term], offset: u32) -> bool {
        let [left, right] = sides else { return false };
        let numbers =
            self.store.simple_number(left, offset).zip(self.store.simple_number(right, offset));
        let order = match numbers.and_then(|(left, right)| left.partial_cmp(&right)) {
            Some(order) if relation != Relation::Parts => order,
            _ => {
                let (left, right) = (self.value(left, offset), self.value(right, offset));
                match relation {
                    Relation::Unify => return self.store.unify(&left, &right),
                    Relation::Parts => return self.relate_parts(&left, &right),
                    _ => left.cmp(&right),
                }
            }
        };
        match relation {
            Relation::Less => order.is_lt(),
            Relation::AtMost => order.is_le(),
            Relation::Greater => order.is_gt(),
            Relation::AtLeast => order.is_ge(),
            Relation::Different => order.is_ne(),
            _ => order.is_eq(),
        }
    }

    /// `Literal =.. [Namespace, Functor, Arguments, Annotations]`, where the namespace may be left
    /// out, or `Plan =.. [Label, Trigger, Context, Body]`.
    fn relate_parts(&mut self, whole: &Term, list: &Term) -> bool {
        let given: Vec<Term> = list.items().cloned().collect();
        let Some(head) = whole.head().filter(|_| !whole.is_variable()) else {
            return assemble(&given).is_some_and(|built| self.store.unify(whole, &built));
        };
        let parts = if head.kind == Kind::Plan {
            whole.args()[..4].to_vec()
        } else {
            let functor =
                Term::new(Head { negated: head.negated, ..Head::literal(head.functor) }, []);
            let args = Term::list(whole.args().iter().cloned());
            let parts = [Term::Atom(head.namespace), functor, args, whole.annotations().clone()];
            parts[usize::from(given.len() == 3)..].to_vec()
        };
        self.store.unify(&Term::list(parts), list)
    }

    /// `term` at offset 0 with its variables' values, and all its functions worked out.
    #[inline]
    pub fn value(&mut self, term: &Term, offset: u32) -> Term {
        if !term.is_impure() {
            return self.store.resolve(term, offset);
        }
        let term = self.apply_impure(term, offset);
        self.store.resolve(&term, offset)
    }

    fn apply_impure(&mut self, term: &Term, offset: u32) -> Term {
        let number = match (term.head(), term.args()) {
            _ if !term.is_impure() => return term.clone(),
            (Some(Head { kind: Kind::Function(function), functor, .. }), args) => match function {
                Function::Count => Some(self.count(&args[0], offset) as f64),
                Function::Time => Some(self.world.milliseconds()),
                Function::Random => {
                    let scale =
                        args.first().map_or(Some(1.0), |n| deep(|| self.value(n, offset)).number());
                    scale.map(|scale| self.agent.random.fraction() * scale)
                }
                Function::Rule => deep(|| self.apply_rule(functor, args, offset)),
                _ => None,
            },
            _ => None,
        };
        match number {
            Some(number) => Term::Number(number),
            None => term.map_parts(|part| self.apply_impure(part, offset)),
        }
    }

    fn apply_rule(&mut self, rule: Symbol, args: &[Term], offset: u32) -> Option<f64> {
        let mark = self.store.mark();
        let result = self.store.fresh();
        let mut args: Vec<Term> = args.iter().map(|arg| self.value(arg, offset)).collect();
        args.push(result.clone());
        let found = self.holds(&crate::actions::call(&rule.name(), args), 0);
        let number = self.store.resolve(&result, 0).number().filter(|_| found);
        self.store.undo(mark);
        number
    }
}

/// Whether the wanted annotations can be picked from the given ones in more than one way.
fn has_choice(wanted: &Term, given: &Term) -> bool {
    wanted.tail().is_nil() && given.items().count() > wanted.items().count()
}

fn assemble(parts: &[Term]) -> Option<Term> {
    let (namespace, functor, rest) = match parts {
        [.., body] if parts.len() == 4 && body.is_body() => {
            return Some(Term::of(Kind::Plan, parts.iter().cloned().chain([Term::Nil, Term::Nil])));
        }
        [Term::Atom(namespace), functor, _, _] => (*namespace, functor, &parts[2..]),
        [functor, rest @ ..] if rest.len() < 3 => (Symbol::DEFAULT, functor, rest),
        _ => return None,
    };
    let head = match functor.as_text() {
        Some(name) => Head::literal(Symbol::new(name)),
        None => functor.head().filter(|head| head.functor != Symbol::EMPTY)?,
    };
    let list = |index: usize| rest.get(index).unwrap_or(&Term::Nil).items().cloned();
    let built = crate::actions::call(&head.functor.name(), list(0).collect());
    let built = built.with_head(|new| (new.namespace, new.negated) = (namespace, head.negated));
    rest.iter().all(Term::is_list).then(|| built.annotated(list(1)))
}
