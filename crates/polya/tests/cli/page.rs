//! `--report`.

use crate::{Folder, mentions};

const MARKED: &str = r#"problem p { state b: bool = False; operator go() "<script>x</script>" { b = True }; goal b }"#;

#[test]
fn each_command_writes_one_page_in_which_text_stays_text() {
    let folder = Folder::with(&[("a.space", MARKED)]);
    for (command, says) in
        [("solve", "Proved cheapest"), ("act", "<td>adopt</td>"), ("assess", "<td>capable</td>")]
    {
        folder.text(&[command, "a.space", "--report", "out.html"]);
        let page = folder.read("out.html");
        assert!(page.contains(says) && page.contains("&lt;script&gt;"), "{page}");
        assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("href="));
    }
}

#[test]
fn it_replaces_neither_an_input_nor_on_an_error_an_earlier_page() {
    let folder =
        Folder::with(&[("a.space", MARKED), ("bad.space", "space {"), ("out.html", "earlier")]);
    mentions(
        &folder.json(&["solve", "a.space", "--report", "a.space"], "error")["message"],
        "is an input",
    );
    folder.json(&["solve", "bad.space", "--report", "out.html"], "error");
    assert_eq!(
        (folder.read("a.space").as_str(), folder.read("out.html").as_str()),
        (MARKED, "earlier")
    );
}
