//! Random spaces in the manner of PDDL: tables of truths, quantifiers and simultaneous effects.

use fastrand::Rng;

const OBJECTS: [&str; 8] = ["A", "B", "C", "D", "E", "F", "G", "H"];
/// Each type is a run of the objects. A table's keys are all of the first, which is at times longer.
const TYPES: [(&str, usize, usize); 3] = [("All", 0, 4), ("Low", 0, 2), ("High", 1, 4)];
const GIVENS: [(&str, usize); 2] = [("fixed", 1), ("link", 2)];
const STATES: [(&str, usize); 5] = [("flag", 0), ("at", 1), ("held", 1), ("on", 2), ("near", 2)];

struct Writer {
    random: Rng,
    locals: usize,
    /// The definitions that may be called, and the one that may only be called positively.
    defs: Vec<(&'static str, usize)>,
    recursing: Option<(&'static str, usize)>,
}

impl Writer {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn term(&mut self) -> String {
        match self.locals > 0 && self.chance(88) {
            true => format!("v{}", self.random.usize(..self.locals)),
            false => self.pick(&OBJECTS[..4]).into(),
        }
    }

    fn terms(&mut self, count: usize) -> String {
        (0..count).map(|_| self.term()).collect::<Vec<_>>().join(", ")
    }

    fn atom(&mut self, tables: &[(&str, usize)]) -> String {
        match self.pick(tables) {
            (name, 0) => name.into(),
            (name, arity) => format!("{name}[{}]", self.terms(arity)),
        }
    }

    /// Writes something in which one more local is bound, and gives the local and its type.
    fn bound(&mut self, inner: impl FnOnce(&mut Self) -> String) -> (String, String) {
        let ty = self.pick(&TYPES).0;
        let binding = format!("v{} in {ty}", self.locals);
        self.locals += 1;
        let inner = inner(self);
        self.locals -= 1;
        (binding, inner)
    }

    fn condition(&mut self, depth: u8) -> String {
        let not = if self.chance(22) { "not " } else { "" };
        match self.random.u8(..if depth == 0 { 10 } else { 18 }) {
            0..=1 => format!("{not}{}", self.atom(&GIVENS)),
            2 if self.chance(50) => {
                format!("{} {} {}", self.term(), self.pick(&["==", "!="]), self.term())
            }
            2 if self.chance(50) => format!("{} {not}in Low", self.term()),
            2 => format!("length[{}] is {not}None", self.terms(2)),
            3..=4 if self.recursing.is_some() => {
                let (name, arity) = self.recursing.unwrap_or_default();
                format!("{name}({})", self.terms(arity))
            }
            5..=6 if !self.defs.is_empty() => {
                let (name, arity) = self.pick(&self.defs.clone());
                format!("{not}{name}({})", self.terms(arity))
            }
            7 if self.chance(10) => format!("count <= {}", self.random.u8(..3)),
            3..=9 => format!("{not}{}", self.atom(&STATES)),
            kind => {
                let not = if self.recursing.is_some() { "" } else { not };
                let inner = if kind < 14 {
                    let (a, b) = (self.condition(depth - 1), self.condition(depth - 1));
                    format!("({a} {} {b})", self.pick(&["and", "or"]))
                } else {
                    let (binding, inner) = self.bound(|writer| writer.condition(depth - 1));
                    format!("{}({inner} for {binding})", self.pick(&["any", "any", "all"]))
                };
                format!("{not}{inner}")
            }
        }
    }

    fn effect(&mut self, depth: u8) -> String {
        match self.random.u8(..if depth == 0 { 6 } else { 10 }) {
            0 if self.chance(20) => "count += 1".into(),
            0..=5 => format!("{} = {}", self.atom(&STATES), self.pick(&["True", "True", "False"])),
            6..=7 => {
                let condition = self.condition(1);
                format!("if {condition} {{\n{}\n{}\n}}", self.effect(depth - 1), self.effect(0))
            }
            _ => {
                let (binding, inner) = self.bound(|writer| writer.effect(depth - 1));
                format!("for {binding} {{\n{inner}\n}}")
            }
        }
    }

    fn operator(&mut self, index: usize) -> String {
        self.locals = self.random.usize(1..4);
        let parameters: Vec<_> =
            (0..self.locals).map(|at| format!("v{at}: {}", self.pick(&TYPES).0)).collect();
        let (mut requirements, mut effects) = (Vec::new(), Vec::new());
        // Trading one atom for another is what makes invariants.
        if self.chance(75) {
            let tables = self.pick(&[&STATES[1..3], &STATES[1..2], &STATES[2..4], &STATES[3..4]]);
            let (old, new) = (self.atom(tables), self.atom(tables));
            effects.extend([format!("{old} = False"), format!("{new} = True")]);
            requirements.push(old);
        }
        requirements.extend((0..self.random.u8(..3)).map(|_| self.condition(2)));
        if effects.is_empty() || self.chance(35) {
            effects.extend((0..self.random.u8(1..3)).map(|_| self.effect(2)));
        }
        self.random.shuffle(&mut effects);
        let mut body: Vec<_> = requirements.iter().map(|part| format!("require {part}")).collect();
        if self.chance(20) {
            let key = self.terms(2);
            body.push(format!("require length[{key}] is not None\ncost length[{key}]"));
        } else if self.chance(20) {
            body.push(format!("cost {}", self.random.u8(..4)));
        }
        let effects = effects.join("\n");
        body.push(if self.chance(85) { format!("together {{\n{effects}\n}}") } else { effects });
        format!("operator act{index}({}) {{\n{}\n}}", parameters.join(", "), body.join("\n"))
    }

    fn table(&mut self, kind: &str, (name, arity): (&str, usize), entries: usize) -> String {
        if arity == 0 {
            return format!("{kind} {name}: bool = {}", self.pick(&["True", "False"]));
        }
        let keys: Vec<_> = (0..entries).map(|_| format!("({})", self.terms(arity))).collect();
        let all = vec!["All"; arity].join(", ");
        let entries =
            if keys.is_empty() { "False".into() } else { format!("{{{}}}", keys.join(", ")) };
        format!("{kind} {name}[{all}]: bool = {entries}")
    }
}

pub fn space(seed: u64) -> String {
    let mut writer =
        Writer { random: Rng::with_seed(seed), locals: 0, defs: Vec::new(), recursing: None };
    let declare = |(name, first, end): (&str, usize, usize)| {
        format!("type {name} = [{}]", OBJECTS[first..end].join(", "))
    };
    let mut lines: Vec<String> = TYPES.map(declare).into();
    if writer.chance(30) {
        lines[0] = declare(("All", 0, OBJECTS.len()));
    }
    lines.extend(GIVENS.map(|table| writer.table("given", table, 3 * table.1)));
    for table in STATES {
        let entries = writer.pick(&[0, 1, 1, 1, 1, 2, 4]);
        lines.push(writer.table("state", table, entries));
    }
    lines.push("given length[All, All]: int? = None".into());
    lines.push("length = {(A, B): 2, (B, C): 3, (C, C): 0, (D, A): 1, (B, A): 2}".into());
    lines.push("state count: int = 0".into());
    for def in [("first", 1), ("second", 2)] {
        if writer.chance(50) {
            (writer.locals, writer.recursing) = (def.1, writer.chance(60).then_some(def));
            let parameters: Vec<_> = (0..def.1).map(|at| format!("v{at}: All")).collect();
            let (base, step) = (writer.atom(&STATES), writer.condition(3));
            lines.push(format!("def {}({}) = {base} or {step}", def.0, parameters.join(", ")));
            writer.recursing = None;
            writer.defs.push(def);
        }
    }
    lines.extend((0..writer.random.usize(2..5)).map(|index| writer.operator(index)));
    writer.locals = 0;
    lines.push(format!("goal {} and {}", writer.atom(&STATES[1..4]), writer.condition(2)));
    format!("problem random {{\n{}\n}}", lines.join("\n"))
}
