//! Seeded random worlds, as text.

use fastrand::Rng;

/// Which draws an expression may read.
#[derive(Clone, Copy, PartialEq)]
enum Reads {
    State,
    Chance,
    Noise,
}

struct Generator {
    rng: Rng,
    reads: Reads,
    /// Whether `r`, a room, is in sight.
    has_room: bool,
    /// Whether to risk errors at run time.
    is_risky: bool,
}

const DECLARATIONS: &str = "
  type Room = [a, b, c]
  state at: Room = one of {a: 2, c: 1}
  state lit[Room]: bool = False
  state n: 0..3 = one of [0, 2]
  state level: 0..1 = 1/2
  state held: Room? = None
  state marked: set[[a, b]] = {}
  state trail: list[bool, 2] = []
  def lucky = coin and n > 0
";

impl Generator {
    fn pick(&mut self, all: &[&str]) -> String {
        all[self.rng.usize(..all.len())].into()
    }

    /// One of `plain`, or of the forms that read what may be read here.
    fn leaf(&mut self, plain: &[&str], chance: &[&str], noise: &[&str]) -> String {
        match (self.reads, self.rng.bool()) {
            (Reads::Chance, true) => self.pick(chance),
            (Reads::Noise, true) => self.pick(noise),
            _ => self.pick(plain),
        }
    }

    fn room(&mut self) -> String {
        if self.has_room && self.rng.bool() {
            return "r".into();
        }
        if self.is_risky && self.rng.u8(..12) == 0 {
            return "held".into();
        }
        self.leaf(
            &["a", "b", "at"],
            &["(spot if spot is not None else at)"],
            &["(b if blur else at)"],
        )
    }

    fn number(&mut self) -> String {
        let leaf =
            self.leaf(&["n", "1", "len(trail)", "len(marked)"], &["die"], &["error", "n + error"]);
        if self.rng.bool() {
            leaf
        } else {
            format!("{leaf} {} {}", self.pick(&["+", "-"]), self.number())
        }
    }

    fn small(&mut self) -> String {
        if self.is_risky && self.rng.u8(..4) == 0 {
            self.number()
        } else {
            format!("({}) % 4", self.number())
        }
    }

    fn condition(&mut self) -> String {
        match self.rng.u8(..8) {
            0 => format!("lit[{}]", self.room()),
            1 => format!("{} {} {}", self.number(), self.pick(&["<", "==", "!="]), self.number()),
            2 => {
                format!("({} {} {})", self.condition(), self.pick(&["and", "or"]), self.condition())
            }
            3 => format!("not ({})", self.condition()),
            4 => format!("at == {}", self.room()),
            _ => self.leaf(
                &["held is None", "a in marked", "level < 1/2", "any(lit[x] for x in Room)"],
                &["coin", "lucky", "spot == at", "spark[at == a]"],
                &["blur"],
            ),
        }
    }

    fn statement(&mut self) -> String {
        match self.rng.u8(..11) {
            0 | 1 => format!("require {}", self.condition()),
            2 => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.condition(),
                self.statement(),
                self.statement()
            ),
            3 | 4 => format!("lit[{}] = {}", self.room(), self.condition()),
            5 => format!("at = {}", self.room()),
            6 => format!("n = {}", self.small()),
            7 => format!("held = {}", self.pick(&["spot", "None", "at"])),
            8 => format!("marked = marked ^ {{{}}}", self.pick(&["a", "b"])),
            9 => format!("trail = (trail + [{}])[-2:]", self.condition()),
            _ => format!("level = {}", self.pick(&["share", "1 - level", "n / 3"])),
        }
    }

    /// The parameters and body of an operator or event.
    fn change(&mut self, has_room: bool, extra: &str) -> String {
        (self.reads, self.has_room) = (Reads::Chance, has_room);
        let body: Vec<_> = (0..self.rng.usize(1..4)).map(|_| self.statement()).collect();
        format!("({}) {{ {}{extra} }}", if has_room { "r: Room" } else { "" }, body.join("; "))
    }

    fn weights(&mut self, outcomes: &[&str]) -> String {
        let sure = self.rng.usize(..outcomes.len());
        let weight = |(at, outcome)| {
            format!("{outcome}: {}", self.rng.u8(..2) * self.rng.u8(..4) + u8::from(at == sure))
        };
        format!("{{{}}}", outcomes.iter().enumerate().map(weight).collect::<Vec<_>>().join(", "))
    }

    fn when(&mut self) -> String {
        if self.rng.bool() { format!(" when {}", self.condition()) } else { String::new() }
    }
}

pub fn world(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut g = Generator { is_risky: rng.u8(..4) == 0, rng, reads: Reads::State, has_room: false };
    let mut lines = vec![
        format!("chance coin: bool = {}", g.pick(&["1/3", "1", "0.75"])),
        format!("chance die: 0..2 = {}", g.weights(&["0", "1", "2"])),
        format!("chance spot: Room? = {}", g.weights(&["None", "b", "c"])),
        format!("chance share: 0..1 = {}", g.weights(&["1/4", "1"])),
        "chance spark[k: bool]: bool = 1/2 if k else 0".into(),
        format!("noise error: int = {}", g.weights(&["-1", "0", "1"])),
        "noise blur: bool".into(),
        format!("reward ({}) / 2", g.number()),
        format!("task t {{ reach {}; keep {} }}", g.condition(), g.condition()),
    ];
    if g.rng.u8(..3) == 0 {
        lines.push(format!("illegal {} and n == 1", g.condition()));
    }
    if g.rng.u8(..3) == 0 {
        lines.push("assume die = 2\nassume spark[True] = True".into());
    }
    let rooms = [g.rng.bool(), g.rng.bool(), g.rng.bool()];
    for (at, has_room) in rooms.into_iter().enumerate() {
        let cost = g.pick(&["", "; cost die + 1/2"]);
        lines.push(format!("operator move{at}{}", g.change(has_room, &cost)));
        lines.push(format!("event event{at}{}", g.change(has_room, "")));
    }
    let (believed, imagined) = (g.change(rooms[0], ""), g.change(rooms[1], ""));
    (g.reads, g.has_room) = (Reads::Noise, false);
    lines.push(format!("sensor n = {}{}", g.small(), g.when()));
    lines.push(format!("sensor held{}", g.when()));
    lines.push(format!("sensor hum: bool = {}", g.condition()));
    g.has_room = true;
    lines.push(format!("sensor lit[r] = {}{}", g.condition(), g.when()));
    if g.rng.bool() {
        lines.push(format!(
            "mind m {{\nassume coin = False\nignore event2\noperator move0{believed}\nevent event1{imagined}\n}}"
        ));
    }
    format!("problem random {{{DECLARATIONS}  {}\n}}", lines.join("\n  "))
}
