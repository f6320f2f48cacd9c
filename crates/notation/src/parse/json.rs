//! Data as JSON, which is read by the notation's own parser so that its errors have places.

use super::{Parsed, Parser};
use crate::ast::{Binary, Expr, Kind, Setting};
use crate::lex::Token;
use crate::units;

impl Parser<'_, '_> {
    pub(super) fn data(&mut self) -> Parsed<Vec<Setting>> {
        const EXAMPLE: &str = "data is one JSON object: `{\"name\": value, ...}`";
        if !self.eat_anywhere("{") {
            return self.expected("`{`", EXAMPLE);
        }
        let member = |parser: &mut Self| {
            let name = parser.label(EXAMPLE)?;
            parser.expect(":", EXAMPLE)?;
            Ok(Setting { name, indices: Vec::new(), value: parser.expression()? })
        };
        let settings = self.enclosed("}", |parser| parser.separated("}", member))?;
        self.finish().map(|()| settings)
    }
}

/// The number, quantity or tuple that a string spells. JSON has no other way to write a quantity,
/// nor any key but a name.
pub(super) fn value_in_quotes(token: Token<'_>) -> Option<Kind> {
    let (raw, offset) = token.inside();
    if !raw.starts_with(|c: char| c.is_numeric() || "-$£€(".contains(c)) {
        return None;
    }
    let mut ignored = Vec::new();
    let mut parser = Parser::new(token.span.file, offset, raw, &mut ignored);
    let expr = parser.expression().ok()?;
    parser.finish().ok()?;
    // `"2B"` is more likely a room than two bytes.
    let may_have_unit = raw.contains(|c: char| c.is_whitespace() || "$£€".contains(c));
    (matches!(expr.kind, Kind::Tuple(_)) || is_amount(&expr, may_have_unit)).then_some(expr.kind)
}

fn is_amount(expr: &Expr, may_have_unit: bool) -> bool {
    match &expr.kind {
        Kind::Literal(_) => true,
        Kind::Quantity(_, unit) => may_have_unit && units::built_in(&unit.text).is_some(),
        Kind::Negate(inner) => is_amount(inner, may_have_unit),
        Kind::Binary(Binary::Divide, above, below) => {
            let per_unit = may_have_unit && below.name().and_then(units::built_in).is_some();
            !matches!(above.kind, Kind::Binary(..))
                && is_amount(above, may_have_unit)
                && (per_unit || is_amount(below, may_have_unit))
        }
        _ => false,
    }
}
