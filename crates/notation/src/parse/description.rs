//! The description of an operator.

use polya_base::Span;

use super::Parser;
use crate::ast::Piece;
use crate::lex;

impl Parser<'_, '_> {
    /// Text with `{expression}` in it, as in Python's f-strings.
    pub(super) fn description(&mut self) -> Vec<Piece> {
        let token = self.next();
        let (whole, offset) = token.inside();
        let text = |raw: &str| Piece::Text(lex::unescape(raw).replace("}}", "}"));
        let (mut pieces, mut rest) = (Vec::new(), whole);
        while let Some((before, after)) = rest.split_once('{') {
            pieces.push(text(before));
            if let Some(after) = after.strip_prefix('{') {
                pieces.push(text("{"));
                rest = after;
                continue;
            }
            let mut open = 1;
            let end = after.find(|c| {
                open += i32::from(c == '{') - i32::from(c == '}');
                open == 0
            });
            let start = offset + whole.len() - after.len();
            let Some(end) = end.filter(|&end| !after[..end].trim().is_empty()) else {
                let brace = Span::new(token.span.file, start - 1..start);
                drop(self.fail::<()>(
                    brace,
                    "this `{` needs an expression and a `}`",
                    "write `{name}`, or `{{` for a plain brace",
                ));
                return pieces;
            };
            let mut inner = Parser::new(token.span.file, start, &after[..end], self.diagnostics);
            pieces.extend(
                inner.expression().and_then(|expr| inner.finish().map(|()| Piece::Value(expr))),
            );
            rest = &after[end + 1..];
        }
        pieces.push(text(rest));
        pieces
    }
}
