//! How values are written in flags, in the configuration file and in a batch's jobs.

#![allow(missing_docs)]

use std::time::Duration;

use crate::{Analysis, Format};

pub fn format(name: &str) -> Result<Format, &'static str> {
    match name {
        "english" => Ok(Format::English),
        "space" => Ok(Format::Space),
        "pddl" => Ok(Format::Pddl),
        _ => Err("write `english`, `space` or `pddl`"),
    }
}

pub fn analysis(name: &str) -> Result<Analysis, &'static str> {
    match name {
        "graph" => Ok(Analysis::Graph),
        "fixed" => Ok(Analysis::Fixed),
        "embedded" => Ok(Analysis::Embedded),
        "one-shot" => Ok(Analysis::OneShot),
        "direct" => Ok(Analysis::Direct),
        _ => Err("write `graph`, `fixed`, `embedded`, `one-shot` or `direct`"),
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.trim_end_matches('s').parse::<f64>() {
        _ if text == "none" => Ok(Duration::MAX),
        Ok(seconds) if seconds >= 0.0 => {
            Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        }
        _ => Err("write a number of seconds, or `none`"),
    }
}

pub fn size(text: &str) -> Result<usize, &'static str> {
    const HELP: &str = "write a size such as 500M or 8G";
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number = number.trim().parse::<f64>().ok().filter(|number| *number > 0.0).ok_or(HELP)?;
    let power = match unit.to_lowercase().as_str() {
        "b" => 0,
        "k" | "kb" | "kib" => 1,
        // A bare number is in megabytes, as for other planners.
        "" | "m" | "mb" | "mib" => 2,
        "g" | "gb" | "gib" => 3,
        "t" | "tb" | "tib" => 4,
        _ => return Err(HELP),
    };
    Ok((number * 1024f64.powi(power)) as usize)
}
