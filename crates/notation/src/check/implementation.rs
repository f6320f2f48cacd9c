//! `by`: the upper side of an operator that another space implements.

use polya_base::Span;
use polya_model::{
    Binding, Clause, Comprehension, Datum, Expr, ExprKind, Function, Gather, Implementation,
    Interpreter, Pattern,
};
use rustc_hash::FxHashSet;

use super::place::Part;
use super::{Checker, Ty, Typed};
use crate::ast::{self, Brackets, Item, Kind};
use crate::hierarchy::literal;

/// The layer of an object that only a lower space, or a `by`, lists.
pub const LOWER: usize = usize::MAX;

/// What a step will hand down, and what stands for it until then.
type Handed = (Datum, ast::Expr);

fn walk<'e>(roots: impl IntoIterator<Item = &'e ast::Expr>) -> impl Iterator<Item = &'e ast::Expr> {
    let mut pending: Vec<_> = roots.into_iter().collect();
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(next.children());
        Some(next)
    })
}

fn word(expr: &ast::Expr) -> Option<&str> {
    if let Kind::Name(name) | Kind::Quoted(name) = &expr.kind { Some(name) } else { None }
}

fn sets_type(lower: &ast::Block, setting: &ast::Setting) -> bool {
    lower.items.iter().any(|item| matches!(item, Item::Type(n, _) if n.text == setting.name.text))
}

/// The names that the lower space, or a setting of one of its types, lists.
fn listed<'e>(lower: &'e ast::Block, by: &'e ast::By) -> FxHashSet<&'e str> {
    let declared = lower.items.iter().flat_map(|item| match item {
        Item::Type(_, members) => members.iter().collect(),
        Item::Given(table) | Item::State(table) => {
            table.keys.iter().map(|key| &key.1).chain([&table.domain]).collect()
        }
        _ => Vec::new(),
    });
    let set = by.settings.iter().filter(|each| sets_type(lower, each)).map(|each| &each.value);
    let lists =
        walk(declared.chain(set)).filter(|e| matches!(e.kind, Kind::List(_) | Kind::Set(_)));
    lists.flat_map(ast::Expr::children).filter_map(word).collect()
}

impl Checker<'_> {
    pub(super) fn implementation(&mut self, operator: &ast::Operator) -> Option<Implementation> {
        let mut all = operator.implementations();
        let by = all.next()?;
        for extra in all {
            let help = "split it into two operators";
            self.error(extra.span, "an operator can have only one `by`", help);
        }
        // The document reports a missing space.
        let lower = *self.job.spaces.iter().find(|space| space.name.text == by.space.text)?;
        self.declare_lower_objects(lower, by);
        let body = self.scope.mark();
        self.scope.handing_down = true;
        let (mut settings, mut items) = (Vec::new(), Vec::new());
        for setting in &by.settings {
            let (keys, indices) = setting.indices.iter().map(|key| self.handed(key)).unzip();
            let (value, probe) = self.handed(&setting.value);
            if sets_type(lower, setting)
                && walk([&probe]).any(|part| matches!(part.kind, Kind::Placeholder(_)))
            {
                items.push(Item::LostObjects);
            }
            let name = setting.name.clone();
            let span = name.span.to(setting.value.span);
            settings.push(Binding { name: name.text.clone(), keys, value, span });
            items.push(Item::Setting(ast::Setting { name, indices, value: probe }));
        }
        self.scope.handing_down = false;
        self.probes.push(ast::Block::posed(by.space.clone(), items));
        let checked = Implementation { space: by.space.text.clone(), settings, span: by.span };
        let is_let = |expr: &&Expr| {
            matches!(expr.kind, ExprKind::Local(id) if id.index() >= operator.parameters.len())
                && body.outer_local(expr).is_some()
        };
        for used in checked.expressions().into_iter().flat_map(Expr::walk).filter(is_let) {
            let help = "write the expression out, or name it with `def`";
            let message = "a `by` reads the state before the step, so it cannot use a `let`";
            self.error(used.span, message, help);
        }
        Some(checked)
    }

    fn declare_lower_objects(&mut self, lower: &ast::Block, by: &ast::By) {
        let listed = listed(lower, by);
        let written = by.settings.iter().flat_map(|each| each.indices.iter().chain([&each.value]));
        let mut names: Vec<_> = walk(written).filter_map(|e| Some((e.span, word(e)?))).collect();
        names.sort();
        for (_, name) in names {
            if listed.contains(name) && self.model.objects.insert(name.to_owned()) {
                self.homes.push((None, LOWER));
            }
        }
    }

    fn handed(&mut self, expr: &ast::Expr) -> Handed {
        let span = expr.span;
        if let Some(part) = self.table_part(expr) {
            let pairs = self.nested(|checker| checker.pairs(&part));
            return self.handed_pairs(pairs, span);
        }
        match &expr.kind {
            Kind::Dict(pairs) => {
                let pair = |(key, value): &(_, _)| {
                    let (key, value) = polya_base::deep(|| (self.handed(key), self.handed(value)));
                    ((key.0, value.0), (key.1, value.1))
                };
                let (entries, probes) = pairs.iter().map(pair).unzip();
                (Datum::Entries(entries), ast::Expr::new(Kind::Dict(probes), span))
            }
            Kind::Comprehension(Brackets::Dict, pair, clauses) => {
                let pairs = self.gather(Gather::List, pair, clauses, span);
                self.handed_pairs(pairs, span)
            }
            _ => {
                let mark = self.scope.mark();
                let Typed { expr, ty } = self.expr(expr);
                let probe = self.probe(&expr, &ty, self.scope.sound_since(mark));
                (Datum::Value(expr, self.measure(&ty)), probe)
            }
        }
    }

    fn handed_pairs(&mut self, pairs: Typed, span: Span) -> Handed {
        let types = self.unpacked(&pairs.ty, 2, span);
        let entry = (self.placeholder(&types[0], span), self.placeholder(&types[1], span));
        let probe = ast::Expr::new(Kind::Dict(vec![entry]), span);
        (Datum::Pairs(pairs.expr, self.measure(&pairs.ty)), probe)
    }

    /// `[(k, table[k]) for k in Key]`, with the type of its element.
    fn pairs(&mut self, part: &Part) -> Typed {
        let span = part.span;
        let (mut clauses, mut keys) = (Vec::new(), Vec::new());
        for &ty in &part.rest {
            let local = self.scope.bind("", Ty::Member(ty), false);
            let members = Expr::new(ExprKind::Members(ty), span);
            clauses.push(Clause::For(Pattern::Name(local, "k".into()), members));
            keys.push(Expr::new(ExprKind::Local(local), span));
        }
        let whole = Part {
            keys: [&part.keys[..], &keys].concat(),
            rest: Vec::new(),
            entry: part.entry.clone(),
            ..*part
        };
        let value = self.entry(&whole, &[]);
        let key = match part.rest[..] {
            [only] => Typed { expr: keys.remove(0), ty: Ty::Member(only) },
            _ => {
                let ty = Ty::Tuple(part.rest.iter().copied().map(Ty::Member).collect());
                Typed::apply(Function::MakeTuple, keys, ty, span)
            }
        };
        let element = Expr::apply(Function::MakeTuple, [key.expr, value.expr], span);
        let all = Comprehension { gather: Gather::List, element, clauses };
        Typed::new(ExprKind::Comprehension(all.into()), Ty::Tuple(vec![key.ty, value.ty]), span)
    }

    /// The value if it is written out. Any other may be guarded by a `require`, so only its type
    /// can be held against the lower space before a step is taken.
    fn probe(&self, expr: &Expr, ty: &Ty, sound: bool) -> ast::Expr {
        use ExprKind::{Apply, Constant, Quantity};
        let written =
            expr.walk().all(|e| matches!(e.kind, Constant(..) | Quantity(..) | Apply(..)));
        let interpreter = Interpreter::new(&self.model, self.budget);
        let value = (written && sound).then(|| interpreter.evaluate(expr, &[], &[]).ok());
        match (value.flatten(), &expr.kind, ty) {
            (_, Quantity(number, unit), _) => {
                ast::Expr::new(Kind::Amount(*number, (**unit).clone().into()), expr.span)
            }
            (Some(value), ..) => literal(&self.model, &value, &self.measure(ty), expr.span),
            // A list may set a table by position, which takes its length.
            (None, Apply(Function::MakeList, items), Ty::List(element)) => {
                let item = |item| polya_base::deep(|| self.probe(item, element, sound));
                ast::Expr::new(Kind::List(items.iter().map(item).collect()), expr.span)
            }
            _ => self.placeholder(ty, expr.span),
        }
    }

    fn placeholder(&self, ty: &Ty, span: Span) -> ast::Expr {
        ast::Expr::new(Kind::Placeholder(self.portable(ty)), span)
    }

    /// The type without this space's own types, which mean nothing in another.
    fn portable(&self, ty: &Ty) -> Ty {
        match ty {
            Ty::Member(id) => self.portable(&self.member_types[id.index()]),
            Ty::Optional(inner) => self.portable(inner).optional(),
            Ty::List(inner) => Ty::List(self.portable(inner).into()),
            Ty::Set(inner) => Ty::Set(self.portable(inner).into()),
            Ty::Tuple(parts) => Ty::Tuple(parts.iter().map(|part| self.portable(part)).collect()),
            _ => ty.clone(),
        }
    }
}
