//! Long-term memories in files, through an agent's commands.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use polya_base::Budget;
use polya_soar::{Agent, Host, Length, Link, Storage, Symbol};
use polya_soar_sqlite::SQLITE;
use rusqlite::Connection;
use tempfile::tempdir;

/// At each step it stores the count, which each episode has too. The fixtures hold six decisions.
const COUNTER: &str = "
    smem --add {(@home ^text |two words| |1| ^number 1 1.0 9223372036854775807 ^near <x> (0.25))}
    smem --set activation-mode base-level; smem --set activate-on-add on; smem -e; epmem -e
    sp {start (state <s> ^superstate nil -^count) --> (<s> ^operator.name start)}
    sp {begin (state <s> ^operator.name start) --> (<s> ^count 0)}
    sp {step (state <s> ^count <n>) --> (<s> ^operator.name step)}
    sp {count (state <s> ^operator.name step ^count <n>) --> (<s> ^count <n> - (+ <n> 1))}
    sp {store (state <s> ^count <n> ^smem.command <c>) --> (<c> ^store <x>) (<x> ^count <n>)}";
const CONTENTS: &str = "print @; print @home; smem -x; smem -h 4; epmem -p 1; epmem -p 5";

#[derive(Default)]
struct Files {
    warnings: Vec<String>,
    /// Print the count in each input phase, by when the last cycle has been committed.
    reports: bool,
}

impl Host for Files {
    fn storage(&self) -> Option<Storage> {
        Some(SQLITE)
    }

    fn warn(&mut self, message: &str) {
        self.warnings.push(message.into());
    }

    fn input(&mut self, link: &mut Link<'_>) {
        if let (true, Some(Symbol::Int(count))) =
            (self.reports, link.get(link.top_state(), "count"))
        {
            println!("count {count}");
        }
    }
}

fn attempt(agent: &mut Agent, commands: &str) -> Result<String, String> {
    let reply = agent.execute(commands, &mut Files::default());
    reply.map_err(|mut error| error.diagnostics.remove(0).message)
}

fn ask(agent: &mut Agent, commands: &str) -> String {
    attempt(agent, commands).unwrap()
}

fn opening(memory: &str, path: &Path) -> String {
    format!("{memory} --set database file; {memory} --set path {{{}}}\n", path.display())
}

/// An agent with both memories in `folder`.
fn open(folder: &Path) -> Agent {
    let mut agent = Agent::new(Budget::default());
    for memory in ["smem", "epmem"] {
        let path = folder.join(format!("{memory}-1.db"));
        ask(&mut agent, &format!("{}{memory} --set append on", opening(memory, &path)));
    }
    agent
}

fn counted(mut agent: Agent, decisions: u64) -> Agent {
    ask(&mut agent, &format!("{COUNTER}\nrun {decisions}"));
    agent
}

fn expected() -> String {
    ask(&mut counted(Agent::new(Budget::default()), 6), CONTENTS)
}

#[test]
fn a_file_and_its_backup_give_back_what_was_stored() {
    let (folder, copies) = (tempdir().unwrap(), tempdir().unwrap());
    let mut agent = counted(open(folder.path()), 6);
    for memory in ["smem", "epmem", "smem"] {
        let copy = copies.path().join(format!("{memory}-1.db"));
        ask(&mut agent, &format!("{memory} --backup {{{}}}", copy.display()));
    }
    drop(agent);
    for folder in [folder, copies] {
        assert_eq!(ask(&mut open(folder.path()), CONTENTS), expected());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}

#[test]
fn files_of_format_1_are_read_and_added_to() {
    let folder = tempdir().unwrap();
    for name in ["smem-1.db", "epmem-1.db"] {
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
        fs::write(folder.path().join(name), fs::read(fixture).unwrap()).unwrap();
    }
    assert_eq!(ask(&mut open(folder.path()), CONTENTS), expected());
    ask(&mut counted(open(folder.path()), 4), "smem --remove {(@home ^text)}");
    let mut agent = open(folder.path());
    assert!(ask(&mut agent, "epmem --print 5").contains("^count 4 "));
    assert!(ask(&mut agent, "epmem --print 6").contains("^count 0 "));
    assert_eq!(ask(&mut agent, "smem --query {(<x> ^count 2)} 9").lines().count(), 2);
    assert!(!ask(&mut agent, "print @home").contains("^text"));
}

#[test]
fn only_append_off_erases_a_file() {
    let folder = tempdir().unwrap();
    drop(counted(open(folder.path()), 6));
    let (mut agent, mut host) = (Agent::new(Budget::default()), Files::default());
    let commands = opening("epmem", &folder.path().join("epmem-1.db")) + "epmem -e; run 2";
    agent.execute(&commands, &mut host).unwrap();
    assert!(host.warnings[0].contains("has 5 episodes, which Soar would erase"));
    assert_eq!(ask(&mut agent, "soar init; epmem --stats time"), "7\n");
    ask(&mut agent, "epmem --set append off; run 3; epmem --close");
    assert_eq!(ask(&mut open(folder.path()), "epmem --stats time"), "3\n");
}

/// What `a_killed_process_loses_nothing_that_was_committed` kills.
#[test]
#[ignore = "it runs until it is killed"]
fn child() {
    let Some(folder) = std::env::var_os("POLYA_TEST_FOLDER") else { return };
    let mut agent = counted(open(Path::new(&folder)), 0);
    ask(&mut agent, "smem --set lazy-commit off; epmem --set lazy-commit off");
    agent.run(Length::Forever, &mut Files { reports: true, ..Files::default() });
}

#[test]
fn a_killed_process_loses_nothing_that_was_committed() {
    for last in [1, 37, 600] {
        let folder = tempdir().unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(["--ignored", "--exact", "child", "--nocapture"])
            .env("POLYA_TEST_FOLDER", folder.path())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let has_reported = lines.any(|line| line.unwrap().ends_with(&format!("count {last}")));
        let opening = opening("smem", &folder.path().join("smem-1.db"));
        let meanwhile = attempt(&mut Agent::new(Budget::default()), &opening);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(has_reported && meanwhile.unwrap_err().contains("in use"));

        let mut agent = open(folder.path());
        for count in 0..=last {
            let wanted = format!("^count {count} ");
            assert!(ask(&mut agent, &format!("smem -q {{(<x> {wanted})}}")).contains(&wanted));
            assert!(ask(&mut agent, &format!("epmem --print {}", count + 1)).contains(&wanted));
        }
    }
}

/// To open it, or to back up over a file of another kind, must fail and change nothing.
fn assert_refused(path: &Path, reason: &str) {
    let state = || (fs::read(path).unwrap(), fs::read_dir(path.parent().unwrap()).unwrap().count());
    let (before, mut agent) = (state(), Agent::new(Budget::default()));
    let commands =
        format!("smem --set append off; {}smem --add {{(<x> ^a b)}}", opening("smem", path));
    let message = attempt(&mut agent, &commands).unwrap_err();
    assert!(message.contains(reason) && message.contains("not been changed"), "{message}");
    if !reason.contains("damaged") {
        let backup = format!("smem --backup {{{}}}", path.display());
        assert!(attempt(&mut agent, &backup).unwrap_err().contains(reason));
    }
    drop(agent);
    assert!(state() == before, "{reason}");
}

#[test]
fn a_file_that_is_not_this_memory_is_refused_and_untouched() {
    let folder = tempdir().unwrap();
    let [ours, episodes, other] =
        ["smem-1.db", "epmem-1.db", "other"].map(|it| folder.path().join(it));
    let agent = counted(open(folder.path()), 6);
    assert_refused(&ours, "in use");
    drop(agent);
    assert_refused(&episodes, "not of polya's semantic memory");
    Connection::open(&ours).unwrap().pragma_update(None, "user_version", 2).unwrap();
    assert_refused(&ours, "a newer polya");
    Connection::open(&other).unwrap().execute_batch("CREATE TABLE smem_lti (lti_id)").unwrap();
    assert_refused(&other, "real Soar's semantic memory");
    fs::write(&other, "smem --add {(<x> ^a b)}").unwrap();
    assert_refused(&other, "not an SQLite database");
}

#[test]
fn a_damaged_file_is_refused_and_untouched() {
    let folder = tempdir().unwrap();
    drop(counted(open(folder.path()), 6));
    let path = folder.path().join("smem-1.db");
    let whole = fs::read(&path).unwrap();
    let mut misspelt = whole.clone();
    misspelt[whole.windows(9).position(|bytes| bytes == b"two words").unwrap()] = b'T';
    let mut blanked = whole.clone();
    blanked[8192..12288].fill(0);
    for bytes in [&misspelt, &blanked, &whole[..whole.len() - 4096], &whole[..5000], &whole[..50]] {
        fs::write(&path, bytes).unwrap();
        assert_refused(&path, "damaged");
    }
}
