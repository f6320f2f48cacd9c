//! A seeded, type-directed generator of `.space` text, with one statement or rule on each line.

mod expr;
mod statement;
mod ty;

use ty::{A, CREW, KINDS, RUN, TOWN, Ty};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A given, a parameter or a loop's name.
    Fixed,
    State,
    Let,
    Def,
}

#[derive(Clone)]
struct Name {
    text: String,
    keys: Vec<Ty>,
    ty: Ty,
    role: Role,
}

impl Name {
    fn is_mutable(&self) -> bool {
        matches!(self.role, Role::State | Role::Let)
    }
}

struct Generator {
    rng: fastrand::Rng,
    text: String,
    /// The names in sight, innermost last.
    names: Vec<Name>,
    made: usize,
    /// How often, in a hundred, to risk an error at run time.
    risk: u8,
    /// Of the deepest expressions.
    depth: u32,
    has_towns: bool,
    has_crew: bool,
    has_costs: bool,
    cost_unit: &'static str,
    may_pop: bool,
    /// How many leaves enclose the one being made.
    leaves: u8,
}

/// The text of a problem called `random`.
pub fn space(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut generator = Generator {
        risk: [0, 0, 10, 50][rng.usize(..4)],
        depth: rng.u32(1..4),
        has_towns: rng.u8(..5) == 0,
        has_crew: rng.u8(..6) == 0,
        has_costs: rng.bool(),
        cost_unit: if rng.u8(..4) == 0 { " * 1 min" } else { "" },
        may_pop: false,
        leaves: 0,
        text: String::new(),
        names: Vec::new(),
        made: 0,
        rng,
    };
    generator.problem();
    generator.text
}

impl Generator {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn dares(&mut self) -> bool {
        self.chance(self.risk)
    }

    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.rng.usize(..all.len())].clone()
    }

    /// A name in sight, more likely an inner one.
    fn find(&mut self, wanted: impl Fn(&Name) -> bool) -> Option<Name> {
        let all: Vec<&Name> = self.names.iter().filter(|name| wanted(name)).collect();
        let count = all.len().max(1);
        all.get(self.rng.usize(..count).max(self.rng.usize(..count))).copied().cloned()
    }

    fn fresh(&mut self, ty: Ty, role: Role) -> Name {
        self.made += 1;
        Name { text: format!("v{}", self.made), keys: Vec::new(), ty, role }
    }

    fn declare(&mut self, text: &str, keys: &[Ty], ty: Ty, role: Role) {
        self.names.push(Name { text: text.into(), keys: keys.into(), ty, role });
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += line.as_ref();
        self.text.push('\n');
    }

    fn filled_line(&mut self, template: &str, depth: u32) {
        let line = self.fill(template, &Ty::Bool, depth);
        self.line(line);
    }

    fn problem(&mut self) {
        self.line("unit tick = 45 s\nproblem random {");
        for kind in KINDS {
            self.line(format!("type {} = [{}]", kind.name, kind.each().join(", ")));
        }
        if self.has_towns {
            self.towns();
        }
        if self.has_crew {
            let weights: Vec<_> = (0..6).map(|_| self.rng.i32(-1..4)).collect();
            self.line(format!("given weight[Crew]: int = {weights:?}"));
            self.declare("weight", &[Ty::Member(CREW)], Ty::Int, Role::Fixed);
        }
        (0..self.rng.u8(..3)).for_each(|_| self.table(Role::Fixed));
        self.line("state clock: 0..6 = 0");
        self.declare("clock", &[], Ty::Range(0, 6), Role::State);
        (0..self.rng.u8(1..5)).for_each(|_| self.table(Role::State));
        if self.chance(15) {
            self.line("state lit[A]: bool\nlit = one of [{a}, {b, c}]");
            self.declare("lit", &[Ty::Member(A)], Ty::Bool, Role::State);
        }
        if self.chance(15) {
            self.line("state load[k: Run]: 0..k = 0");
            self.declare("load", &[Ty::Member(RUN)], Ty::Range(0, 1), Role::State);
        }
        (0..self.rng.u8(..3)).for_each(|_| self.def());
        let operators: Vec<_> =
            (0..self.rng.u8(1..5)).map(|at| self.operator(&format!("op{at}"))).collect();
        self.rules(&operators);
        self.line("}");
    }

    fn towns(&mut self) {
        let town = Ty::Member(TOWN);
        // Each table has one entry for most towns, so that a journey can go on.
        let mut entries = |entry: fn(&str, &str, usize) -> String| {
            let each = TOWN.each().into_iter().skip(self.rng.usize(..2));
            let each = each.map(|from| entry(from, self.pick(&TOWN.each()), self.rng.usize(..7)));
            each.collect::<Vec<_>>().join(", ")
        };
        let road = entries(|p, q, far| format!("({p}, {q}): {far}"));
        let (link, pairs) =
            (entries(|p, q, _| format!("({p}, {q})")), entries(|p, q, _| format!("({p}, {q})")));
        let near = entries(|p, q, other| format!("{p}: [{q}, t{other}]"));
        self.line(format!("given road[Town, Town]: int? = None\nroad = {{{road}}}"));
        self.line(format!("given link[Town, Town]: bool = {{{link}}}"));
        self.line(format!("given pairs: set[tuple[Town, Town]] = {{{pairs}}}"));
        self.line(format!("given near[Town]: set[Town] = []\nnear = {{{near}}}"));
        self.line("state here: Town = t1");
        self.line(
            "def joined(x: Town, y: Town) = road[x, y] is not None or road[y, x] is not None",
        );
        let pair = [town.clone(), town.clone()];
        self.declare("road", &pair, Ty::Int.optional(), Role::Fixed);
        self.declare("link", &pair, Ty::Bool, Role::Fixed);
        self.declare("near", &pair[..1], town.set(), Role::Fixed);
        self.declare("here", &[], town, Role::State);
    }

    fn table(&mut self, role: Role) {
        let ty = self.any_type(2);
        let mut name = self.fresh(ty.clone(), role);
        name.keys = (0..self.pick(&[0, 0, 0, 1, 1, 2])).map(|_| self.key_type()).collect();
        let keys: Vec<_> = name.keys.iter().map(Ty::to_string).collect();
        let keys = if keys.is_empty() { String::new() } else { format!("[{}]", keys.join(", ")) };
        let mut value = self.literal(&ty);
        if role == Role::State && name.keys.len() < 2 && self.chance(20) {
            value = format!("one of [{value}, {}]", self.literal(&ty));
        }
        let keyword = if role == Role::State { "state" } else { "given" };
        self.line(format!("{keyword} {}{keys}: {ty} = {value}", name.text));
        if !name.keys.is_empty() {
            let key: Vec<_> = name.keys.iter().map(|key| self.literal(key)).collect();
            let value = self.literal(&ty);
            self.line(format!("{}[{}] = {value}", name.text, key.join(", ")));
        }
        self.names.push(name);
    }

    fn def(&mut self) {
        let recursive = self.chance(35);
        let (key, ty) = if recursive {
            (Ty::Member(A), Ty::Bool)
        } else {
            (self.likely_type(), self.likely_type())
        };
        let mut name = self.fresh(ty.clone(), Role::Def);
        let template = if recursive {
            self.pick(&[
                "def @(x: A) = $B or any(@(y) and A.index(y) == (A.index(x) + $I) % 3 for y in A)",
                "def @(x: A) = A.index(x) == clock % 4 or any(@(y) for y in A if y != x and $B)",
                "def @(x: A) = all(@(y) for y in A if A.index(y) < A.index(x)) and $B",
                "def @(x: A) = $B and @_(x) or x == $E\ndef @_(x: A) = any(@(y) for y in A if $B)",
                "def @(x: A) = (@($E) if $B else $B) or @($E) and $B",
            ])
        } else {
            "def @(x: #) = $T"
        };
        self.declare("x", &[], key.clone(), Role::Fixed);
        let text = self.fill(template, if recursive { &key } else { &ty }, self.depth - 1);
        self.line(text.replace('@', &name.text).replace('#', &key.to_string()));
        self.names.pop();
        name.keys = vec![key];
        self.names.push(name);
    }

    fn rules(&mut self, operators: &[Vec<Ty>]) {
        let goals =
            ["clock == 5", "clock == 3 and $B", "clock > 3 and $X != $X", "clock > 0 and $B"];
        let goal = self.pick(&goals);
        self.filled_line(&format!("goal {goal}"), 1);
        for (percent, template) in [
            (20, "illegal clock > 0 and $B and $B"),
            (5, "illegal $B"),
            (20, "avoid $B"),
            (15, "prefer $B"),
            (
                40,
                &format!("estimate ($N + $I){}", if self.has_costs { self.cost_unit } else { "" }),
            ),
        ] {
            if self.chance(percent) {
                self.filled_line(template, self.depth - 1);
            }
        }
        self.names.retain(|name| name.role == Role::Fixed);
        for (percent, keyword) in [(20, "illegal"), (10, "illegal"), (20, "avoid"), (10, "prefer")]
        {
            if self.chance(percent) {
                let sequence = self.sequence(operators);
                let ordered = keyword == "prefer" && self.chance(50);
                let worse = if ordered { " over op0" } else { "" };
                self.line(format!("{keyword} {sequence}{worse}"));
            }
        }
    }

    fn sequence(&mut self, operators: &[Vec<Ty>]) -> String {
        let (outer, mut steps) = (self.names.len(), Vec::new());
        for _ in 0..self.pick(&[1, 2, 2, 2, 3]) {
            let at = self.rng.usize(..operators.len());
            let mut argument = |ty: &Ty| {
                let bound = self.names[outer..].iter().find(|name| name.ty == *ty).cloned();
                match (self.rng.u8(..5), bound) {
                    (0, _) => "_".into(),
                    (1, _) => self.literal(ty),
                    (2 | 3, Some(name)) => name.text,
                    _ => {
                        let name = "efgijlnouwyz"[self.names.len() - outer..][..1].to_owned();
                        self.declare(&name, &[], ty.clone(), Role::Fixed);
                        name
                    }
                }
            };
            let arguments: Vec<_> = operators[at].iter().map(&mut argument).collect();
            steps.push(format!("op{at}({})", arguments.join(", ")));
        }
        let condition = if self.names.len() > outer && self.chance(50) {
            self.fill(" if $B", &Ty::Bool, 1)
        } else {
            String::new()
        };
        self.names.truncate(outer);
        steps.join(" then ") + &condition
    }
}
