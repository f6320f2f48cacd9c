//! The configuration file. Its settings become the defaults of flags, so that a flag or an
//! environment variable wins over them.

use std::num::{NonZeroU8, NonZeroUsize};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::Command;
use polya::spelling::{seconds, size};
use polya_base::{Sources, Span, closest, join_and};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::folders;

const SETTINGS: [&str; 7] =
    ["model", "library", "time-limit", "memory-limit", "readings", "max-calls", "max-tokens"];

struct Setting {
    /// `None` for every command that has the flag.
    command: Option<String>,
    flag: String,
    value: String,
}

type Flaw = (Range<usize>, String);

/// `grammar` with the defaults that the user has chosen.
pub fn apply(grammar: Command) -> Result<Command, String> {
    let usual = || folders::configuration().filter(|path| path.exists());
    let named = env::var_os("POLYA_CONFIG").map(PathBuf::from);
    let Some(path) = named.or_else(usual).filter(|path| !path.as_os_str().is_empty()) else {
        return Ok(grammar);
    };
    let unread = |why: String| format!("Cannot read the configuration {}: {why}.", path.display());
    let text = fs::File::open(&path).and_then(polya_files::text);
    let text = text.map_err(|error| unread(polya_files::reason(&error)))?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let settings = read(&text, folder, &grammar).map_err(|(range, message)| {
        let mut sources = Sources::default();
        let file = sources.add("", &text);
        let place = sources.place(Span::new(file, range));
        format!("{}:{}:{}: {message}", path.display(), place.line, place.column)
    })?;
    Ok(grammar.mut_subcommands(|command| {
        let name = Some(command.get_name().to_owned());
        command.mut_args(|flag| {
            let fits = settings.iter().filter(|it| flag.get_long() == Some(&it.flag));
            let fits = fits.filter(|it| it.command.is_none() || it.command == name);
            match fits.max_by_key(|it| it.command.is_some()) {
                // Help gives the built-in default in words, and a model's name may hold a secret.
                Some(it) => flag.default_value(&*it.value.clone().leak()).hide_default_value(true),
                None => flag,
            }
        })
    }))
}

fn read(text: &str, folder: &Path, grammar: &Command) -> Result<Vec<Setting>, Flaw> {
    let file = DeTable::parse(text)
        .map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()))?;
    let mut settings = Vec::new();
    for (key, value) in file.get_ref() {
        let DeValue::Table(table) = value.get_ref() else {
            settings.push(setting(None, key, value, folder)?);
            continue;
        };
        let name = key.get_ref();
        let command = grammar.find_subcommand(name.as_ref());
        let command = command.ok_or((key.span(), format!("there is no command `{name}`")))?;
        for (key, value) in table {
            settings.push(setting(Some(command), key, value, folder)?);
        }
    }
    Ok(settings)
}

fn setting(
    command: Option<&Command>,
    key: &Spanned<impl AsRef<str>>,
    given: &Spanned<DeValue<'_>>,
    folder: &Path,
) -> Result<Setting, Flaw> {
    let flag = key.get_ref().as_ref().replace('_', "-");
    if !SETTINGS.contains(&flag.as_str()) {
        let all = || format!("there are {}", join_and(SETTINGS));
        let help = closest(&flag, SETTINGS).map_or_else(all, |it| format!("did you mean `{it}`?"));
        return Err((key.span(), format!("there is no setting `{flag}`; {help}")));
    }
    let lacks = |it: &&Command| it.get_arguments().all(|own| own.get_long() != Some(&flag));
    if let Some(command) = command.filter(lacks) {
        return Err((key.span(), format!("`{}` has no --{flag}", command.get_name())));
    }
    let value = match given.get_ref() {
        DeValue::String(text) => check(&flag, text, folder),
        DeValue::Integer(number) => check(&flag, &number.to_string(), folder),
        DeValue::Float(number) => check(&flag, number.as_str(), folder),
        _ => Err("write a number, or text in quotes"),
    };
    let value = value.map_err(|help| (given.span(), format!("for `{flag}`, {help}")))?;
    Ok(Setting { command: command.map(|it| it.get_name().to_owned()), flag, value })
}

/// The value as its flag takes it.
fn check(flag: &str, value: &str, folder: &Path) -> Result<String, &'static str> {
    match flag {
        "library" if !value.is_empty() => {
            let at_home =
                value.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
            return Ok(at_home.unwrap_or_else(|| folder.join(value)).display().to_string());
        }
        "model" | "library" => {}
        "time-limit" => _ = seconds(value)?,
        "memory-limit" => _ = size(value)?,
        "readings" => _ = value.parse::<NonZeroU8>().or(Err("write a number from 1 to 255"))?,
        _ => _ = value.parse::<NonZeroUsize>().or(Err("write a whole number above 0"))?,
    }
    Ok(value.into())
}
