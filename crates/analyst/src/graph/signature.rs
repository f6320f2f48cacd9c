//! The names of a draft without its meaning, so that another opinion can be independent of it.

use polya_model::{Style, TypeId};
use polya_notation::{Declaration, DeclarationKind as Kind};

use crate::draft::Draft;

fn header<'a>(draft: &'a Draft, declaration: &Declaration) -> &'a str {
    draft.sources.snippet(declaration.header.unwrap_or(declaration.span)).trim_end()
}

fn units(draft: &Draft) -> String {
    let inner = draft.blocks().into_iter().flat_map(|block| &block.items);
    let units = draft.document.outline().chain(inner).filter(|item| item.kind == Kind::Unit);
    units.map(|unit| format!("{}\n", draft.sources.snippet(unit.span))).collect()
}

/// The declarations, settings and operators' headers: no body, definition, rule or goal.
pub fn without_rules(draft: &Draft) -> String {
    let mut text = units(draft);
    for block in draft.blocks() {
        text += &format!("{} {{\n", header(draft, block));
        for item in &block.items {
            // The comment beside a declaration says what its values mean.
            let rest = &draft.sources.text(item.span.file)[item.span.end as usize..];
            let comment = rest.lines().next().filter(|rest| rest.trim_start().starts_with('#'));
            let end = match item.kind {
                Kind::Type | Kind::Given | Kind::State | Kind::Setting => comment.unwrap_or(""),
                Kind::Operator => " { ... }",
                _ => continue,
            };
            text += &format!("  {}{end}\n", header(draft, item));
        }
        text += "}\n";
    }
    text
}

/// Only the objects and the operators' headers: what a plan is written in.
pub fn shared(draft: &Draft) -> String {
    let (model, mut text) = (draft.model(), units(draft));
    for (index, ty) in model.types.iter().enumerate() {
        if let Some(name) = &ty.name {
            text +=
                &format!("type {name} = {}\n", model.show_members(TypeId::new(index), Style::Code));
        }
    }
    let items = draft.blocks().into_iter().flat_map(|block| &block.items);
    for operator in items.filter(|item| item.kind == Kind::Operator) {
        text += &format!("{} {{ ... }}\n", header(draft, operator));
    }
    text
}
