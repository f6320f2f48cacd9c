//! Errors and warnings that a person or a model can repair the input from.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub span: Span,
    pub severity: Severity,
    pub message: String,
    /// The suggested repair.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { span, severity: Severity::Error, message: message.into(), help: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message with the source line under it, as plain text.
    pub fn render(&self, sources: &Sources) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let text = sources.text(self.span.file);
        // One line is enough to find the place, however long the construct.
        let start = (self.span.start as usize).min(text.len());
        let marked = sources.snippet(self.span).lines().next().unwrap_or("");
        // The renderer indexes all that it is given. At the end of a text it shows the line before.
        let (before, after) = text.as_bytes().split_at(start);
        let breaks = before.iter().enumerate().rev().filter(|(_, byte)| **byte == b'\n');
        let from = breaks.map(|(at, _)| at + 1).nth(1).unwrap_or(0);
        let to =
            after.iter().position(|&byte| byte == b'\n').map_or(text.len(), |at| start + at + 1);
        let snippet = Snippet::source(&text[from..to])
            .line_start(sources.place(Span::new(self.span.file, from..from)).line)
            .path(sources.name(self.span.file))
            .annotation(AnnotationKind::Primary.span(start - from..start - from + marked.len()));
        let mut group = Group::with_title(level.primary_title(&self.message)).element(snippet);
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(crate::printable(help)));
        }
        Renderer::plain().render(&[group])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_the_place_and_the_repair() {
        let mut sources = Sources::default();
        let file = sources.add("a.space", "one\né two\n");
        let span = Span::new(file, 7..10);
        let text = Diagnostic::error(span, "bad").help("mend it").render(&sources);
        assert!(text.contains("a.space:2:3") && text.contains("^^^"), "{text}");
        assert!(text.contains("help: mend it"), "{text}");
        assert_eq!((sources.place(span).line, sources.place(span).column), (2, 3));
    }
}
