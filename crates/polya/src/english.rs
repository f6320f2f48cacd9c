//! English to the notation: by the named model, or else by the embedded reader.

use polya_analyst::{Allowance, Analyst, Formulation, Wishes};
use polya_base::Budget;
use polya_library::Library;
use polya_notation::VERSION_LINE;

use crate::options::{DEFAULT_CALLS, DEFAULT_TOKENS};
use crate::report::Halt;
use crate::{Analysis, Link, Options, Question, Report, Status, files};

/// Opens each comment at the head of a formulation that records a doubt.
const DOUBT: &str = "Doubt: ";
const NAME_A_MODEL: &str = "With no model, polya reads only the kinds of problem in its library. To have this one \
    formulated, name a model: --model ollama:NAME, openai:NAME or anthropic:NAME; or --model manual:DIR to use any \
    chat window.";

/// The formulation of `text`. What was understood goes into the report.
pub(crate) fn read(
    text: &str,
    library: &mut Library,
    options: &Options,
    budget: &Budget,
    report: &mut Report,
) -> Result<String, Halt> {
    let using = options.using.as_deref().map(|name| crate::library::choose(library, name, options));
    let (using, library) = (using.transpose()?, &*library);
    if options.readings > 1
        && (options.analysis != Analysis::Graph || using.is_some() || options.model().is_none())
    {
        return Err(Halt::error(
            "--readings needs a model and the analysis graph, and cannot go with --using.",
        ));
    }
    let reusable = report.notes.keeps_space;
    let formulation = match (options.model(), options.analysis) {
        (_, Analysis::Direct) => {
            return Err(Halt::error(
                "The `direct` analysis checks nothing, so it is only for `polya eval`.",
            ));
        }
        (None, Analysis::Fixed | Analysis::OneShot) => return Err(needs_a_model()),
        (None, _) => {
            if options.transcript.is_some() {
                report.doubts.push("No transcript was written, as no model was asked.".into());
            }
            match using {
                Some(entry) if entry.reading.is_none() => {
                    let message = format!(
                        "Reading a problem of `{}` takes one call to a model. Name one with --model.",
                        entry.name
                    );
                    return Err(Halt::With(Status::Declined, message));
                }
                Some(entry) => read_alone(text, &Library::of(entry), budget)?,
                None => read_alone(text, library, budget)?,
            }
        }
        (Some(_), analysis) => {
            consult(text, library, options, budget, report, |analyst| match (&using, analysis) {
                (Some(entry), _) => analyst.instance(text, entry),
                (_, Analysis::Fixed) => analyst.fixed(text),
                (_, Analysis::OneShot) => analyst.one_shot(text),
                _ => {
                    let ask = |question: &polya_analyst::Question| {
                        options.ask.as_ref()?(Question {
                            text: &question.text,
                            answers: &question.answers,
                        })
                    };
                    analyst.graph(
                        text,
                        Wishes { readings: options.readings, reusable, ask: Some(&ask) },
                    )
                }
            })?
        }
    };
    Ok(record(formulation, report))
}

pub(crate) fn needs_a_model() -> Halt {
    Halt::error("That analysis needs a language model. Name one with --model.")
}

/// Puts a formulation into the report, and gives its file, headed by what was understood.
fn record(formulation: Formulation, report: &mut Report) -> String {
    let Formulation {
        source,
        understood,
        doubts,
        evidence,
        trace,
        question,
        method,
        reviewed_cost,
        is_cut_short,
    } = formulation;
    let comment = |label: &str, line: &str| format!("# {label}{}\n", line.replace('\n', " "));
    let header: String = (understood.iter().map(|line| comment("", line)))
        .chain(doubts.iter().map(|line| comment(DOUBT, line)))
        .chain(method.map(|method| comment("A method that suits it: ", method.name())))
        .collect();
    let source = polya_base::printable(&format!("{VERSION_LINE}\n{header}\n{source}"));
    let link = |polya_analyst::Link { sentence, clauses, irrelevant }| Link {
        sentence,
        clauses,
        irrelevant,
    };
    (report.understood, report.evidence) = (understood, evidence);
    report.trace = trace.into_iter().map(link).collect();
    report.doubts.extend(doubts);
    report.question = question.map(|question| question.text);
    (report.notes.method, report.notes.reviewed_cost) = (method, reviewed_cost);
    if is_cut_short {
        // The replies stay, for a run with a larger allowance.
        report.notes.unfinished = None;
    }
    report.space = Some(source.clone());
    source
}

/// The doubts at the head of a saved formulation, which hold whenever it is used.
pub(crate) fn saved_doubts(name: &str, text: &str) -> impl Iterator<Item = String> {
    let header = text.lines().map_while(|line| line.strip_prefix("# "));
    let doubts = header.filter_map(|line| line.strip_prefix(DOUBT));
    doubts.map(move |doubt| format!("{name} was saved with this doubt: {doubt}"))
}

/// Runs `analysis` with the model that `options` name, and reports what that cost.
pub(crate) fn consult<T>(
    text: &str,
    library: &Library,
    options: &Options,
    budget: &Budget,
    report: &mut Report,
    analysis: impl FnOnce(&mut Analyst<'_>) -> Result<T, polya_analyst::Error>,
) -> Result<T, Halt> {
    let spec = options.model().ok_or_else(needs_a_model)?;
    let mut model =
        crate::models::open(spec, options).map_err(|error| model_failure(error, report))?;
    if let Some(folder) = &options.resume {
        let path = folder.join(format!("{}.jsonl", files::digest(&[spec, text])));
        model = polya_llm::resumable(model, &path);
        report.notes.unfinished = Some(path);
    }
    if let Some(path) = &options.transcript {
        model = polya_llm::record(model, path).map_err(|error| model_failure(error, report))?;
    }
    let allowance = Allowance {
        calls: options.max_calls.unwrap_or(DEFAULT_CALLS),
        tokens: options.max_tokens.unwrap_or(DEFAULT_TOKENS),
    };
    let mut analyst = Analyst::new(&mut *model, library, allowance, budget);
    let result = analysis(&mut analyst);
    (report.calls, report.tokens) = (Some(analyst.usage().calls), Some(analyst.usage().tokens));
    result.map_err(|error| match error {
        polya_analyst::Error::Declined(reason) => Halt::With(Status::Declined, reason),
        polya_analyst::Error::Spent(spent) => {
            report.limit = Some("model".into());
            let message = format!("No answer: the limit of {spent} was reached before there was a formulation. Raise --max-calls or --max-tokens.");
            Halt::With(Status::Limit, message)
        }
        polya_analyst::Error::Model(error) => model_failure(error, report),
    })
}

fn model_failure(error: polya_llm::Error, report: &mut Report) -> Halt {
    use polya_llm::Error;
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
            ..Formulation::default()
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
