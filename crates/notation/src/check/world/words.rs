//! `words` blocks.

use std::ops::RangeInclusive;

use polya_base::{Span, count};
use polya_model::{ExprKind, Measure, Piece, Sense, Word, WordKind};

use crate::ast::world::{self as ast, Part};
use crate::check::operator::Operators;
use crate::check::{Checker, Ty};

/// How many parameters a kind takes, and a line to copy.
fn usage(kind: WordKind) -> (RangeInclusive<usize>, &'static str) {
    match kind {
        WordKind::Name => (0..=0, r#"name "Homer" = homer"#),
        WordKind::Noun => (1..=1, r#"noun "cube" (x: Thing) = shape[x] == cube"#),
        WordKind::Adjective => (0..=1, r#"adjective "open" opposite "shut" (d: Door) = open[d]"#),
        WordKind::Scale => (0..=1, r#"scale "tall" opposite "short" (x: Thing) = height[x]"#),
        WordKind::Attribute => (0..=1, r#"attribute "colour" (x: Thing) = colour[x]"#),
        WordKind::Preposition => (1..=2, r#"preposition "on" (x: Thing, y: Thing) = on[x] == y"#),
        WordKind::Verb => (1..=2, r#"verb "support" (x: Thing, y: Thing) = on[y] == x"#),
        WordKind::Action => (0..=4, r#"action "pick up {x}" (x: Thing) do lift(x)"#),
        WordKind::Group => (0..=0, r#"group "stack" by "on""#),
        WordKind::Clock => (0..=0, r#"clock "Monday 9:00 am""#),
        WordKind::Draw => (0..=2, r#"draw "{x}" (x: Thing) = (column[x], row[x])"#),
    }
}

fn is_text(phrase: &[Piece], wanted: &str) -> bool {
    matches!(phrase, [Piece::Text(text)] if text == wanted)
}

impl Checker<'_> {
    pub(super) fn words(&mut self, operators: &Operators<'_>) {
        let mut links = Vec::new();
        for (_, part) in self.parts() {
            let Part::Words(words) = part else { continue };
            for word in words {
                let (checked, _) = self.scoped(|checker| checker.word(word, operators));
                self.model.world.words.push(checked);
                if let ast::Sense::Chain(link) = &word.sense {
                    links.push(link);
                }
            }
        }
        for link in links {
            let joins = |word: &Word| {
                (word.kind, word.parameters.len()) == (WordKind::Preposition, 2)
                    && is_text(&word.phrases[0], &link.text)
            };
            if !self.model.world.words.iter().any(joins) {
                let message = format!("no preposition's first phrase is \"{}\"", link.text);
                self.misworded(link.span, message, WordKind::Preposition);
            }
        }
    }

    fn misworded(&mut self, span: Span, message: impl Into<String>, kind: WordKind) {
        self.error(span, message, format!("write, for example, `{}`", usage(kind).1));
    }

    fn word(&mut self, word: &ast::Word, operators: &Operators<'_>) -> Word {
        let ast::Word { kind, span, .. } = *word;
        let parameters = self.parameters(&word.parameters);
        if kind != WordKind::Action {
            self.require_finite(&parameters);
        }
        if !usage(kind).0.contains(&parameters.len()) {
            let number = count(parameters.len() as u64, "parameter");
            self.misworded(span, format!("`{}` cannot have {number}", kind.keyword()), kind);
        }
        let [phrases, opposites]: [Vec<_>; 2] = [&word.phrases, &word.opposites]
            .map(|all| all.iter().map(|phrase| self.description(phrase)).collect());
        let has_opposites = matches!(
            kind,
            WordKind::Adjective | WordKind::Scale | WordKind::Preposition | WordKind::Verb
        );
        if !opposites.is_empty() && !has_opposites {
            self.misworded(span, format!("`{}` has no `opposite`", kind.keyword()), kind);
        }
        let mut all = phrases.iter().chain(&opposites);
        if let Some(fault) = all.find_map(|phrase| fault(kind, phrase, parameters.len())) {
            self.misworded(span, fault, kind);
        }
        let sense = self.sense(word, operators);
        if let Sense::Value(expr, _) = &sense
            && let Some((name, span)) = self.draw_read(expr, |_| true)
        {
            let message = format!("a word cannot read `{name}`, which is drawn at every step");
            self.error(span, message, "read the state");
        }
        Word { kind, phrases, opposites, parameters, sense, span }
    }

    fn sense(&mut self, word: &ast::Word, operators: &Operators<'_>) -> Sense {
        use WordKind::*;
        match (word.kind, &word.sense) {
            (Noun | Adjective | Preposition | Verb | Clock, ast::Sense::Told) => Sense::Told,
            (Noun | Adjective | Preposition | Verb | Action, ast::Sense::Value(expr)) => {
                Sense::Value(self.condition(expr), Measure::Pure)
            }
            (Name | Scale | Attribute | Draw, ast::Sense::Value(expr)) => {
                let typed = match word.kind {
                    Scale => self.expr_as(expr, &Ty::Number(None)),
                    _ => self.expr(expr),
                };
                if word.kind == Name {
                    self.is_static(&typed.expr);
                }
                if word.kind == Draw && !self.is_figure(&typed.ty) {
                    let message =
                        "expected `(column, row)`, `(column, row, width, height)` or `None`";
                    self.misworded(expr.span, message, Draw);
                }
                Sense::Value(typed.expr, self.measure(&typed.ty))
            }
            (Action, ast::Sense::Step(name, arguments)) => {
                let all: Vec<_> = self.model.operators.iter().map(|o| o.name.clone()).collect();
                self.find(name, "operator", &all);
                let Some(&id) = operators.get(name.text.as_str()) else { return Sense::Told };
                let types: Vec<_> =
                    self.model[id].parameters.iter().map(|each| Ty::of(&each.domain)).collect();
                if types.len() != arguments.len() {
                    let number = count(types.len() as u64, "argument");
                    self.misworded(name.span, format!("`{}` takes {number}", name.text), Action);
                }
                let mut checked = Vec::new();
                for (argument, ty) in arguments.iter().zip(&types) {
                    checked.push(self.expr_as(argument, ty).expr);
                    self.is_static(&checked[checked.len() - 1]);
                }
                Sense::Step(id, checked)
            }
            (Group, ast::Sense::Chain(link)) => Sense::Chain(link.text.clone()),
            (kind, _) => {
                let message = format!("this is not how `{}` says what it means", kind.keyword());
                self.misworded(word.span, message, kind);
                Sense::Told
            }
        }
    }

    fn is_figure(&self, ty: &Ty) -> bool {
        match self.shape(ty) {
            Ty::Optional(inner) => self.is_figure(&inner),
            Ty::Tuple(parts) => {
                let is_number = |part| matches!(self.shape(part), Ty::Number(_) | Ty::Unknown);
                [2, 4].contains(&parts.len()) && parts.iter().all(is_number)
            }
            other => other == Ty::Unknown,
        }
    }
}

/// What is wrong with a phrase.
fn fault(kind: WordKind, phrase: &[Piece], parameters: usize) -> Option<&'static str> {
    let slot = |piece: &Piece| match piece {
        Piece::Value(expr, _) => match expr.kind {
            ExprKind::Local(local) => Some(local.index()),
            _ => Some(usize::MAX),
        },
        Piece::Text(_) => None,
    };
    let mut slots: Vec<_> = phrase.iter().filter_map(slot).collect();
    slots.sort();
    match (kind, phrase.first()) {
        (WordKind::Draw, _) => None,
        (_, Some(Piece::Text(text))) if !text.contains(char::is_alphanumeric) => {
            Some("a phrase must start with a word")
        }
        (WordKind::Action, _) if !slots.iter().copied().eq(0..parameters) => {
            Some("each phrase of an action has each parameter once, in braces")
        }
        (WordKind::Action, _) => None,
        _ => (!slots.is_empty()).then_some("only the phrases of `action` and `draw` have braces"),
    }
}
