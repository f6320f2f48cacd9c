//! `polya fmt`.

use crate::{Folder, mentions};

#[test]
fn it_keeps_comments_and_line_endings_and_leaves_a_bad_file_alone() {
    let (untidy, bad) = ("space s{\r\ngoal 1==1 # Yes.\r\n}", "space s { goal (");
    let folder = Folder::with(&[("all/a.space", untidy), ("bad.space", bad)]);
    mentions(&folder.json(&["fmt", "all", "--check"], "failed")["files"], "a.space");
    assert_eq!(folder.read("all/a.space"), untidy);
    assert_eq!(folder.json(&["fmt", "bad.space", "all"], "error")["diagnostics"][0]["line"], 1);
    assert_eq!(folder.read("all/a.space"), "space s {\r\n  goal 1 == 1  # Yes.\r\n}\r\n");
    assert_eq!(folder.read("bad.space"), bad);
    folder.json(&["fmt", "all", "--check"], "ok");
}
