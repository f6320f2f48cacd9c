//! A draft as the text of a domain and a problem.

use std::collections::BTreeSet;

use polya_base::Number;
use polya_model::{Model, Value};
use rustc_hash::FxHashMap;

use super::Export;
use super::draft::{Action, Change, Draft, Effect};
use super::formula::{Atom, Formula, Quantity, TRUE, Term, VarId};
use super::layout::{Text, list, word};
use super::typing::{self, Types};
use crate::names::Namer;

/// Words that some planner's grammar takes for its own.
const RESERVED: &str = "define domain problem object either number and or not imply exists forall \
    when assign increase decrease scale-up scale-down minimize maximize total-cost total-time \
    start end over all always sometime within preference oneof unknown abs sin cos";

struct Writer<'d> {
    draft: &'d Draft,
    types: &'d Types,
    objects: FxHashMap<&'d Value, String>,
    symbols: Vec<String>,
    type_names: Vec<String>,
    /// The names of the variables in sight.
    vars: Vec<(VarId, String)>,
    requirements: BTreeSet<&'static str>,
}

/// `n3` for 3, and `set-a-b` for `{a, b}`.
fn wish(model: &Model, value: &Value) -> String {
    let parts = |kind: &str, items: &[Value]| {
        let parts = items.iter().map(|item| format!("-{}", wish(model, item)));
        kind.to_owned() + &parts.collect::<String>()
    };
    match value {
        Value::None => "none".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Number(number) => {
            format!("n{number}").replace('-', "-minus-").replace('/', "-over-")
        }
        Value::Object(object) => model[*object].clone(),
        Value::Tuple(items) => parts("tuple", items),
        Value::List(items) => parts("list", items),
        Value::Set(items) => parts("set", items),
    }
}

fn number(number: Number) -> Text {
    let part = |part: i64| word(part.to_string());
    number
        .decimal()
        .map_or_else(|| list("/", [number.numerator(), number.denominator()].map(part)), word)
}

pub fn export(mut draft: Draft, model: &Model, is_lifted: bool) -> Export {
    let types = typing::infer(&mut draft, model);
    // One namespace, as the strictest tools want. What appears in plans chooses first.
    let mut namer = Namer::new('-', RESERVED);
    let actions: Vec<_> = draft.actions.iter().map(|action| namer.fresh(&action.name)).collect();
    let mut objects: Vec<_> = types.objects.iter().collect();
    objects.sort_by_key(|value| !matches!(value, Value::Object(_)));
    let objects =
        objects.into_iter().map(|value| (value, namer.fresh(&wish(model, value)))).collect();
    let mut name = |wish: &str, kind: &str| match namer.is_free(wish) || wish.ends_with("-value") {
        true => namer.fresh(wish),
        false => namer.fresh(&format!("{wish}{kind}")),
    };
    let used = draft.symbols.iter().zip(&types.columns);
    let symbols = used
        .map(|(symbol, used)| used.as_ref().map_or_else(String::new, |_| name(&symbol.name, "")))
        .collect();
    let type_names = types.tree.iter().map(|ty| name(&ty.0, "-type")).collect();
    let (vars, requirements) = (Vec::new(), [":strips", ":typing"].into());
    let mut writer =
        Writer { draft: &draft, types: &types, objects, symbols, type_names, vars, requirements };
    let has_costs =
        draft.actions.iter().any(|action| action.cost != Quantity::Constant(Number::ONE));
    let names = [&model.space, &model.problem].map(|name| Namer::new('-', RESERVED).fresh(name));
    let problem = writer.problem(&names, has_costs).render();
    let mut domain = writer.domain(&names[0], &actions, has_costs).render();
    if let Some(unit) = &model.cost_unit {
        domain.insert_str(0, &format!("; Costs are in {}.\n", unit.name));
    }
    let origins = actions
        .into_iter()
        .zip(&draft.actions)
        .filter_map(|(name, action)| Some((name.to_lowercase(), action.origin.clone()?)));
    let values =
        writer.objects.into_iter().map(|(value, name)| (name.to_lowercase(), value.clone()));
    Export { domain, problem, is_lifted, origins: origins.collect(), values: values.collect() }
}

impl Writer<'_> {
    fn type_name(&self, ty: Option<usize>) -> &str {
        ty.map_or("object", |ty| &self.type_names[ty])
    }

    /// The constants, or the other objects, by type.
    fn objects(&self, keyword: &str, constants: bool) -> Option<Text> {
        let own = self
            .types
            .objects
            .iter()
            .filter(|value| self.types.constants.contains(*value) == constants);
        let mut typed: Vec<_> = own
            .map(|value| (self.types.around([value].into_iter()), &self.objects[value]))
            .collect();
        typed.sort_by_key(|pair| pair.0.unwrap_or(usize::MAX));
        let groups =
            typed.chunk_by(|a, b| a.0 == b.0).flat_map(|group| group.chunks(8)).map(|group| {
                let names: Vec<_> = group.iter().map(|pair| pair.1.as_str()).collect();
                word(format!("{} - {}", names.join(" "), self.type_name(group[0].0)))
            });
        (!typed.is_empty()).then(|| list(keyword, groups))
    }

    fn declarations(&self, keyword: &str, functions: bool, total_cost: bool) -> Option<Text> {
        let mut all = Vec::new();
        for (at, symbol) in
            self.draft.symbols.iter().enumerate().filter(|pair| pair.1.is_function == functions)
        {
            let Some(columns) = &self.types.columns[at] else { continue };
            let column = |(at, ty): (usize, &Option<usize>)| {
                format!(" ?x{} - {}", at + 1, self.type_name(*ty))
            };
            all.extend(symbol.remark.as_deref().map(Text::comment));
            all.push(word(format!(
                "({}{})",
                self.symbols[at],
                columns.iter().enumerate().map(column).collect::<String>()
            )));
        }
        all.extend(total_cost.then(|| word("(total-cost)")));
        (!all.is_empty()).then(|| list(keyword, all))
    }

    fn domain(&mut self, name: &str, actions: &[String], has_costs: bool) -> Text {
        let mut body = Vec::new();
        for rule in &self.draft.rules {
            self.requirements.insert(":derived-predicates");
            let parameters = self.bind(&rule.parameters);
            let head = format!("({} {parameters}", self.symbols[rule.head.index()]);
            let condition = self.formula(&self.types.guards(&rule.parameters).and(&rule.body));
            body.push(list(format!(":derived {})", head.trim_end()), [condition]));
            self.vars.clear();
        }
        for (action, name) in self.draft.actions.iter().zip(actions) {
            body.push(self.action(action, name, has_costs));
        }
        self.requirements.extend(has_costs.then_some(":action-costs"));
        let types = (0..self.types.tree.len()).rev().map(|ty| {
            word(format!("{} - {}", self.type_names[ty], self.type_name(self.types.parent(ty))))
        });
        let requirements: Vec<_> = self.requirements.iter().copied().collect();
        let head = [
            Some(list(":requirements", requirements.chunks(4).map(|names| word(names.join(" "))))),
            (!self.types.tree.is_empty()).then(|| list(":types", types)),
            self.objects(":constants", true),
            self.declarations(":predicates", false, false),
            self.declarations(":functions", true, has_costs),
        ];
        list(format!("define (domain {name})"), head.into_iter().flatten().chain(body))
    }

    fn problem(&mut self, [domain, problem]: &[String; 2], has_costs: bool) -> Text {
        let facts = self.draft.facts.iter().map(|(symbol, values, amount)| {
            let atom = self.atom(&super::draft::ground(*symbol, values));
            match amount {
                Some(amount) => list("=", [atom, number(*amount)]),
                None => atom,
            }
        });
        let facts: Vec<_> = facts.chain(has_costs.then(|| word("(= (total-cost) 0)"))).collect();
        let sections = [
            Some(word(format!("(:domain {domain})"))),
            self.objects(":objects", false),
            Some(list(":init", facts)),
            Some(list(":goal", [self.formula(&self.draft.goal)])),
            has_costs.then(|| word("(:metric minimize (total-cost))")),
        ];
        list(format!("define (problem {problem})"), sections.into_iter().flatten())
    }

    /// Brings variables into sight, and gives their typed list.
    fn bind(&mut self, vars: &[VarId]) -> String {
        let mut parts = Vec::new();
        for &var in vars {
            let mut namer = Namer::new('-', "duration");
            self.vars.iter().for_each(|other| _ = namer.fresh(&other.1));
            let name = namer.fresh(&self.draft[var].name);
            parts.push(format!("?{name} - {}", self.type_name(self.types.vars[&var].0)));
            self.vars.push((var, name));
        }
        parts.join(" ")
    }

    fn quantified(
        &mut self,
        word: &str,
        vars: &[VarId],
        body: impl FnOnce(&mut Self) -> Text,
    ) -> Text {
        let head = format!("{word} ({})", self.bind(vars));
        let body = body(self);
        self.vars.truncate(self.vars.len() - vars.len());
        list(head, [body])
    }

    fn action(&mut self, action: &Action, name: &str, has_costs: bool) -> Text {
        let parameters = word(format!(":parameters ({})", self.bind(&action.parameters)));
        let precondition =
            self.formula(&self.types.guards(&action.parameters).and(&action.precondition));
        let mut groups: Vec<Vec<&Effect>> = Vec::new();
        for effect in &action.effects {
            match groups
                .iter_mut()
                .find(|group| (&group[0].vars, &group[0].when) == (&effect.vars, &effect.when))
            {
                Some(group) => group.push(effect),
                None => groups.push(vec![effect]),
            }
        }
        let mut effects: Vec<_> = groups.iter().flat_map(|group| self.effects(group)).collect();
        if has_costs && action.cost != Quantity::Constant(Number::ZERO) {
            effects.push(list("increase (total-cost)", [self.quantity(&action.cost)]));
        }
        self.vars.clear();
        let parts = [
            parameters,
            precondition.after(":precondition"),
            list("and", effects).after(":effect"),
        ];
        list(format!(":action {name}"), parts).broken()
    }

    /// Effects that share their variables and their condition.
    fn effects(&mut self, group: &[&Effect]) -> Vec<Text> {
        let Effect { vars, when, .. } = group[0];
        let when = self.types.guards(vars).and(when);
        let changes = |writer: &mut Self| {
            group.iter().map(|effect| writer.change(effect)).collect::<Vec<_>>()
        };
        if vars.is_empty() && when == TRUE {
            return changes(self);
        }
        self.requirements.insert(":conditional-effects");
        let body = |writer: &mut Self| {
            let changes = match <[Text; 1]>::try_from(changes(writer)) {
                Ok([only]) => only,
                Err(all) => list("and", all),
            };
            if when == TRUE { changes } else { list("when", [writer.formula(&when), changes]) }
        };
        vec![if vars.is_empty() { body(self) } else { self.quantified("forall", vars, body) }]
    }

    fn change(&mut self, effect: &Effect) -> Text {
        let atom = self.atom(&effect.atom);
        let value = match &effect.change {
            Change::Set(true) => return atom,
            Change::Set(false) => return list("not", [atom]),
            Change::Assign(value) => value,
        };
        self.requirements.insert(":numeric-fluents");
        match value.step_from(&Quantity::Read(effect.atom.clone())) {
            Some((sign, step)) => {
                list(if sign == '+' { "increase" } else { "decrease" }, [atom, self.quantity(step)])
            }
            None => list("assign", [atom, self.quantity(value)]),
        }
    }

    fn term(&self, term: &Term) -> String {
        match term {
            Term::Object(value) => self.objects[value].clone(),
            Term::Var(var) => {
                let bound = self.vars.iter().rfind(|bound| bound.0 == *var);
                format!("?{}", bound.expect("a draft has no free variables").1)
            }
        }
    }

    fn atom(&self, atom: &Atom) -> Text {
        let terms = atom.terms.iter().map(|term| format!(" {}", self.term(term)));
        word(format!("({}{})", self.symbols[atom.symbol.index()], terms.collect::<String>()))
    }

    fn quantity(&self, quantity: &Quantity) -> Text {
        match quantity {
            Quantity::Constant(constant) => number(*constant),
            Quantity::Read(atom) => self.atom(atom),
            Quantity::Binary(operator, sides) => {
                list(operator.to_string(), sides.iter().map(|side| self.quantity(side)))
            }
        }
    }

    fn formula(&mut self, formula: &Formula) -> Text {
        let mut need = |requirement| _ = self.requirements.insert(requirement);
        match formula {
            Formula::Atom(atom) => self.atom(atom),
            Formula::Same(left, right) => {
                need(":equality");
                word(format!("(= {} {})", self.term(left), self.term(right)))
            }
            Formula::Compare(relation, left, right) => {
                need(":numeric-fluents");
                list(relation, [self.quantity(left), self.quantity(right)])
            }
            Formula::Not(inner) => match &**inner {
                Formula::Exists(vars, body) => {
                    need(":universal-preconditions");
                    let body = !self.types.guards(vars).and(body);
                    self.quantified("forall", vars, |writer| writer.formula(&body))
                }
                _ => {
                    need(":negative-preconditions");
                    list("not", [self.formula(inner)])
                }
            },
            Formula::All(parts) => list("and", parts.iter().map(|part| self.formula(part))),
            Formula::Any(parts) => {
                need(":disjunctive-preconditions");
                list("or", parts.iter().map(|part| self.formula(part)))
            }
            Formula::Exists(vars, body) => {
                need(":existential-preconditions");
                let body = self.types.guards(vars).and(body);
                self.quantified("exists", vars, |writer| writer.formula(&body))
            }
        }
    }
}
