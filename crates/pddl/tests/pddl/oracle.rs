//! Random PDDL tasks, each with its meaning worked out straight from the standard's definitions.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

/// A word, or a list.
#[derive(Clone)]
pub struct Form(String, Vec<Form>);

fn form(head: &str, items: impl IntoIterator<Item = Form>) -> Form {
    Form(head.into(), items.into_iter().collect())
}

impl std::fmt::Display for Form {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &*self.0 {
            "exists" | "forall" => {
                let [variable, ty, body] = &self.1[..] else { unreachable!() };
                write!(f, "({} ({variable} - {}) {body})", self.0, ty.0)
            }
            word if word.starts_with(|c: char| "?o".contains(c) || c.is_ascii_digit())
                && word != "or" =>
            {
                f.write_str(word)
            }
            head => write!(
                f,
                "({head}{})",
                self.1.iter().map(|item| format!(" {item}")).collect::<String>()
            ),
        }
    }
}

const TYPES: [(&str, &[&str]); 6] = [
    ("object", &["o1", "o2", "o3", "o4"]),
    ("big", &["o1", "o2", "o3"]),
    ("small", &["o1"]),
    ("other", &["o4"]),
    ("(either small other)", &["o1", "o4"]),
    ("empty", &[]),
];
const PREDICATES: [(&str, usize); 6] =
    [("p", 0), ("q", 1), ("r", 2), ("s", 1), ("fixed", 1), ("link", 2)];
const FUNCTIONS: [(&str, usize); 3] = [("f", 0), ("g", 1), ("toll", 1)];

fn members(ty: &str) -> &'static [&'static str] {
    TYPES.iter().find(|each| each.0 == ty).unwrap().1
}

pub struct Action {
    types: [&'static str; 2],
    precondition: Form,
    effect: Form,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    atoms: BTreeSet<String>,
    numbers: BTreeMap<String, i64>,
}

pub struct Task {
    pub actions: Vec<Action>,
    /// Of `(d ?x)`, which may recurse.
    rules: Vec<(&'static str, Form)>,
    pub initial: State,
    goal: Form,
    has_metric: bool,
}

struct Generator {
    rng: Rng,
    variables: usize,
    in_rule: bool,
}

impl Generator {
    fn term(&mut self) -> Form {
        match self.rng.usize(..self.variables * 3 + 1) {
            0 => form(self.rng.choice(TYPES[0].1).unwrap(), []),
            at => form(&format!("?v{}", (at - 1) / 3), []),
        }
    }

    fn atom(&mut self, symbols: &[(&str, usize)]) -> Form {
        let &(name, arity) = self.rng.choice(symbols).unwrap();
        form(name, (0..arity).map(|_| self.term()).collect::<Vec<_>>())
    }

    fn number(&mut self) -> Form {
        match self.rng.u8(..5) {
            0 | 1 => form(&self.rng.u8(..3).to_string(), []),
            2 => form(self.rng.choice(["+", "-"]).unwrap(), [self.number(), self.atom(&FUNCTIONS)]),
            _ => self.atom(&FUNCTIONS),
        }
    }

    fn quantified(&mut self, word: &str, body: impl FnOnce(&mut Self) -> Form) -> Form {
        let variable = form(&format!("?v{}", self.variables), []);
        let ty = form(self.rng.choice(TYPES).unwrap().0, []);
        self.variables += 1;
        let body = body(self);
        self.variables -= 1;
        form(word, [variable, ty, body])
    }

    fn condition(&mut self, depth: u8, positive: bool) -> Form {
        let next = depth.saturating_sub(1);
        match self.rng.u8(..if depth == 0 { 8 } else { 16 }) {
            0 => form("=", [self.term(), self.term()]),
            1 => form(
                self.rng.choice(["<", "<=", "=", ">=", ">"]).unwrap(),
                [self.atom(&FUNCTIONS), self.number()],
            ),
            2 if positive || !self.in_rule => form("d", [self.term()]),
            2..8 => self.atom(&PREDICATES),
            8 | 9 => form("not", [self.condition(next, !positive)]),
            10 => form("imply", [self.condition(next, !positive), self.condition(next, positive)]),
            11 => self.quantified("exists", |inner| inner.condition(next, positive)),
            12 => self.quantified("forall", |inner| inner.condition(next, positive)),
            13 => form("or", [0; 2].map(|_| self.condition(next, positive))),
            _ => form("and", [0; 2].map(|_| self.condition(next, positive))),
        }
    }

    fn effect(&mut self, depth: u8) -> Form {
        let next = depth.saturating_sub(1);
        match self.rng.u8(..if depth == 0 { 9 } else { 14 }) {
            0 => form("increase", [form("total-cost", []), self.atom(&FUNCTIONS[2..])]),
            1 => form(
                self.rng.choice(["increase", "decrease"]).unwrap(),
                [self.atom(&FUNCTIONS[1..2]), self.number()],
            ),
            2..6 => self.atom(&PREDICATES[..4]),
            6..9 => form("not", [self.atom(&PREDICATES[..4])]),
            9 | 10 => form("when", [self.condition(1, true), self.effect(next)]),
            11 | 12 => self.quantified("forall", |inner| inner.effect(next)),
            _ => form("and", [0; 2].map(|_| self.effect(next))),
        }
    }

    fn action(&mut self) -> Action {
        self.variables = 2;
        let mut effects: Vec<_> = (0..3).map(|_| self.effect(2)).collect();
        effects.extend(self.rng.bool().then(|| form("assign", [form("f", []), self.number()])));
        let types = [0; 2].map(|_| self.rng.choice(&TYPES[..5]).unwrap().0);
        Action { types, precondition: self.condition(2, true), effect: form("and", effects) }
    }
}

fn ground(atom: &Form, binding: &[&str]) -> String {
    let object = |term: &Form| {
        term.0
            .strip_prefix("?v")
            .map_or(term.0.clone(), |at| binding[at.parse::<usize>().unwrap()].into())
    };
    form(&atom.0, atom.1.iter().map(|term| form(&object(term), []))).to_string()
}

impl State {
    fn value(&self, number: &Form, binding: &[&str]) -> Option<i64> {
        let side = |at: usize| self.value(&number.1[at], binding);
        match &*number.0 {
            "+" => Some(side(0)? + side(1)?),
            "-" => Some(side(0)? - side(1)?),
            word => {
                word.parse().ok().or_else(|| self.numbers.get(&ground(number, binding)).copied())
            }
        }
    }

    /// `None` is the unknown truth of a comparison with an undefined number.
    fn truth(&self, condition: &Form, binding: &[&str]) -> Option<bool> {
        let part = |at: usize| self.truth(&condition.1[at], binding);
        let unless = |decisive: bool, all: Vec<Option<bool>>| match all.contains(&Some(decisive)) {
            true => Some(decisive),
            false => (!all.contains(&None)).then_some(!decisive),
        };
        match &*condition.0 {
            "not" => part(0).map(|truth| !truth),
            word @ ("and" | "or") => unless(word == "or", vec![part(0), part(1)]),
            "imply" => unless(true, vec![part(0).map(|truth| !truth), part(1)]),
            word @ ("exists" | "forall") => {
                let case =
                    |object: &&str| self.truth(&condition.1[2], &[binding, &[object]].concat());
                unless(word == "exists", members(&condition.1[1].0).iter().map(case).collect())
            }
            "=" if condition.1[0].0.starts_with(['?', 'o']) => Some(
                ["o1", "o2", "o3", "o4"]
                    .iter()
                    .any(|o| ground(condition, binding) == format!("(= {o} {o})")),
            ),
            word @ ("<" | "<=" | "=" | ">=" | ">") => {
                let (a, b) =
                    (self.value(&condition.1[0], binding)?, self.value(&condition.1[1], binding)?);
                Some(word.contains(if a < b {
                    '<'
                } else if a > b {
                    '>'
                } else {
                    '='
                }))
            }
            _ => Some(self.atoms.contains(&ground(condition, binding))),
        }
    }

    /// Adds to `next` and `added`, or fails for want of a number.
    fn perform(
        &self,
        effect: &Form,
        binding: &[&str],
        next: &mut State,
        added: &mut Vec<String>,
    ) -> Option<()> {
        match (&*effect.0, &effect.1[..]) {
            ("and", all) => {
                all.iter().try_for_each(|each| self.perform(each, binding, next, added))?
            }
            ("when", [condition, body]) if self.truth(condition, binding) == Some(true) => {
                self.perform(body, binding, next, added)?
            }
            ("when", _) => {}
            ("forall", [_, ty, body]) => {
                for object in members(&ty.0) {
                    self.perform(body, &[binding, &[object]].concat(), next, added)?;
                }
            }
            ("not", [atom]) => _ = next.atoms.remove(&ground(atom, binding)),
            ("assign", [target, value]) => {
                _ = next.numbers.insert(ground(target, binding), self.value(value, binding)?)
            }
            (word @ ("increase" | "decrease"), [target, value]) => {
                let sign = if word == "increase" { 1 } else { -1 };
                *next.numbers.get_mut(&ground(target, binding))? +=
                    sign * self.value(value, binding)?;
            }
            _ => added.push(ground(effect, binding)),
        }
        Some(())
    }
}

impl Task {
    pub fn random(seed: u64) -> Task {
        let mut generator = Generator { rng: Rng::with_seed(seed), variables: 0, in_rule: false };
        let mut initial = State::default();
        for _ in 0..9 {
            initial.atoms.insert(generator.atom(&PREDICATES).to_string());
            initial.numbers.insert(generator.atom(&FUNCTIONS).to_string(), generator.rng.i64(0..4));
        }
        initial.numbers.extend([("(total-cost)".into(), 0), ("(g o1)".into(), 1)]);
        let (goal, has_metric) = (generator.condition(2, true), generator.rng.bool());
        let actions = (0..3).map(|_| generator.action()).collect();
        (generator.variables, generator.in_rule) = (1, true);
        let rules =
            (0..2).map(|_| (generator.rng.choice(TYPES).unwrap().0, generator.condition(2, true)));
        Task { actions, rules: rules.collect(), initial, goal, has_metric }
    }

    pub fn texts(&self) -> [String; 2] {
        let declare = |symbols: &[(&str, usize)]| {
            symbols
                .iter()
                .map(|(name, arity)| format!("({name}{})", " ?x".repeat(*arity)))
                .collect::<String>()
        };
        let mut domain = format!(
            "(define (domain random) (:types small - big other empty)
             (:constants o1 - small o2 o3 - big o4 - other)
             (:predicates (d ?x) {}) (:functions (total-cost) {})\n",
            declare(&PREDICATES),
            declare(&FUNCTIONS)
        );
        for (ty, body) in &self.rules {
            domain += &format!("(:derived (d ?v0 - {ty}) {body})\n");
        }
        for (at, Action { types: [a, b], precondition, effect }) in self.actions.iter().enumerate()
        {
            domain += &format!(
                "(:action a{at} :parameters (?v0 - {a} ?v1 - {b})\n :precondition {precondition}\n :effect {effect})\n"
            );
        }
        let numbers =
            self.initial.numbers.iter().map(|(name, value)| format!("(= {name} {value})"));
        let init: String = self.initial.atoms.iter().cloned().chain(numbers).collect();
        let metric = if self.has_metric { "(:metric minimize (total-cost))" } else { "" };
        [
            domain + ")\n",
            format!(
                "(define (problem p) (:domain random) (:init {init}) (:goal {}) {metric})\n",
                self.goal
            ),
        ]
    }

    fn derive(&self, state: &State) -> State {
        let mut state = state.clone();
        for (ty, body) in self.rules.iter().cycle().take(self.rules.len() * 5) {
            for object in members(ty) {
                if state.truth(body, &[object]) == Some(true) {
                    state.atoms.insert(format!("(d {object})"));
                }
            }
        }
        state
    }

    pub fn is_goal(&self, state: &State) -> bool {
        self.derive(state).truth(&self.goal, &[]) == Some(true)
    }

    /// Each step that applies, with its cost and its result.
    pub fn successors(&self, state: &State) -> BTreeMap<String, (i64, State)> {
        let (full, mut all) = (self.derive(state), BTreeMap::new());
        for (at, action) in self.actions.iter().enumerate() {
            let [firsts, seconds] = action.types.map(members);
            for (a, b) in firsts.iter().flat_map(|a| seconds.iter().map(move |b| (*a, *b))) {
                let (mut next, mut added) = (state.clone(), Vec::new());
                if full.truth(&action.precondition, &[a, b]) == Some(true)
                    && full.perform(&action.effect, &[a, b], &mut next, &mut added).is_some()
                {
                    next.atoms.extend(added);
                    let cost = next.numbers["(total-cost)"] - state.numbers["(total-cost)"];
                    all.insert(
                        format!("(a{at} {a} {b})"),
                        (if self.has_metric { cost } else { 1 }, next),
                    );
                }
            }
        }
        all
    }
}
