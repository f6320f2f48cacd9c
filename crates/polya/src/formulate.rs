//! `polya formulate`.

use crate::load::Loaded;
use crate::report::Halt;
use crate::{Format, Input, Options, Report, files, library};

/// Turns English into a checked `.space` file, which is in the report's `space`. It is also
/// written to `options.output`, and added to the library by `options.save`, if those are set.
pub fn formulate(input: &Input, options: &Options) -> Report {
    Report::of(options, |report| {
        let (text, format) = input.read_problem(options)?;
        if format != Format::English {
            return Err(Halt::error(format!(
                "{} is not English, so it needs no formulating. Try `polya check` or `polya solve` on it.",
                input.name()
            )));
        }
        if let Some(name) = &options.save {
            library::prepare_to_save(name, options)?;
        }
        report.notes.keeps_space = true;
        let loaded = Loaded::from_text(input, &text, format, options, report)?;
        let model = loaded.model(options, report)?;
        let mut done = Vec::new();
        if let (Some(path), Some(space)) = (&options.output, &report.space) {
            files::write(path, space).map_err(Halt::error)?;
            done.push(format!("Wrote {}.", path.display()));
        }
        if let Some(name) = &options.save {
            done.push(library::save(&loaded, &model.space, name, options)?);
        }
        report.message = if done.is_empty() { "Formulated.".into() } else { done.join(" ") };
        Ok(())
    })
}
