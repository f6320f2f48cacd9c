//! Random operators. In these templates `@` is the place being changed, and `#` a list's bound.

use super::ty::{CREW, TOWN, Ty};
use super::{Generator, Name, Role};

const LIST: &[&str] = &[
    "if len(@) < # { @.append($E) }",
    "require len(@) < #; @.insert($I, $E)",
    "@.extend($G); require len(@) <= #",
    "if len(@) > 0 { @[$I % len(@)] = $E }",
    "if len(@) > 0 { @[0], @[-1] = @[-1], @[0] }",
    "require len(@) > 0; @.pop(0)",
    "if len(@) > 0 { @.append(@.pop($I % len(@))) }",
    "for $x in @[:1] { @.remove($x) }",
    "@.reverse()",
    "@.clear()",
    "!@.append($E)",
    "!@.remove($E)",
    "!@[$I] = $E",
    "!@.pop($I)",
];
const SET: &[&str] = &[
    "@.add($E)",
    "@.discard($E)",
    "@.update($G)",
    "@ ^= $T",
    "@ &= $T",
    "@ -= $T",
    "!@.remove($E)",
];

/// Requirements on two towns: most are false unless a sparse given has an entry, and some only
/// look so.
const ROADS: &[&str] = &[
    "require road[p, q] is not None",
    "require link[p, q] or link[q, p]",
    "require joined(p, q)",
    "let far = road[q, p]; require far is not None and far < 5",
    "require q in near[p]",
    "require p in near[q] or q in near[p] or link[p, q]",
    "require (p, q) in pairs",
    "require (q, t1) in pairs or (t2, p) in pairs",
    "require link[p, q] or $B",
    "require link[p, p] or link[t0, q]",
    "if $B { require link[p, q] }",
    "require link[here, q] and not link[q, p]",
    "require q not in near[p] and road[q, here] is not None",
    "require any(link[p, via] and link[via, q] for via in Town)",
    "!require road[p, q] > 1",
    "!let share = 1 / $I; require link[p, q]",
];
const GROUPS: &[&str] = &[
    "require 1 <= len(group) <= 2",
    "require len(group) == 3",
    "require len(group) != 2 and len(group) < 4",
    "require len(group) <= 1 or len(group) == 6",
    "require len(group) <= $I",
    "require sum(weight[one_] for one_ in group) <= 3",
    "require len(group - {c1, c4}) < 2",
    "require len({weight[one_] for one_ in group}) < 2",
    "require len(group) < 3 or $B",
    "require group <= {c0, c2, c5} or group == set(Crew)",
    "require len(group) > 0 and list(group)[0] == c2",
    "!require max(weight[one_] for one_ in group) < 2 and len(group) < 3",
];

impl Generator {
    /// Writes an operator, and gives the types of its parameters.
    pub fn operator(&mut self, name: &str) -> Vec<Ty> {
        let outer = self.names.len();
        let mut opening = Vec::new();
        if self.has_towns && self.chance(60) {
            self.declare("p", &[], Ty::Member(TOWN), Role::Fixed);
            self.declare("q", &[], Ty::Member(TOWN), Role::Fixed);
            opening = vec![self.template(ROADS), "here = q"];
            opening.insert(
                self.rng.usize(..2),
                self.pick(&[
                    "require here == p",
                    "require p in [here, t3]",
                    "require here in [p, q]",
                ]),
            );
        } else if self.has_crew && self.chance(60) {
            self.declare("group", &[], Ty::Member(CREW).set(), Role::Fixed);
            opening = vec![self.template(GROUPS)];
        }
        let extra: &[u8] =
            if opening.is_empty() { &[0, 0, 1, 1, 1, 2, 2, 3, 4] } else { &[0, 0, 0, 1] };
        let extra = self.pick(extra);
        for _ in 0..extra {
            let ty = match (self.key_type(), self.rng.u8(..)) {
                (ty, 0..20) => ty.optional(),
                (ty, 20..40) if extra < 3 => ty.set(),
                (ty, 40..55) if extra == 1 => Ty::List(ty.into(), Some(2)),
                (ty, 55..70) if extra < 3 => Ty::Tuple(ty.into(), Ty::Bool.into()),
                (ty, _) => ty,
            };
            let parameter = self.fresh(ty, Role::Fixed);
            self.names.insert(self.rng.usize(outer..=self.names.len()), parameter);
        }
        let parameters = self.names[outer..].to_vec();
        let heading = Self::heading(&parameters);
        let description = self.fill("Do {$I}.", &Ty::Int, 0).replace('"', "'");
        self.line(format!("operator {name}({heading}) \"{description}\" {{"));
        for template in opening {
            self.filled_line(template, 1);
        }
        if extra > 2 {
            // Enough actions for an index, which files each under the values that it needs.
            let template = self.pick(&[
                "require $B",
                "require clock in [0, 1, 3]",
                "require clock == 0 or clock == $I",
            ]);
            self.filled_line(template, 1);
        }
        if self.chance(80) {
            let stride = self.rng.u8(1..3);
            self.line(format!("clock = (clock + {stride}) % 7"));
        }
        self.may_pop = true;
        self.block(2, true);
        self.may_pop = false;
        if self.has_costs {
            self.cost();
        }
        self.line("}");
        self.names.truncate(outer);
        parameters.into_iter().map(|parameter| parameter.ty).collect()
    }

    /// Declares parameters. Now and then a range ends at the parameter before it.
    fn heading(parameters: &[Name]) -> String {
        let mut declared = Vec::new();
        for (at, Name { text, ty, .. }) in parameters.iter().enumerate() {
            declared.push(match parameters[..at].last() {
                Some(last) if *ty == Ty::Range(0, 2) && last.ty == *ty => {
                    format!("{text}: 0..{}", last.text)
                }
                _ => format!("{text}: {ty}"),
            });
        }
        declared.join(", ")
    }

    fn block(&mut self, depth: u32, sequential: bool) {
        let outer = self.names.len();
        (0..self.rng.u32(1..3 + depth)).for_each(|_| self.statement(depth, sequential));
        self.names.truncate(outer);
    }

    fn without_pops<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::take(&mut self.may_pop);
        let made = make(self);
        self.may_pop = before;
        made
    }

    fn cost(&mut self) {
        let all = ["0", "1", "2", "3", "0.5", "abs($I)", "abs($N)", "(1 / (1 + abs($I)))", "!$N"];
        let template = self.template(&all);
        let cost = self.without_pops(|generator| generator.fill(template, &Ty::Number, 1));
        self.line(format!("cost {cost}{}", self.cost_unit));
    }

    fn statement(&mut self, depth: u32, sequential: bool) {
        let size = self.rng.u32(1..=self.depth);
        match self.rng.u8(..20) {
            0 | 1 => self.filled_line("require $B", size),
            2 | 3 => {
                let (first, second) = (self.likely_type(), self.likely_type());
                let (a, b) = (self.expr(&first, size), self.expr(&second, 0));
                let names = [first, second].map(|ty| self.fresh(ty, Role::Let));
                self.line(format!("let {}, {} = {a}, {b}", names[0].text, names[1].text));
                self.names.extend(names);
            }
            4 if self.has_costs => self.cost(),
            5..8 if depth > 0 => {
                for opening in ["if $B {", "} elif $B {", "} else {"] {
                    if opening.starts_with("if") || self.chance(35) {
                        self.filled_line(opening, size);
                        self.block(depth - 1, sequential);
                    }
                }
                self.line("}");
            }
            8 | 9 if depth > 0 => {
                let ty = self.likely_type();
                let (all, name) = (self.collection(&ty, 1), self.fresh(ty, Role::Fixed));
                self.line(format!("for {} in {all} {{", name.text));
                self.names.push(name);
                self.block(depth - 1, sequential);
                self.names.pop();
                self.line("}");
            }
            10 if depth > 0 && sequential => {
                self.line("together {");
                self.without_pops(|generator| generator.block(depth, false));
                self.line("}");
            }
            11 | 12 => self.observe(size),
            _ => self.change(size, sequential),
        }
    }

    /// Makes a value show in the state: if it can, a condition's on both sides of a change.
    fn observe(&mut self, size: u32) {
        let def = self.find(|name| name.role == Role::Def && name.ty == Ty::Bool);
        let Some(call) = def.map(|def| self.mention(&def, 0)) else {
            return self.filled_line("clock = (clock + $I) % 7", size);
        };
        self.line(format!("clock = (clock + 1 + {call}) % 7"));
        self.line(format!("clock = (clock + 2 * {call}) % 7"));
    }

    fn change(&mut self, size: u32, sequential: bool) {
        let name = self.find(Name::is_mutable).expect("there is always a state variable");
        let mut place = self.without_pops(|generator| generator.mention(&name, 1));
        let own: &[&str] = match &name.ty {
            // Inside `together` a guard does not see the changes before it.
            Ty::List(item, Some(_)) if sequential && item.is_ordered() && self.chance(10) => {
                &["@.sort()"]
            }
            Ty::List(item, Some(_)) if matches!(**item, Ty::List(..)) && self.chance(40) => &[
                "if len(@) > 0 { @[-1].reverse() }",
                "if len(@) > 1 and len(@[0]) * len(@[1]) > 0 { @[0][-1] = @[1][0] }",
            ],
            Ty::List(_, Some(_)) if sequential => LIST,
            Ty::List(_, Some(_)) => &["@.reverse()", "!@[0] = $E", "!@ += [$E]"],
            Ty::Set(_) => SET,
            Ty::Bool if sequential && self.chance(40) => &["together { @ = $B; if $B { @ = $B } }"],
            Ty::Bool => &["@ = not @", "@ = True", "@ = False", "@ |= $B"],
            Ty::Int => &["@ += $I; require -4 < @ < 9", "@ //= 2", "!@ /= 2"],
            Ty::Number => &["@ /= 2; require @ > 0.1", "@ -= $N; @ %= 3", "@ *= -1"],
            Ty::Range(..) | Ty::Level => &["@ = $T", "!@ += 1", "!@ -= $I"],
            _ => &["@ = $T"],
        };
        let mut template = if self.chance(60) { self.template(own) } else { "@ = $T" };
        if name.role == Role::State && self.chance(10) {
            // The whole of a table, or else an entry in a pair.
            if name.keys.is_empty() || !matches!(name.ty, Ty::Bool | Ty::Range(..) | Ty::Member(_))
            {
                template = "@, clock = $T, $I % 7";
            } else {
                (template, place) = ("@ = $T", name.text.clone());
            }
        }
        // An augmented assignment may not `pop`, and nor may one to a whole table.
        let is_entry = name.keys.is_empty() || place != name.text;
        let statement = if is_entry && (template == "@ = $T" || template.contains("@.")) {
            self.fill(template, &name.ty, size)
        } else {
            self.without_pops(|generator| generator.fill(template, &name.ty, size))
        };
        let most = if let Ty::List(_, Some(most)) = name.ty { most } else { 0 };
        self.line(statement.replace('@', &place).replace('#', &most.to_string()));
    }
}
