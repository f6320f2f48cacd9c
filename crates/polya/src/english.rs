//! English to the notation: by the named model, or else by the embedded reader.

use polya_analyst::Formulation;
use polya_base::Budget;
use polya_library::Library;

use crate::load::{Loaded, from_library};
use crate::report::Halt;
use crate::{Format, Input, Options, Report, Status, files};

const NAME_A_MODEL: &str = "With no model, polya reads only the kinds of problem in its library. To have this one \
    formulated, name a model: --model ollama:NAME, openai:NAME or anthropic:NAME; or --model manual:DIR to use any \
    chat window.";

/// Turns English into a checked `.space` file, which is in the report's `space`, and is also
/// written to `options.output` if that is set.
pub fn formulate(input: &Input, options: &Options) -> Report {
    Report::of(options, |report| {
        let (text, format) = input.read_problem(options)?;
        if format != Format::English {
            return Err(Halt::error(format!(
                "{} is already a space. Try `polya check` or `polya solve` on it.",
                input.name()
            )));
        }
        Loaded::from_text(input, &text, format, options, report)?.model(options, report)?;
        report.message = "Formulated.".into();
        if let (Some(path), Some(space)) = (&options.output, &report.space) {
            files::write(path, space).map_err(Halt::error)?;
            report.message = format!("Wrote {}.", path.display());
        }
        Ok(())
    })
}

/// The formulation of `text`. What was understood goes into the report.
pub(crate) fn read(
    text: &str,
    library: &Library,
    options: &Options,
    budget: &Budget,
    report: &mut Report,
) -> Result<String, Halt> {
    let Formulation { source, understood, doubts } =
        match options.model.as_deref().filter(|spec| !spec.is_empty()) {
            Some(spec) => ask(spec, text, library, options, budget)
                .map_err(|error| model_failure(error, report))?,
            None => {
                if options.transcript.is_some() {
                    report.doubts.push("No transcript was written, as no model was asked.".into());
                }
                read_alone(text, library, budget)?
            }
        };
    let comment = |label: &str, line: &String| format!("# {label}{}\n", line.replace('\n', " "));
    let header = understood
        .iter()
        .map(|line| comment("", line))
        .chain(doubts.iter().map(|line| comment("Doubt: ", line)));
    let source = polya_base::printable(&format!("{}\n{source}", header.collect::<String>()));
    report.understood = understood;
    report.doubts.extend(doubts);
    report.space = Some(source.clone());
    Ok(source)
}

fn ask(
    spec: &str,
    text: &str,
    library: &Library,
    options: &Options,
    budget: &Budget,
) -> Result<Formulation, polya_analyst::Error> {
    let model = polya_llm::open(spec).and_then(|model| match &options.transcript {
        Some(path) => polya_llm::record(model, path),
        None => Ok(model),
    });
    polya_analyst::analyse(
        text,
        &mut *model.map_err(polya_analyst::Error::Model)?,
        &|name, _| from_library(library, name),
        budget,
    )
}

fn model_failure(error: polya_analyst::Error, report: &mut Report) -> Halt {
    use polya_llm::Error;
    let error = match error {
        polya_analyst::Error::Declined(reason) => return Halt::With(Status::Declined, reason),
        polya_analyst::Error::Model(error) => error,
    };
    let status = match &error {
        Error::Limit(limit) => return Halt::Limit(*limit),
        Error::Waiting { prompt, reply } => {
            (report.prompt_file, report.reply_file) = (Some(prompt.clone()), Some(reply.clone()));
            Status::Declined
        }
        Error::Refused(..) | Error::Truncated(..) => Status::Declined,
        _ => Status::Error,
    };
    Halt::With(status, error.to_string())
}

fn read_alone(text: &str, library: &Library, budget: &Budget) -> Result<Formulation, Halt> {
    // Without the embedding model, for whatever reason, the reader matches words instead.
    #[cfg(feature = "embeddings")]
    let embed: Option<polya_reader::Embed<'_>> = Some(&|texts| {
        polya_llm::Embedder::load(budget).and_then(|embedder| embedder.embed(texts)).ok()
    });
    #[cfg(not(feature = "embeddings"))]
    let embed = None;
    let reading = polya_reader::read(text, library, embed);
    budget.check()?;
    match reading {
        Ok(reading) => Ok(Formulation {
            source: reading.source,
            understood: reading.understood,
            doubts: reading.doubts,
        }),
        Err(polya_reader::Error::BadData(message)) => Err(Halt::error(message)),
        Err(polya_reader::Error::Declined { reason, sentence }) => {
            let sentence = sentence
                .map(|sentence| format!("\nThe sentence: \"{sentence}\""))
                .unwrap_or_default();
            Err(Halt::With(
                Status::Declined,
                format!("Declined: {}.{sentence}\n{NAME_A_MODEL}", reason.trim_end_matches('.')),
            ))
        }
    }
}
