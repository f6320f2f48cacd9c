//! Lists laid out on one line where they fit, and else with one item a line.

const WIDTH: usize = 100;

pub struct Text {
    /// All of a word, or what comes before a list's items.
    head: String,
    items: Option<Vec<Text>>,
    /// Its length on one line.
    width: usize,
}

pub fn word(text: impl Into<String>) -> Text {
    let head = text.into();
    Text { width: head.len(), head, items: None }
}

pub fn list(head: impl AsRef<str>, items: impl IntoIterator<Item = Text>) -> Text {
    let (head, items) = (format!("({}", head.as_ref()), items.into_iter().collect::<Vec<_>>());
    let width = head.len() + items.iter().map(|item| 1 + item.width).sum::<usize>() + 1;
    Text { head, items: Some(items), width }
}

impl Text {
    /// It must not be the last item of a list.
    pub fn comment(text: &str) -> Text {
        word(format!("; {}", text.split_whitespace().collect::<Vec<_>>().join(" "))).broken()
    }

    /// Never shares a line with its neighbours.
    pub fn broken(self) -> Text {
        Text { width: self.width + WIDTH, ..self }
    }

    pub fn after(self, keyword: &str) -> Text {
        Text {
            head: format!("{keyword} {}", self.head),
            width: keyword.len() + 1 + self.width,
            ..self
        }
    }

    pub fn render(self) -> String {
        let mut text = String::new();
        self.broken().write(0, &mut text);
        text + "\n"
    }

    fn write(&self, indent: usize, out: &mut String) {
        out.push_str(&self.head);
        let Some(items) = &self.items else { return };
        for item in items {
            if indent + self.width <= WIDTH {
                out.push(' ');
            } else {
                out.push('\n');
                out.extend(std::iter::repeat_n(' ', (indent + 2).min(WIDTH / 2)));
            }
            item.write((indent + 2).min(WIDTH / 2), out);
        }
        out.push(')');
    }
}
