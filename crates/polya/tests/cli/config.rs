//! The configuration file, completions, the man page and colour.

use crate::{ENDLESS, Folder, mentions};

#[test]
fn a_flag_wins_over_a_section_and_that_over_the_rest() {
    let config = "time-limit = 0.1\n[solve]\ntime_limit = 0.2\n";
    let folder = Folder::with(&[("up.space", ENDLESS), ("config/polya/config.toml", config)]);
    mentions(&folder.json(&["check", "up.space"], "limit")["limit"], "time");
    mentions(&folder.json(&["solve", "up.space"], "limit")["message"], "0.2 s");
    mentions(
        &folder.json(&["solve", "up.space", "--time-limit", "0.3"], "limit")["message"],
        "0.3 s",
    );
    folder.write("config/polya/config.toml", "\ntime-limt = 1");
    let message = &folder.json(&["solve", "up.space"], "error")["message"];
    mentions(
        message,
        "config.toml:2:1: there is no setting `time-limt`; did you mean `time-limit`?",
    );
}

#[test]
fn completions_and_the_man_page_know_the_commands() {
    let folder = Folder::with(&[]);
    for shell in ["bash", "zsh", "fish"] {
        assert!(folder.text(&["completions", shell]).0.contains("lm-cut"), "{shell}");
    }
    let page = folder.text(&["man"]).0;
    assert!(page.contains(".SH \"POLYA TALK\"") && page.contains("\\-\\-time\\-limit"));
}

#[test]
fn no_color_wins_over_a_wish_for_colour() {
    let folder = Folder::with(&[]);
    let help = |value| {
        folder
            .command(&["--help"])
            .env("CLICOLOR_FORCE", "1")
            .env("NO_COLOR", value)
            .output()
            .unwrap()
            .stdout
    };
    assert!(help("").contains(&0x1b) && !help("1").contains(&0x1b));
}
