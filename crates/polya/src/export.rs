//! `polya export`.

use std::path::Path;

use polya_base::join_and;
use polya_model::Model;
use polya_notation::{VERSION_LINE, print};
use polya_pddl::Refusal;

use crate::load::Loaded;
use crate::report::Halt;
use crate::{Input, Options, Report, agent, files};

/// A language that a problem can be written out in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// `domain.pddl` and `problem.pddl`.
    Pddl,
    /// One `.space` file, named after the problem.
    Space,
    /// One `.soar` file, named after the problem: an agent that solves it.
    Soar,
}

/// Writes the problem in another language, into `folder`, which is made if need be. The report's
/// `files` has the main one first.
pub fn export(input: &Input, to: Language, folder: &Path, options: &Options) -> Report {
    Report::of(options, |report| {
        if to != Language::Soar && (options.learn || options.method.is_some()) {
            return Err(Halt::error("--method and --learn are for --to soar."));
        }
        let mut loaded = Loaded::new(input, options, report)?;
        loaded.budget = loaded.budget.all_or_nothing();
        let model = loaded.model(options, report)?;
        if to != Language::Space && model.is_world() {
            return Err(Halt::error(format!(
                "`{}` is a world, and PDDL and Soar rules would lose its chance, events, sensors, \
                 time, desires or agents. Only --to space keeps them.",
                model.problem
            )));
        }
        let (texts, remark) = match to {
            Language::Pddl => pddl(&model, &loaded, report)?,
            Language::Soar => {
                let (source, remark) = agent::export(&loaded, &model, options, report)?;
                (vec![(file_name(&model, "soar"), source)], remark)
            }
            Language::Space => (space(model, &loaded), String::new()),
        };
        let paths: Vec<_> = texts.iter().map(|(name, _)| folder.join(name)).collect();
        paths.iter().try_for_each(|path| input.refuse_to_replace(path, options))?;
        files::make_folder(folder).map_err(Halt::error)?;
        for (path, (_, text)) in paths.iter().zip(&texts) {
            files::write(path, text).map_err(Halt::error)?;
            report.files.push(path.display().to_string());
        }
        report.message = format!("Wrote {}.{remark}", join_and(&report.files));
        Ok(())
    })
}

/// Each file's name and text.
type Texts = Vec<(String, String)>;

fn pddl(model: &Model, loaded: &Loaded, report: &mut Report) -> Result<(Texts, String), Halt> {
    let export =
        polya_pddl::export(model, &loaded.sources, &loaded.budget).map_err(
            |refusal| match refusal {
                Refusal::Limit(limit) => limit.into(),
                Refusal::Inexpressible(diagnostic) => {
                    report.diagnose(&loaded.sources, [&diagnostic]);
                    report.halt_on_errors()
                }
            },
        )?;
    let remark =
        if export.is_lifted { "" } else { " The actions are ground: there is one for each step." };
    Ok((
        vec![("domain.pddl".into(), export.domain), ("problem.pddl".into(), export.problem)],
        remark.into(),
    ))
}

fn space(mut model: Model, loaded: &Loaded) -> Texts {
    if loaded.is_pddl() {
        polya_pddl::rename_for_notation(&mut model);
    }
    vec![(file_name(&model, "space"), format!("{VERSION_LINE}\n{}", print(&model)))]
}

fn file_name(model: &Model, extension: &str) -> String {
    let name = if model.problem.is_empty() { &model.space } else { &model.problem };
    let safe = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    format!("{}.{extension}", name.chars().take(60).map(safe).collect::<String>())
}
