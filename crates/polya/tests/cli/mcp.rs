use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::{ENDLESS, Folder, JUGS, mentions};

/// A client on the server's standard input and output.
struct Client {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    /// What each request carries in the stateless protocol.
    meta: Value,
    id: u64,
}

impl Client {
    fn spawn(folder: &Folder, flags: &[&str], meta: Value) -> Client {
        let mut command = folder.command(&[&["mcp"], flags].concat());
        command.env("POLYA_MODEL", "manual:asked").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        Client { server, lines, meta, id: 0 }
    }

    fn stateless(folder: &Folder, flags: &[&str]) -> Client {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        });
        Client::spawn(folder, flags, meta)
    }

    fn write(&mut self, line: impl std::fmt::Display) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn send(&mut self, method: &str, mut params: Value) {
        self.id += 1;
        params["_meta"] = self.meta.clone();
        self.write(json!({"jsonrpc": "2.0", "id": self.id, "method": method, "params": params}));
    }

    fn receive(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().expect("a message").unwrap()).unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        let reply = self.receive();
        assert_eq!(reply["id"], self.id, "{reply:#}");
        reply
    }

    /// The report of a tool, which must have this status.
    #[track_caller]
    fn call(&mut self, name: &str, arguments: Value, status: &str) -> Value {
        let reply = self.request("tools/call", json!({"name": name, "arguments": arguments}));
        let (result, report) = (&reply["result"], &reply["result"]["structuredContent"]);
        assert_eq!(report["status"], status, "{reply:#}");
        assert_eq!(result["isError"], status == "error");
        let text = result["content"][0]["text"].as_str().unwrap();
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), *report);
        report.clone()
    }

    /// Closes the input, and gives what the server says before it exits.
    fn close(mut self) -> Vec<String> {
        drop(self.server.stdin.take());
        let rest = self.lines.map(Result::unwrap).collect();
        assert!(self.server.wait().unwrap().success());
        rest
    }
}

#[test]
fn both_eras_of_the_protocol_are_served() {
    let folder = Folder::with(&[]);
    let mut new = Client::stateless(&folder, &[]);
    mentions(&new.request("server/discover", json!({}))["result"], "2026-07-28");
    let listed = &new.request("tools/list", json!({}))["result"];
    assert!(listed["resultType"] == "complete" && listed["ttlMs"].is_number());
    let mut old = Client::spawn(&folder, &[], json!({}));
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"}});
    assert_eq!(old.request("initialize", hello)["result"]["protocolVersion"], "2025-06-18");
    old.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    for mut client in [new, old] {
        assert_eq!(client.call("solve", json!({"space": JUGS}), "solved")["cost"], 6);
        assert!(client.close().is_empty());
    }
    assert!(Client::stateless(&folder, &[]).close().is_empty());
}

#[test]
fn the_tools_give_verdicts_as_results_and_faults_as_errors() {
    let folder = Folder::with(&[]);
    let mut client = Client::stateless(&folder, &[]);
    client.call("check", json!({"space": JUGS}), "ok");
    let plan = &client.call("solve", json!({"space": JUGS}), "solved")["plan"];
    client.call("validate", json!({"space": JUGS, "plan": plan}), "ok");
    let invalid =
        client.call("validate", json!({"space": JUGS, "plan": ["empty(small)"]}), "failed");
    assert_eq!(invalid["failed_step"], 1);
    client.call("solve", json!({"space": JUGS, "set": ["target = 6 gallon"]}), "unsolvable");
    client.call("compare", json!({"space": JUGS, "against": JUGS}), "ok");
    let other = JUGS.replace("target = 4", "target = 2");
    let differs = client.call("compare", json!({"space": JUGS, "against": other}), "failed");
    assert!(differs["question"].is_string());
    let two = format!("{JUGS}{}", JUGS.replace("film", "sequel"));
    for (arguments, reason) in [
        (json!({"space": JUGS.replace("target", "targte")}), "did you mean `target`"),
        (json!({"space": two}), "Choose one with `problem`"),
        (json!({}), "`space` is missing"),
        (json!({"space": 7}), "In `space`"),
        (json!({"space": JUGS, "plan": []}), "no argument `plan`"),
        (json!({"space": JUGS, "time_limit": -1}), "more than 0"),
        (
            json!({"space": "Get 4 gallons with a 3 gallon jug and a 5 gallon jug."}),
            "not read English",
        ),
    ] {
        mentions(&client.call("solve", arguments, "error"), reason);
    }
    assert!(!folder.path("asked").exists(), "no model is asked");
    assert_eq!(client.request("tools/call", json!({"name": "fly"}))["error"]["code"], -32602);
    let tools = client.request("tools/list", json!({}));
    let about = tools["result"]["tools"][1]["description"].as_str().unwrap();
    let example = json!({"space": about[about.find("space errands").unwrap()..]});
    client.call("check", example.clone(), "ok");
    assert_eq!(client.call("solve", example, "solved")["cost"], 16);
    let about = tools["result"]["tools"][4]["description"].as_str().unwrap();
    let world = json!({"space": about.split("```").nth(1)});
    mentions(&client.call("assess", world, "ok")["diagnosis"]["thermostat"], "not perceptive");
    client.close();
}

#[test]
fn files_are_read_only_inside_the_roots() {
    let uses = |file: &str| format!("use \"{file}\"\nproblem p: up {{ n = 7 }}");
    let folder =
        Folder::with(&[("in/a.space", JUGS), ("in/up.space", ENDLESS), ("b.space", ENDLESS)]);
    let mut client = Client::stateless(&folder, &[]);
    mentions(&client.call("solve", json!({"path": "in/a.space"}), "error"), "--root");
    client.call("solve", json!({"space": uses("b.space")}), "error");
    client.close();
    let mut client = Client::stateless(&folder, &["--root", "in"]);
    client.call("solve", json!({"path": "a.space"}), "solved");
    client.call("solve", json!({"path": folder.path("in/a.space")}), "solved");
    client.call("solve", json!({"space": uses("up.space")}), "solved");
    let unknown = client.call("solve", json!({"space": uses("down.space")}), "error");
    assert_eq!(unknown["diagnostics"][0]["file"], "<space>");
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path("b.space"), folder.path("in/link.space")).unwrap();
    for (tool, arguments) in [
        ("solve", json!({"path": "../b.space"})),
        ("solve", json!({"path": "link.space"})),
        ("check", json!({"path": folder.path("b.space")})),
        ("solve", json!({"space": uses("../b.space")})),
        ("compare", json!({"space": JUGS, "against_path": "../b.space"})),
        ("validate", json!({"space": JUGS, "plan_path": "../b.space"})),
    ] {
        mentions(&client.call(tool, arguments, "error"), "folders that may be read");
    }
    client.close();
    assert!(folder.text(&["mcp", "--root", "nowhere"]).1.contains("nowhere is not a folder"));
}

#[test]
fn the_guide_the_library_and_the_prompt_can_be_read() {
    let folder = Folder::with(&[("mine/my own.space", ENDLESS)]);
    let mut client = Client::stateless(&folder, &["--library", "mine"]);
    let listed = client.request("resources/list", json!({}));
    let mut read = |resource: &Value| {
        let reply = client.request("resources/read", json!({"uri": resource["uri"]}));
        reply["result"]["contents"][0]["text"].as_str().unwrap().to_owned()
    };
    let texts: Vec<_> =
        listed["result"]["resources"].as_array().unwrap().iter().map(&mut read).collect();
    assert!(texts[0].contains("operator") && texts.iter().any(|text| text.contains("space jugs")));
    assert_eq!(texts.last().unwrap(), ENDLESS);
    let outside = json!({"uri": "polya://library/../mine/my own"});
    assert!(client.request("resources/read", outside)["error"].is_object());
    let asked = json!({"name": "analyse", "arguments": {"problem": "Ferry a yak."}});
    mentions(&client.request("prompts/get", asked)["result"]["messages"], "Ferry a yak.");
    assert!(client.request("prompts/get", json!({"name": "analyse"}))["error"].is_object());
    client.close();
}

#[test]
fn the_server_caps_limits_and_the_length_of_a_plan() {
    let folder = Folder::with(&[]);
    let mut client = Client::stateless(&folder, &["--time-limit", "0.2"]);
    let report = client.call("solve", json!({"space": ENDLESS, "time_limit": 1e300}), "limit");
    mentions(&report["message"], "0.2 s");
    mentions(&report["message"], "allows no more time");
    client.close();
    let mut client = Client::stateless(&folder, &[]);
    let report = client.call("solve", json!({"space": ENDLESS.replace('7', "5000")}), "solved");
    assert_eq!((&report["cost"], &report["plan"]), (&json!(2500), &Value::Null));
    mentions(&report["message"], "Only the first 200");
    client.close();
}

#[test]
fn progress_rises_and_cancelling_stops_the_work() {
    let folder = Folder::with(&[]);
    let mut client = Client::stateless(&folder, &["--time-limit", "none"]);
    client.meta["progressToken"] = json!("slow");
    // Each step takes long, so that memory does not run out first.
    let slow = "space s { state n: int = 0; goal n == -1
        operator go(k: 1..2000) { require (n * n + k) % 1999 == 0; n += 1 } }";
    client.send("tools/call", json!({"name": "solve", "arguments": {"space": slow}}));
    let [first, second] = [(); 2].map(|()| client.receive()["params"].clone());
    assert_eq!(first["progressToken"], "slow");
    assert!(first["progress"].as_f64() < second["progress"].as_f64());
    let cancel = json!({"requestId": client.id});
    client.write(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": cancel}));
    // Calls take turns, so this one is answered only if the other has stopped.
    client.meta.as_object_mut().unwrap().remove("progressToken");
    client.send("tools/call", json!({"name": "solve", "arguments": {"space": JUGS}}));
    let reply = std::iter::repeat_with(|| client.receive()).find(|message| message["id"].is_u64());
    assert_eq!(reply.unwrap()["id"], 2);
    assert!(client.close().is_empty());
}
