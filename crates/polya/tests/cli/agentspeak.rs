//! `polya act` on AgentSpeak. The language itself is tested in its own crate.

use serde_json::json;

use crate::{Folder, in_repository, mentions};

#[test]
fn a_project_runs_and_its_output_has_no_names() {
    let (folder, project) = (Folder::with(&[]), in_repository("examples/agentspeak/auction.mas2j"));
    let project = project.to_str().unwrap();
    let report = folder.json(&["act", project], "ok");
    let lines =
        ["I bought the vase for 40.", "I bought the clock for 70.", "The lamp had too few bids."];
    assert_eq!((&report["output"], &report["trace"]), (&json!(lines), &json!([])));
    let (text, _) = folder.text(&["act", project]);
    assert_eq!(text, format!("[bob] {}\n[ann] {}\n[seller] {}\n", lines[0], lines[1], lines[2]));
    let (text, _) = folder.text(&["act", project, "--trace"]);
    assert!(
        text.contains("seller  drop    +!close(lamp,[]): it failed: there is no applicable"),
        "{text}"
    );
}

#[test]
fn each_ending_has_its_status() {
    let folder = Folder::with(&[
        ("bad.asl", "!g.\n+!g <- .print(a) .print(b)."),
        ("stop.asl", "!g. +!g <- .stopMAS(0, 1)."),
        ("spin.asl", "!g. +!g <- .print(\"a\\nb\"); !g."),
    ]);
    let place = &folder.json(&["act", "bad.asl"], "error")["diagnostics"][0];
    assert_eq!(
        [&place["file"], &place["line"], &place["column"]],
        [&json!("bad.asl"), &json!(2), &json!(18)]
    );
    folder.json(&["act", "stop.asl"], "failed");
    mentions(&folder.json(&["act", "none.asl"], "error")["message"], "Cannot read none.asl");
    let report = folder.json(&["act", "spin.asl", "--steps", "1"], "limit");
    assert_eq!((&report["limit"], &report["output"]), (&json!("steps"), &json!(["a", "b"])));
    assert_eq!(
        folder.json(&["act", "spin.asl", "--memory-limit", "1M"], "limit")["limit"],
        "memory"
    );
}

#[test]
fn a_goal_without_a_plan_is_planned_in_a_space() {
    let courier = in_repository("examples/agentspeak/courier.asl");
    let report = Folder::with(&[]).json(&["act", courier.to_str().unwrap()], "ok");
    let output = report["output"].as_array().unwrap();
    assert_eq!(
        (output.len(), &output[1], &output[9]),
        (10, &json!("Taking the tea."), &json!("Done, in the kitchen."))
    );
}

const DOORS: &str = "space doors {
  type Door = [front, back]
  state open[Door]: bool = False
  state unlocked: bool = False
  def draught() = open[front] and open[back]
  operator unlock() { unlocked = True }
  operator push(d: Door) { require unlocked; open[d] = True }
  goal open[back]
}";

#[test]
fn goals_name_entries_definitions_or_the_space() {
    let agent = "{ space(\"doors.space\") } !main.
        +!main <- !doors; !show; !draught; !show; !try(~unlocked); !try(open(side)); !try(fly).
        +!show <- .setof(D, open(D), Open); .print(Open).
        +!try(G) <- !G.
        -!try(_)[error_msg(M)] <- .print(M).";
    let report =
        Folder::with(&[("a.asl", agent), ("doors.space", DOORS)]).json(&["act", "a.asl"], "ok");
    let output = &report["output"];
    assert_eq!([&output[0], &output[1]], ["[back]", "[back,front]"]);
    mentions(&output[2], "in doors.space no plan exists");
    mentions(&output[3], "side is not in");
    assert_eq!(output[4], "there is no relevant plan for +!fly");
}

/// Keeps what was done in a file, and dies in the first `push` if there is a file `doom`.
#[cfg(unix)]
const ENVIRONMENT: &str = r#"
touch done
while read -r line; do
  id=$(echo "$line" | sed 's/.*"id":"\([^"]*\)".*/\1/')
  case $line in
    *'"observe"'*)
      has() { grep -q "$1" done && echo true || echo false; }
      echo "{\"percepts\": [\"weather(fine)\"], \"state\": {\"unlocked\": $(has unlock), \"open\": {\"back\": $(has back)}}}";;
    *'"query"'*) echo "{\"id\": \"$id\", \"status\": \"done\"}";;
    *jump*) echo "{\"id\": \"$id\", \"status\": \"failed\", \"message\": \"too high\"}";;
    *) echo "$line" >> done
       case $line in *push*) rm doom 2>/dev/null && exit;; esac
       echo "{\"id\": \"$id\", \"status\": \"done\"}";;
  esac
done
"#;

#[cfg(unix)]
#[test]
fn a_run_in_an_environment_resumes_without_repeating_an_action() {
    let agent = "{ space(\"doors.space\") } !main.
        +!main <- ?weather(W)[source(percept)]; .print(W); !open(back); jump.
        -!main[error_msg(M)] <- .print(M).
        +open(D) <- .print(D).";
    let folder = Folder::with(&[
        ("a.asl", agent),
        ("doors.space", DOORS),
        ("env.sh", ENVIRONMENT),
        ("doom", ""),
    ]);
    let command = ["act", "a.asl", "--env", "sh env.sh", "--journal", "journal"];
    mentions(&folder.json(&command, "error")["message"], "without answering `act`");
    let report = folder.json(&command, "ok");
    assert_eq!(report["output"], json!(["fine", "back", "the action jump failed: too high"]));
    assert_eq!(folder.read("done").lines().count(), 2);

    folder.write("a.asl", "!main. +!main <- jump.");
    mentions(&folder.json(&command, "error")["message"], "do not do what the journal says");
}
