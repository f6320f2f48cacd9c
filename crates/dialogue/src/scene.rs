//! A world with its words: what an atom is worth in a state, what it rests on, and it as a goal.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use polya_base::{Budget, Diagnostic, Limit, Number, Sources, Span};
use polya_model::{
    Comparison, DefId, Expr, ExprKind, Fault, Function, Interpreter, Model, Outcome, State,
    Statement, Step, Stop, Value, WordKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::clock::Clock;
use crate::formula::{Atom, Formula, Test, combinations};
use crate::lexicon::{self, Case, Lexicon, Sense, WordId};

/// The lookups that one sentence may take.
const MOST_LOOKUPS: u64 = 20_000_000;
/// With more ways than this to count to a number, a goal adds up instead of listing them.
const MOST_WAYS: usize = 200;

pub struct Scene {
    /// The file's, with a definition for each word.
    pub model: Model,
    pub lexicon: Lexicon,
    pub clock: Clock,
    pub budget: Budget,
    /// For each operator, the parts of the requirements that it begins with.
    pub needs: Vec<Vec<DefId>>,
    /// What "what" and "anything" range over.
    pub things: Vec<Value>,
    /// What the user has said holds, of words that have no other meaning.
    pub facts: FxHashSet<(WordId, Vec<Value>)>,
    /// The Model without its operators' requirements.
    eager: Model,
    extensions: RefCell<FxHashMap<WordId, Rc<[Value]>>>,
    pub lookups: Cell<u64>,
    /// The text of each requirement, as the file writes it.
    quotations: FxHashMap<Span, String>,
}

fn expr(kind: ExprKind) -> Expr {
    Expr::new(kind, Span::default())
}

pub fn call(def: DefId, arguments: &[Value]) -> Expr {
    let constant = |value: &Value| Expr::constant(value.clone(), Span::default());
    expr(ExprKind::Call(def, arguments.iter().map(constant).collect()))
}

/// Whether two values stand so. Only numbers have an order.
pub fn compares(left: &Value, comparison: Comparison, right: &Value) -> bool {
    match (left, comparison, right) {
        (Value::Set(items), Comparison::Equal, _) if right.items().is_none() => {
            items.contains(right)
        }
        (_, Comparison::Equal, _) => left == right,
        (Value::Number(a), Comparison::Less, Value::Number(b)) => a < b,
        (Value::Number(a), Comparison::LessEqual, Value::Number(b)) => a <= b,
        (Value::Number(a), Comparison::Greater, Value::Number(b)) => a > b,
        (Value::Number(a), Comparison::GreaterEqual, Value::Number(b)) => a >= b,
        _ => false,
    }
}

impl Scene {
    pub fn new(mut model: Model, sources: &Sources, budget: &Budget) -> Result<Scene, Stop> {
        let lexicon = Lexicon::new(&mut model, budget)?;
        // An estimate is of the file's own goal.
        model.estimate = None;
        let mut needs: Vec<Vec<DefId>> = Vec::new();
        for operator in model.operators.clone() {
            let body = operator.body.iter().filter(|line| !matches!(line, Statement::Cost(_)));
            let leading =
                body.map_while(
                    |line| if let Statement::Require(all) = line { Some(all) } else { None },
                );
            let define =
                |part: &Expr| lexicon::define(&mut model, &operator.parameters, part.clone());
            needs.push(leading.flat_map(Expr::conjuncts).map(define).collect());
        }
        let quotation = |need: &DefId| {
            let span = model[*need].body.span;
            let text = sources.text(span.file).get(span.range()).unwrap_or_default();
            (span, text.split_whitespace().collect::<Vec<_>>().join(" "))
        };
        let quotations = needs.iter().flatten().map(quotation).collect();
        let mut eager = model.clone();
        for operator in &mut eager.operators {
            operator.body.retain(|line| !matches!(line, Statement::Require(_)));
        }
        let (things, facts, extensions, lookups) = Default::default();
        let (clock, budget) = (Clock::new(&model), budget.clone());
        let mut scene = Scene {
            model,
            lexicon,
            clock,
            budget,
            needs,
            things,
            facts,
            eager,
            extensions,
            lookups,
            quotations,
        };
        scene.things = scene.gather_things();
        scene.set_clock()?;
        Ok(scene)
    }

    fn set_clock(&mut self) -> Result<(), Stop> {
        for word in self.model.world.words.iter().filter(|word| word.kind == WordKind::Clock) {
            let tokens =
                crate::english::tokens(&lexicon::frame(&word.phrases[0], 0).unwrap_or_default());
            crate::parse::moment(&self.model, &self.lexicon, &tokens).and_then(|start| self.clock.set(start)).ok_or_else(|| {
                let help = "write `clock \"Monday 9:00 am\"`, in a world with a line such as `tick 1 min`";
                Stop::Fault(Fault(Diagnostic::error(word.span, "this sets no clock").help(help)))
            })?;
        }
        Ok(())
    }

    pub fn quote(&self, span: Span) -> &str {
        self.quotations.get(&span).map_or("", String::as_str)
    }

    /// Those that the `words` block has nouns for; or else the members of the file's types.
    fn gather_things(&self) -> Vec<Value> {
        let nouns: Vec<_> = self.lexicon.of_kind(WordKind::Noun).collect();
        let is_derived = nouns.iter().all(|&noun| self.lexicon[noun].is_derived);
        let nouns = nouns.into_iter().filter(|&noun| self.lexicon[noun].is_derived == is_derived);
        let mut seen =
            FxHashSet::from_iter([self.lexicon.agent.clone(), self.lexicon.user.clone()]);
        nouns
            .flat_map(|noun| self.sort(noun, 0))
            .filter(|thing| seen.insert(thing.clone()))
            .collect()
    }

    pub fn interpreter(&self) -> Interpreter<'_> {
        Interpreter::new(&self.model, &self.budget)
    }

    /// The case that these arguments fit, and those of them that its sense takes.
    pub fn case<'a>(&self, word: WordId, arguments: &'a [Value]) -> Option<(&Case, &'a [Value])> {
        self.lexicon[word].cases.iter().find_map(|case| {
            let own = match arguments {
                [first, rest @ ..] if case.of_agent => {
                    (*first == self.lexicon.agent).then_some(rest)?
                }
                all => all,
            };
            let fits = |(sort, value): (&polya_model::Domain, _)| sort.contains(&self.model, value);
            (own.len() == case.sorts.len() && case.sorts.iter().zip(own).all(fits))
                .then_some((case, own))
        })
    }

    /// The values that one argument of a word may have, as far as they can be listed.
    pub fn sort(&self, word: WordId, position: usize) -> Vec<Value> {
        let of = |case: &Case| match position.checked_sub(case.of_agent.into()) {
            None => Some(vec![self.lexicon.agent.clone()]),
            Some(at) => case.sorts.get(at)?.values(&self.model),
        };
        let mut seen = FxHashSet::default();
        let all = self.lexicon[word].cases.iter().filter_map(of).flatten();
        all.filter(|value| seen.insert(value.clone())).collect()
    }

    pub fn fits(&self, word: WordId, position: usize, value: &Value) -> bool {
        self.lexicon[word].cases.iter().any(|case| {
            match position.checked_sub(case.of_agent.into()) {
                None => *value == self.lexicon.agent,
                Some(at) => case.sorts.get(at).is_none_or(|sort| sort.contains(&self.model, value)),
            }
        })
    }

    /// The things of which a noun or adjective that never changes holds.
    pub fn extension(&self, word: WordId) -> Result<Rc<[Value]>, Stop> {
        if let Some(known) = self.extensions.borrow().get(&word) {
            return Ok(known.clone());
        }
        let mut members = Vec::new();
        for value in self.sort(word, 0) {
            if self.holds(&Atom::new(word, [value.clone()]), &self.model.initial)? {
                members.push(value);
            }
        }
        Ok(self.extensions.borrow_mut().entry(word).or_insert(members.into()).clone())
    }

    /// `None` if the arguments do not fit.
    pub fn value(
        &self,
        word: WordId,
        arguments: &[Value],
        state: &[Value],
    ) -> Result<Option<Value>, Stop> {
        self.lookups.set(self.lookups.get() + 1);
        if self.lookups.get().is_multiple_of(1 << 12) {
            self.budget.check()?;
            if self.lookups.get() > MOST_LOOKUPS {
                return Err(Limit::Time.into());
            }
        }
        Ok(match self.case(word, arguments) {
            Some((Case { sense: Sense::Def(def), .. }, own)) => {
                Some(self.interpreter().evaluate(&self.model[*def].body, state, own)?)
            }
            Some((Case { sense: Sense::Told, .. }, _)) => {
                Some(Value::Bool(self.facts.contains(&(word, arguments.to_vec()))))
            }
            _ => None,
        })
    }

    /// A group as the links between its members, from the bottom up; or else just the atom.
    pub fn links(&self, atom: &Atom) -> Vec<Atom> {
        match self.lexicon[atom.word].sense() {
            Sense::Chain(link) => {
                let link = |pair: &[Value]| Atom::new(*link, [pair[1].clone(), pair[0].clone()]);
                atom.arguments.windows(2).map(link).collect()
            }
            _ => vec![atom.clone()],
        }
    }

    pub fn holds(&self, atom: &Atom, state: &[Value]) -> Result<bool, Stop> {
        if let Sense::Chain(_) = self.lexicon[atom.word].sense() {
            let links = self.links(atom).into_iter().map(Formula::Atom);
            return self.satisfies(&Formula::all(links), state);
        }
        let Some(own) = self.value(atom.word, &atom.arguments, state)? else { return Ok(false) };
        Ok(match &atom.test {
            None => own == Value::Bool(true),
            Some(Test { comparison, value, of_other: false }) => compares(&own, *comparison, value),
            Some(Test { comparison, value, .. }) => self
                .value(atom.word, std::slice::from_ref(value), state)?
                .is_some_and(|other| compares(&own, *comparison, &other)),
        })
    }

    pub fn satisfies(&self, formula: &Formula, state: &[Value]) -> Result<bool, Stop> {
        formula.holds(&mut |atom| self.holds(atom, state))
    }

    /// The step that an action stands for, if it is that kind of action.
    pub fn step(&self, atom: &Atom) -> Result<Option<Step>, Stop> {
        let Some((Case { sense: Sense::Step(operator, arguments), .. }, own)) =
            self.case(atom.word, &atom.arguments)
        else {
            return Ok(None);
        };
        let arguments = arguments.iter().map(|each| self.interpreter().evaluate(each, &[], own));
        Ok(Some(Step { operator: *operator, arguments: arguments.collect::<Result<_, _>>()? }))
    }

    pub fn is_step(&self, word: WordId) -> bool {
        matches!(self.lexicon[word].sense(), Sense::Step(..))
    }

    /// The state that a step would lead to if it had no requirements.
    pub fn force(&self, state: &State, step: &Step) -> Option<State> {
        match Interpreter::new(&self.eager, &self.budget).apply(state, step) {
            Ok(Outcome::Applied { state, .. }) => Some(state),
            _ => None,
        }
    }

    /// The formula as a goal. A step in it stands for being ready to take that step.
    pub fn goal(&self, formula: &Formula) -> Result<Expr, Stop> {
        let each = |parts: &[Formula]| {
            parts.iter().map(|part| self.goal(part)).collect::<Result<Vec<_>, _>>()
        };
        let constant = |value| Expr::constant(value, Span::default());
        let apply =
            |function, arguments: Vec<Expr>| Expr::apply(function, arguments, Span::default());
        Ok(match formula {
            Formula::Fixed(truth) => constant(Value::Bool(*truth)),
            Formula::Atom(atom) => self.atom_goal(atom)?,
            Formula::Not(inner) => apply(Function::Not, vec![self.goal(inner)?]),
            Formula::AtLeast(1, parts) => expr(ExprKind::Or(each(parts)?)),
            Formula::AtLeast(needed, parts) if *needed == parts.len() => {
                expr(ExprKind::And(each(parts)?))
            }
            Formula::AtLeast(needed, parts) => {
                let ways = combinations(&each(parts)?, *needed, MOST_WAYS + 1);
                if ways.len() <= MOST_WAYS {
                    return Ok(expr(ExprKind::Or(
                        ways.into_iter().map(|way| expr(ExprKind::And(way))).collect(),
                    )));
                }
                let [one, zero] = [1, 0].map(|number| constant(Value::number(number)));
                let count = |part| expr(ExprKind::IfElse([part, one.clone(), zero.clone()].into()));
                let list = apply(Function::MakeList, each(parts)?.into_iter().map(count).collect());
                let bound =
                    (Comparison::GreaterEqual, constant(Value::Number(Number::from(*needed))));
                expr(ExprKind::Compare(apply(Function::Sum, vec![list]).into(), vec![bound]))
            }
        })
    }

    fn atom_goal(&self, atom: &Atom) -> Result<Expr, Stop> {
        if let Sense::Chain(_) = self.lexicon[atom.word].sense() {
            return self.goal(&Formula::all(self.links(atom).into_iter().map(Formula::Atom)));
        }
        if let Some(step) = self.step(atom)? {
            let needs = self.needs[step.operator.index()].iter();
            return Ok(expr(ExprKind::And(
                needs.map(|&need| call(need, &step.arguments)).collect(),
            )));
        }
        let own = |arguments: &[Value]| match self.case(atom.word, arguments) {
            Some((Case { sense: Sense::Def(def), .. }, own)) => Some(call(*def, own)),
            _ => None,
        };
        let tested = |left: Expr, test: &Test| {
            let other = std::slice::from_ref(&test.value);
            let right = if test.of_other {
                own(other)?
            } else {
                Expr::constant(test.value.clone(), Span::default())
            };
            Some(expr(ExprKind::Compare(left.into(), vec![(test.comparison, right)])))
        };
        let goal = own(&atom.arguments).and_then(|own| match &atom.test {
            Some(test) => tested(own, test),
            None => Some(own),
        });
        match goal {
            Some(goal) => Ok(goal),
            None => self.goal(&Formula::Fixed(self.holds(atom, &self.model.initial)?)),
        }
    }

    /// Slots that include all those on which the atom's value rests.
    pub fn slots(&self, atom: &Atom) -> Vec<Range<usize>> {
        let other = atom
            .test
            .iter()
            .filter(|test| test.of_other)
            .map(|test| Atom::new(atom.word, [test.value.clone()]));
        let (mut slots, mut seen) = (Vec::new(), FxHashSet::default());
        for atom in
            self.links(atom).into_iter().chain(other).filter(|atom| self.lexicon[atom.word].varies)
        {
            if let Some((Case { sense: Sense::Def(def), .. }, own)) =
                self.case(atom.word, &atom.arguments)
            {
                self.reads(*def, own.iter().cloned().map(Some).collect(), &mut seen, &mut slots);
            }
        }
        slots
    }

    pub fn reads(
        &self,
        def: DefId,
        known: Vec<Option<Value>>,
        seen: &mut FxHashSet<(DefId, Vec<Option<Value>>)>,
        slots: &mut Vec<Range<usize>>,
    ) {
        let value = |expr: &Expr| match &expr.kind {
            ExprKind::Constant(value, _) => Some(value.clone()),
            ExprKind::Local(local) => known.get(local.index())?.clone(),
            _ => None,
        };
        for part in self.model[def].body.walk() {
            match &part.kind {
                ExprKind::State(variable, keys) => {
                    let key: Option<Vec<_>> = keys.iter().map(value).collect();
                    let slot = key.and_then(|key| self.model.slot(*variable, &key));
                    slots.push(
                        slot.map_or(self.model[*variable].slots.clone(), |slot| slot..slot + 1),
                    );
                }
                ExprKind::Call(def, arguments) => {
                    let known: Vec<_> = arguments.iter().map(value).collect();
                    if seen.insert((*def, known.clone())) {
                        polya_base::deep(|| self.reads(*def, known, seen, slots));
                    }
                }
                _ => {}
            }
        }
    }
}
