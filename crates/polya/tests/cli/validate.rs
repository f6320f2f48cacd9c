use crate::{Folder, JUGS, in_repository, mentions};

#[test]
fn what_solve_writes_is_valid() {
    let folder = Folder::with(&[]);
    for entry in std::fs::read_dir(in_repository("examples")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            continue;
        }
        let solved = folder
            .command(&["solve", path.to_str().unwrap(), "--json", "--plan-file", "a.plan"])
            .output()
            .unwrap();
        if solved.status.code() == Some(1) {
            continue;
        }
        folder.write("a.json", &solved.stdout);
        for plan in ["a.plan", "a.json"] {
            let report = folder.json(&["validate", path.to_str().unwrap(), "--plan", plan], "ok");
            assert_eq!(report["cost"], crate::report(&solved, "solved")["cost"]);
        }
    }
}

#[test]
fn the_first_failure_is_named_with_its_reason() {
    let folder = Folder::with(&[("a.space", JUGS)]);
    for (plan, step, reason) in [
        ("(fill large)\n(FILL Large)\n(fly)", Some(2), "amount[j] < capacity[j]"),
        ("; a comment\nfill(large)\n(fil small)", Some(2), "no operator called `fil`"),
        ("(fill huge)", Some(1), "`huge`"),
        ("(pour large)", Some(1), "2 arguments"),
        ("(fill large)", None, "the goal is not reached"),
        ("", None, "the goal is not reached"),
    ] {
        folder.write("a.plan", plan);
        let report = folder.json(&["validate", "a.space", "--plan", "a.plan"], "failed");
        assert_eq!(report["failed_step"].as_u64(), step);
        mentions(&report["message"], reason);
    }
    folder.write("a.plan", "{\"status\": \"unsolvable\", \"plan\": null}");
    folder.json(&["validate", "a.space", "--plan", "a.plan"], "error");
}
