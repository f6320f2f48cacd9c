//! Functions on text, and those that talk to the host.

use super::{Call, Outcome};
use crate::observe::Topic;
use crate::symbols::Meaning;
use crate::syntax::constant;

/// Writes the arguments from `first` on.
pub fn write(call: &mut Call, first: usize) -> Outcome {
    if call.agent.settings.agent_writes {
        call.host.write(&call.joined(first));
    }
    Ok(None)
}

/// Writes only if the trace is at least as detailed as the first argument says.
pub fn trace(call: &mut Call) -> Outcome {
    let topic = match call.whole(0)? {
        0 => None,
        1 => Some(Topic::Decisions),
        2 => Some(Topic::Phases),
        3 => Some(Topic::UserRules),
        4 => Some(Topic::Elements),
        _ => Some(Topic::Preferences),
    };
    let wanted = topic.is_none_or(|topic| call.agent.observer.traces(topic));
    if wanted { write(call, 1) } else { Ok(None) }
}

/// Soar has the channels 1 to 100.
pub fn log(call: &mut Call) -> Outcome {
    if (1..=100).contains(&call.whole(0)?) { write(call, 1) } else { Ok(None) }
}

pub fn string(call: &mut Call) -> Outcome {
    match call.meaning(0) {
        Meaning::Float(float) => call.text(&format!("{float:.17}")),
        _ => call.text(&call.joined(0)),
    }
}

fn only_text(call: &Call) -> Result<String, String> {
    if let Meaning::Text(text) = call.meaning(0) {
        Ok(text.into())
    } else {
        Err(call.wrong(0, "text"))
    }
}

pub fn trim(call: &mut Call) -> Outcome {
    call.text(only_text(call)?.trim_matches([' ', '\t', '\n']))
}

pub fn capitalise(call: &mut Call) -> Outcome {
    let mut text = only_text(call)?;
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    call.text(&text)
}

/// A symbol that is not in use.
pub fn generate(call: &mut Call) -> Outcome {
    let bare = call.arguments.is_empty();
    let prefix = if bare { "constant".into() } else { call.joined(0) };
    let mut name = prefix.clone();
    let mut numbered = !bare || call.agent.firer.generated_symbols > 0;
    while numbered || call.agent.symbols.find_text(&name).is_some() {
        name = format!("{prefix}{}", call.agent.firer.generated_symbols.max(1));
        call.agent.firer.generated_symbols = call.agent.firer.generated_symbols.max(1) + 1;
        numbered = false;
    }
    call.agent.firer.generated_symbols = call.agent.firer.generated_symbols.max(1);
    call.text(&name)
}

pub fn ask(call: &mut Call, function: &str, arguments: &str) -> Outcome {
    let reply = call
        .ask_host(function, arguments)?
        .ok_or_else(|| format!("needs the host to supply `{function}`"))?;
    call.text(&reply)
}

pub fn accept(call: &mut Call) -> Outcome {
    let line = call.ask_host("accept", "")?.ok_or("got no input from the host")?;
    Ok(line.split_whitespace().next().map(|word| constant(word, &mut call.agent.symbols)))
}

pub fn exec(call: &mut Call) -> Outcome {
    let function = call.agent.symbols.plain(call.arguments[0]);
    let reply = call.ask_host(&function, &call.joined(1))?.unwrap_or_else(|| {
        call.agent.warn(
            call.host,
            format!("a rule calls `{function}`, but the host has no such function"),
        );
        // Soar's very words, since agents can test the value.
        format!("Error: Nobody was registered to implement rhs function {function}")
    });
    call.text(&reply)
}

/// Runs a command; its value is what the command prints.
pub fn command(call: &mut Call) -> Outcome {
    let words: Vec<String> =
        call.arguments.iter().map(|&value| call.agent.symbols.plain(value)).collect();
    let reply = call.agent.execute(&words.join(" "), call.host).unwrap_or_else(|error| {
        let message = error.diagnostics[0].message.clone();
        call.agent.warn(call.host, format!("(cmd {} ...) failed: {message}", words[0]));
        message
    });
    call.text(&reply)
}
