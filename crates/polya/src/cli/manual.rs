//! `polya completions` and `polya man`, both made from the command line's grammar.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use polya::Status;

use crate::arguments::Arguments;

const CLOSING: &str = include_str!("manual.roff");

pub fn completions(shell: Shell, json: bool) -> ExitCode {
    // Parsing takes other spellings of a method too, so only here is there a list.
    let searches = polya_search::Method::NAMED.map(|row| row.0);
    let methods = searches.into_iter().chain(polya_soar_rules::Method::NAMED.map(|row| row.0));
    let mut command = Arguments::command().mut_subcommand("solve", |solve| {
        solve.mut_arg("method", |method| method.value_parser(PossibleValuesParser::new(methods)))
    });
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "polya", &mut script);
    print(&String::from_utf8_lossy(&script), json)
}

/// One page, with a part for each command.
pub fn man(json: bool) -> ExitCode {
    let mut command = Arguments::command().disable_help_subcommand(true);
    command.build();
    print(&page(&command).expect("memory takes every write"), json)
}

fn page(command: &Command) -> io::Result<String> {
    let (mut page, man) = (Vec::new(), Man::new(command.clone()).title("POLYA"));
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    for command in command.get_subcommands() {
        // Those that every command takes are given once, above.
        let is_shared = |name: &str| ["help", "json"].contains(&name);
        let own = command.clone().mut_args(|argument| {
            if is_shared(argument.get_id().as_str()) { argument.hide(true) } else { argument }
        });
        let (mut part, man) = (Vec::new(), Man::new(own));
        man.render_description_section(&mut part)?;
        man.render_synopsis_section(&mut part)?;
        man.render_options_section(&mut part)?;
        writeln!(page, ".SH \"POLYA {}\"", command.get_name().to_uppercase())?;
        for line in String::from_utf8_lossy(&part).lines() {
            match line.strip_prefix(".SH ") {
                Some("DESCRIPTION" | "OPTIONS") => {}
                Some("SYNOPSIS") => writeln!(page, ".PP")?,
                Some(heading) => writeln!(page, ".SS {heading}")?,
                None => writeln!(page, "{line}")?,
            }
        }
    }
    Ok(String::from_utf8_lossy(&page).into_owned() + CLOSING)
}

fn print(text: &str, json: bool) -> ExitCode {
    let printed = if json {
        writeln!(io::stdout(), "{:#}", serde_json::json!({"status": Status::Ok, "text": text}))
    } else {
        write!(io::stdout(), "{text}")
    };
    crate::output::exit_code(printed, Status::Ok)
}
