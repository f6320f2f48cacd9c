//! Random expressions, from templates. One that starts with `!` may well meet an error.
//!
//! A `$` and a letter is a hole for an expression:
//!
//! | Hole | Type | Hole | Type |
//! |---|---|---|---|
//! | `B` `I` `N` `D` | bool, int, number, time | `X` `Y` | some type, some ordered type |
//! | `T` | the wanted type | `L` `S` `O` | list, set or optional of `X` |
//! | `E` `F` | its element, its second part | `C` | any collection of `X` |
//! | `P` `Q` `U` | list, set or optional of `T` | `M` `G` | list of `Y`; any list of `E` |
//!
//! `$x` is a new name of type `X` and `$k` one of type int. Lower-case holes can see them.

use super::ty::Ty;
use super::{Generator, Name, Role};

const ANY: &[&str] = &[
    "($T if $B else $T)",
    "($P + [$T])[0]",
    "([$T] + $P)[-1]",
    "[$T, $T, $T][$I % 3]",
    "($T, $X)[0]",
    "next(($t for $x in $C if $b), $T)",
    "list($Q | {$T})[0]",
    "!($P + [$T])[$I]",
    "!next($t for $x in $C if $b)",
];
const ORDERED: &[&str] = &[
    "min($T, $T)",
    "max($T, $T, $T)",
    "max($P, default=$T)",
    "min(($t for $x in $C), default=$T)",
    "sorted($P + [$T])[-1]",
    "!max($P)",
];
const BOOL: &[&str] = &[
    "(not $B)",
    "($B and $B)",
    "($B or $B or $B)",
    "($B ^ $B)",
    "($B | $B & $B)",
    "($X == $X)",
    "($X != $X)",
    "($I < $I)",
    "($N >= $N)",
    "($Y <= $Y)",
    "($Y > $Y)",
    "($I <= $N < $I)",
    "($M < $M)",
    "($S <= $S)",
    "($S > $S)",
    "($S == $S)",
    "($L == $L)",
    "($X in $C)",
    "($O not in $L)",
    "($N in $I..$I)",
    "($O is None)",
    "($O == $O)",
    "any($b for $x in $C)",
    "all($b for $x in $C if $b)",
    "any($P)",
    "all($P)",
];
const INT: &[&str] = &[
    "($I + $I)",
    "($I - $I)",
    "($I * $I)",
    "(-$I)",
    "abs($I)",
    "($N // (abs($N) + 1))",
    "($I // -2)",
    "($I % 3)",
    "($I % (-1 - abs($I)))",
    "(($I % 4 - 1) ** ($I % 3))",
    "floor($N)",
    "ceil($N)",
    "int($N)",
    "($B + $B)",
    "len($C)",
    "sum($P)",
    "sum($i for $x in $C if $b)",
    "sum(($b for $x in $C), $I)",
    "sum($k * $i for $k, $x in enumerate($C))",
    "$L.count($X)",
    "([$B, True, False]).index($B)",
    "!$L.index($X)",
    "!($I // $I)",
    "!($I % $I)",
];
const NUMBER: &[&str] = &[
    "$I",
    "($N + $N)",
    "($N - $N)",
    "($N * $N)",
    "($N / 2)",
    "($N / (abs($I) + 1))",
    "($N % 0.75)",
    "abs($N)",
    "($D / 1 min)",
    "(2 ** ($I % 4 - 2))",
    "sum($P)",
    "!($N / $N)",
    "!($I ** -1)",
];
const TIME: &[&str] =
    &["($D + $D)", "abs($D - $D)", "($N * 1 min)", "($D / 3)", "($D ** 2 / 1 min)", "($D % 2 min)"];
const SET: &[&str] = &[
    "($T | $T)",
    "($T & $T)",
    "($T - $T)",
    "($T ^ $T)",
    "{$E, $E}",
    "set($G)",
    "{$e for $x in $C if $b}",
];
const LIST: &[&str] = &[
    "[$E, $E]",
    "($T + $T)",
    "($T + [$E])",
    "($T * ($I % 3))",
    "$T[$I:]",
    "$T[:$I]",
    "$T[$I:$I]",
    "$T[-2:]",
    "$T[::-1]",
    "$T[$I::2]",
    "$T[$I:$I:-2]",
    "list(reversed($T))",
    "list(set($T))",
    "[$e for $x in $C]",
    "[$e for $x in $C if $b]",
    "[$e for $k in range($I % 3) for $x in $C if $b]",
    "[$e for $k, $x in zip(range(1, 4), $C)]",
    "[$e for $k, $x in enumerate($L, $I)]",
];
const ORDERED_LIST: &[&str] = &["sorted($T)", "sorted(set($T), reverse=True)"];
const INT_LIST: &[&str] = &[
    "list($I % 3..$I % 4)",
    "list(range($I % 5, $I % 3, -1))",
    "list(range(0, 4, $I % 2 + 1))",
    "!list(range(3, 0, $I % 3 - 2))",
];

impl Generator {
    pub fn expr(&mut self, ty: &Ty, depth: u32) -> String {
        if depth == 0 || self.chance(20) {
            return self.leaf(ty, depth);
        }
        let own: Vec<String> = match ty {
            Ty::Range(low, high) => vec![
                format!("($I % {} + {low})", high - low + 1),
                format!("min(max($I, {low}), {high})"),
            ],
            Ty::Level => vec!["($N % 2)".into(), "max(0, min($N, 2))".into()],
            Ty::List(_, Some(most)) => vec![format!("$G[:{most}]"), format!("$G[-{most}:]")],
            _ => templates(ty).into_iter().map(String::from).collect(),
        };
        let template = match self.rng.u8(..10) {
            0 if ty.is_ordered() => self.template(ORDERED),
            // An optional is not a condition, and only a `None` can be indexed or counted by mistake.
            1 if ty.is_ordered() && *ty != Ty::Bool && self.dares() => "($U if $B else $T)",
            2.. if !own.is_empty() => self.template(&own),
            _ => self.template(ANY),
        };
        self.fill(template, ty, depth - 1)
    }

    pub fn template<'t>(&mut self, all: &'t [impl AsRef<str>]) -> &'t str {
        loop {
            let template = all[self.rng.usize(..all.len())].as_ref();
            match template.strip_prefix('!') {
                None => return template,
                Some(risky) if self.dares() => return risky,
                Some(_) => {}
            }
        }
    }

    pub fn fill(&mut self, template: &str, ty: &Ty, depth: u32) -> String {
        let x = self.likely_type();
        let y = if x.is_ordered() { x.clone() } else { Ty::Int };
        let bound = [self.fresh(x.clone(), Role::Fixed), self.fresh(Ty::Int, Role::Fixed)];
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (hole, outer) = (part.as_bytes()[0], self.names.len());
            if hole.is_ascii_lowercase() {
                let used = bound.iter().zip(["$x", "$k"]).filter(|name| template.contains(name.1));
                self.names.extend(used.map(|name| name.0.clone()));
            }
            text += &match (hole, hole.to_ascii_uppercase()) {
                (b'x', _) => bound[0].text.clone(),
                (b'k', _) => bound[1].text.clone(),
                (_, b'C') => self.collection(&x, depth),
                (_, hole) => self.expr(&hole_type(hole, ty, &x, &y), depth),
            };
            text += &part[1..];
            self.names.truncate(outer);
        }
        text
    }

    pub fn collection(&mut self, element: &Ty, depth: u32) -> String {
        match (element, self.rng.u8(..3)) {
            (Ty::Member(kind), 0) if kind.each().len() < 10 => kind.name.into(),
            (_, 1) => self.expr(&element.set(), depth),
            _ => self.expr(&element.list(), depth),
        }
    }

    /// Leaves have keys and parts, which are leaves in turn, so their nesting is limited.
    fn leaf(&mut self, ty: &Ty, depth: u32) -> String {
        self.leaves += 1;
        let leaf = if self.leaves > 3 { self.literal(ty) } else { self.named_leaf(ty, depth) };
        self.leaves -= 1;
        leaf
    }

    fn named_leaf(&mut self, ty: &Ty, depth: u32) -> String {
        let poppable = |name: &Name| {
            name.is_mutable() && matches!(&name.ty, Ty::List(item, _) if item.fits(ty, false))
        };
        if self.may_pop
            && self.chance(10)
            && let Some(name) = self.find(poppable)
        {
            let (list, other) = (self.mention(&name, 0), self.literal(ty));
            return format!("({list}.pop() if len({list}) > 0 else {other})");
        }
        let loosely = self.dares() && self.chance(20);
        match (self.find(|name| name.ty.fits(ty, loosely)), ty) {
            (Some(name), _) if self.chance(80) => self.mention(&name, depth),
            (_, Ty::Bool) if self.chance(60) => self.fill("($X != $X)", ty, 0),
            (_, Ty::List(_, None)) if self.chance(50) => self.fill("[$E, $E]", ty, 0),
            (_, Ty::Set(_)) if self.chance(50) => self.fill("{$E}", ty, 0),
            _ => self.literal(ty),
        }
    }

    /// A name with its keys or arguments.
    pub fn mention(&mut self, name: &Name, depth: u32) -> String {
        let keys: Vec<_> = name.keys.iter().map(|key| self.expr(key, depth.min(1))).collect();
        match name.role {
            Role::Def => format!("{}({})", name.text, keys.join(", ")),
            _ if keys.is_empty() => name.text.clone(),
            _ => format!("{}[{}]", name.text, keys.join(", ")),
        }
    }
}

fn templates(ty: &Ty) -> Vec<&'static str> {
    match ty {
        Ty::Bool => BOOL.into(),
        Ty::Int => INT.into(),
        Ty::Number => NUMBER.into(),
        Ty::Time => TIME.into(),
        Ty::Set(_) => SET.into(),
        Ty::List(item, _) if **item == Ty::Int => [LIST, ORDERED_LIST, INT_LIST].concat(),
        Ty::List(item, _) if item.is_ordered() => [LIST, ORDERED_LIST].concat(),
        Ty::List(..) => LIST.into(),
        Ty::Optional(_) => vec!["$E", "($E if $B else None)"],
        Ty::Tuple(..) => vec!["($E, $F)"],
        _ => Vec::new(),
    }
}

fn hole_type(hole: u8, wanted: &Ty, x: &Ty, y: &Ty) -> Ty {
    match (hole, wanted) {
        (b'B', _) => Ty::Bool,
        (b'I', _) => Ty::Int,
        (b'N', _) => Ty::Number,
        (b'D', _) => Ty::Time,
        (b'T', _) => wanted.clone(),
        (b'E', _) => wanted.element().clone(),
        (b'F', Ty::Tuple(_, second)) => (**second).clone(),
        (b'G', _) => wanted.element().list(),
        (b'P', _) => wanted.list(),
        (b'Q', _) => wanted.set(),
        (b'U', _) => wanted.optional(),
        (b'X', _) => x.clone(),
        (b'L', _) => x.list(),
        (b'S', _) => x.set(),
        (b'O', _) => x.optional(),
        (b'Y', _) => y.clone(),
        (b'M', _) => y.list(),
        _ => panic!("there is no hole `{}` for {wanted}", char::from(hole)),
    }
}
