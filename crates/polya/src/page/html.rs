//! Builds the page. Markup is always a literal, and every other string is escaped.

use polya_base::printable;

const HEAD: &str = "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
    <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
    <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n";

pub struct Html(String);

impl Html {
    pub fn new(title: &str) -> Html {
        let mut html = Html(format!("{HEAD}<style>\n{}</style>\n", include_str!("page.css")));
        html.element("title", title);
        html.element("h1", title);
        html
    }

    fn text(&mut self, text: &str) {
        self.0 += &printable(&text.replace("\r\n", "\n"))
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;");
    }

    fn element(&mut self, tag: &'static str, text: &str) {
        self.0 += &format!("<{tag}>");
        self.text(text);
        self.0 += &format!("</{tag}>\n");
    }

    pub fn notice(&mut self, tone: &'static str, text: &str) {
        self.0 += &format!("<p class=\"{tone}\">");
        self.text(text);
        self.0 += "</p>\n";
    }

    pub fn list(&mut self, heading: &str, lines: &[String]) {
        if !lines.is_empty() {
            self.element("h2", heading);
            self.0 += "<ul>\n";
            lines.iter().filter(|line| !line.is_empty()).for_each(|line| self.element("li", line));
            self.0 += "</ul>\n";
        }
    }

    pub fn table(&mut self, heading: &str, rows: impl FnOnce(&mut Html)) {
        self.element("h2", heading);
        self.0 += "<div><table>\n";
        rows(self);
        self.0 += "</table></div>\n";
    }

    pub fn row(&mut self, cell: &'static str, cells: impl IntoIterator<Item: AsRef<str>>) {
        self.0 += "<tr>";
        cells.into_iter().for_each(|text| self.element(cell, text.as_ref()));
        self.0 += "</tr>\n";
    }

    pub fn folded(&mut self, summary: &str, text: &str) {
        self.0 += "<details>";
        self.element("summary", summary);
        self.element("pre", text);
        self.0 += "</details>\n";
    }

    pub fn finish(mut self) -> String {
        self.element("footer", concat!("polya ", env!("CARGO_PKG_VERSION")));
        self.0 + "</html>\n"
    }
}
