//! The names that a space and problem declare, and resolving each when it is first needed.

use polya_base::{Span, closest};
use polya_model::{DefId, GivenId, ObjectId, TypeId, VariableId};

use super::implementation::LOWER;
use super::{Checker, Ty, Typed};
use crate::ast::{self, Item, Kind, Name};

pub struct Declaration<'a> {
    pub item: &'a Item,
    pub state: Resolution,
}

#[derive(Clone)]
pub enum Resolution {
    Waiting,
    Started,
    Done(Meaning, Soundness),
}

/// Whether something can be evaluated.
pub type Soundness = bool;

#[derive(Clone)]
pub enum Meaning {
    Type(TypeId),
    /// With the type of its entries.
    Table(Table, Ty),
    /// With the type of its result.
    Def(DefId, Ty),
    Operator,
    Broken,
}

#[derive(Clone, Copy)]
pub enum Table {
    Given(GivenId),
    State(VariableId),
}

impl<'a> Checker<'a> {
    pub(super) fn declare_names(&mut self) {
        for (layer, item) in self.items() {
            let name = match item {
                Item::Type(name, _) | Item::Def(name, ..) | Item::Broken(name) => name,
                Item::Given(table) | Item::State(table) => &table.name,
                Item::Setting(setting) => {
                    self.settings.entry(&setting.name.text).or_default().push((layer, setting));
                    continue;
                }
                _ => continue,
            };
            match (self.declarations.get(name.text.as_str()).map(|earlier| earlier.item), item) {
                (None | Some(Item::Broken(_)), _) => {
                    self.declarations
                        .insert(&name.text, Declaration { item, state: Resolution::Waiting });
                }
                (_, Item::Broken(_)) => {}
                _ => {
                    let help = format!(
                        "rename one; to give it a value in a problem, write just `{} = ...`",
                        name.text
                    );
                    self.error(name.span, format!("`{}` is declared twice", name.text), help);
                }
            }
        }
        for (index, setting) in self.job.settings.iter().enumerate() {
            self.settings
                .entry(&setting.name.text)
                .or_default()
                .push((self.job.blocks.len() + index, setting));
        }
        self.refuse_stray_settings();
        self.declare_objects();
        // Operators are named only in rules, so one may share its name with anything else.
        for (_, item) in self.items() {
            if let Item::Operator(operator) = item
                && !self.model.objects.contains(&operator.name.text)
            {
                let state = Resolution::Done(Meaning::Operator, true);
                self.declarations.entry(&operator.name.text).or_insert(Declaration { item, state });
            }
        }
    }

    fn refuse_stray_settings(&mut self) {
        let settable = |item: &Item| !matches!(item, Item::Def(..));
        let all: Vec<&Name> =
            self.settings.values().flatten().map(|(_, setting)| &setting.name).collect();
        for name in all {
            if !self
                .declarations
                .get(name.text.as_str())
                .is_some_and(|declaration| settable(declaration.item))
            {
                let help = match closest(
                    &name.text,
                    self.declarations.keys().copied().filter(|other| *other != name.text),
                ) {
                    _ if ["goal", "illegal", "estimate"].contains(&name.text.as_str()) => {
                        format!("write `{} ...`, without `=`", name.text)
                    }
                    Some(other) => format!("did you mean `{other}`?"),
                    None => format!("declare it first, as in `given {}: int`", name.text),
                };
                self.error(
                    name.span,
                    format!("there is no type, given or state called `{}`", name.text),
                    help,
                );
            }
        }
    }

    /// What a type's members are set to, and in which layer.
    pub(super) fn type_value(
        &self,
        name: &str,
        declared: Option<&'a ast::Expr>,
        layer: usize,
    ) -> Option<(&'a ast::Expr, usize)> {
        let set = self.settings.get(name).and_then(|settings| settings.last());
        set.map(|&(layer, setting)| (&setting.value, layer))
            .or(declared.map(|value| (value, layer)))
    }

    /// An object comes to exist by being listed in a type.
    fn declare_objects(&mut self) {
        // Named types go first, so that it is their order that sets of objects follow.
        let mut items: Vec<_> = self.items().collect();
        items.sort_by_key(|(layer, item)| (*layer, !matches!(item, Item::Type(..))));
        for (layer, item) in items {
            let domains: Vec<&ast::Expr> = match item {
                Item::Type(name, declared) => {
                    if let Some((value, layer)) =
                        self.type_value(&name.text, declared.as_ref(), layer)
                    {
                        self.declare_listed(value, Some(&name.text), layer);
                    }
                    continue;
                }
                Item::Given(table) | Item::State(table) => {
                    table.keys.iter().map(|key| &key.1).chain([&table.domain]).collect()
                }
                Item::Def(_, parameters, _) | Item::Operator(ast::Operator { parameters, .. }) => {
                    parameters.iter().map(|parameter| &parameter.domain).collect()
                }
                Item::World(part) => part.domains(),
                _ => continue,
            };
            domains.into_iter().for_each(|domain| self.declare_listed(domain, None, layer));
        }
    }

    fn declare_listed(&mut self, expr: &'a ast::Expr, home: Option<&'a str>, layer: usize) {
        match &expr.kind {
            Kind::List(members) | Kind::Set(members) => {
                members.iter().for_each(|member| self.declare_object(member, home, layer))
            }
            Kind::Binary(..) | Kind::Optional(_) | Kind::Index(..) | Kind::Tuple(_) => {
                expr.children()
                    .into_iter()
                    .for_each(|child| self.declare_listed(child, home, layer));
            }
            _ => {}
        }
    }

    fn declare_object(&mut self, member: &ast::Expr, home: Option<&'a str>, layer: usize) {
        let name = match &member.kind {
            Kind::Quoted(name) => name,
            Kind::Name(name) => {
                match self.declarations.get(name.as_str()).map(|declaration| declaration.item) {
                    None => name,
                    Some(Item::Given(ast::Table { keys, .. })) if keys.is_empty() => return,
                    Some(_) => {
                        let help =
                            format!("rename it, or write it in quotes everywhere: `\"{name}\"`");
                        return self.error(
                            member.span,
                            format!("`{name}` is already declared as something else"),
                            help,
                        );
                    }
                }
            }
            _ => return,
        };
        if self.model.objects.insert(name.clone()) {
            self.homes.push((home, layer));
        }
    }

    pub(super) fn object_in_sight(&self, name: &str) -> Option<usize> {
        let index = self.model.objects.get_index_of(name)?;
        (self.homes[index].1 != LOWER || self.scope.handing_down).then_some(index)
    }

    pub(super) fn object(&mut self, name: &str, span: Span) -> Option<Typed> {
        let index = self.object_in_sight(name)?;
        let home = self.homes[index].0.filter(|home| !self.resolving.contains(home));
        let gaps = self.scope.gaps;
        let ty = match home.and_then(|home| self.resolve(home, span)) {
            Some(Meaning::Type(ty)) if self.shape(&Ty::Member(ty)) == Ty::Object => Ty::Member(ty),
            _ => Ty::Object,
        };
        // An object is sound even if the rest of its type is not.
        self.scope.gaps = gaps;
        Some(Typed {
            expr: polya_model::Expr::constant(
                polya_model::Value::Object(ObjectId::new(index)),
                span,
            ),
            ty,
        })
    }

    /// What a declared name means; `None` if it is not declared.
    pub(super) fn resolve(&mut self, name: &str, span: Span) -> Option<Meaning> {
        if let Some(reading) = self.reading(name) {
            return Some(reading);
        }
        let (&name, declaration) = self.declarations.get_key_value(name)?;
        let item = declaration.item;
        let (meaning, sound) = match declaration.state.clone() {
            Resolution::Done(Meaning::Def(..), _)
                if self.resolving.contains(&name) && !self.within_defs(name) =>
            {
                self.cycle(name, span)
            }
            Resolution::Done(meaning, sound) => (meaning, sound),
            Resolution::Started => self.cycle(name, span),
            Resolution::Waiting => {
                self.settle(name, Resolution::Started);
                self.resolving.push(name);
                let (meaning, sound) = self.scoped(|checker| match item {
                    Item::Type(name, value) => checker.named_type(name, value.as_ref()),
                    Item::Given(table) if table.drawn.is_some() => checker.draw(table),
                    Item::Given(table) => checker.table(table, false),
                    Item::State(table) => checker.table(table, true),
                    Item::Def(name, parameters, body) => checker.def(name, parameters, body),
                    _ => Meaning::Broken,
                });
                self.resolving.pop();
                let sound = sound && !matches!(meaning, Meaning::Broken);
                self.settle(name, Resolution::Done(meaning.clone(), sound));
                (meaning, sound)
            }
        };
        self.scope.gaps += usize::from(!sound);
        Some(meaning)
    }

    pub(super) fn settle(&mut self, name: &str, state: Resolution) {
        if let Some(declaration) = self.declarations.get_mut(name) {
            declaration.state = state;
        }
    }

    /// Whether only definitions lead from `name` to the present use of it.
    fn within_defs(&self, name: &str) -> bool {
        self.resolving
            .iter()
            .skip_while(|other| **other != name)
            .all(|other| matches!(self.declarations[other].item, Item::Def(..)))
    }

    fn cycle(&mut self, name: &str, span: Span) -> (Meaning, Soundness) {
        let path: Vec<&str> = self
            .resolving
            .iter()
            .copied()
            .skip_while(|other| *other != name)
            .chain([name])
            .collect();
        self.error(
            span,
            format!("`{name}` depends on itself: {}", path.join(" needs ")),
            "give one of these a value that does not use the others",
        );
        (Meaning::Broken, false)
    }

    /// Notes that something was left without a value: an error, unless the job is open.
    pub(super) fn unset(&mut self, what: &str, help: String) {
        self.scope.gaps += 1;
        if !self.job.open {
            let problem = &self.job.blocks[self.job.blocks.len() - 1].name;
            let (by, help) = if self.job.posed {
                ("by ", help.replace("the problem", "it"))
            } else {
                ("", help)
            };
            self.error(problem.span, format!("`{by}{}` does not set `{what}`", problem.text), help);
        }
    }
}
