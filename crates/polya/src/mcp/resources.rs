//! What the server gives to be read: the notation guide, the library, and the analysis.

use polya_analyst::{NOTATION_GUIDE, analysis_prompt};
use polya_library::{Entry, Library};
use rmcp::ErrorData;
use rmcp::model::{
    GetPromptRequestParams, GetPromptResult, Prompt, PromptArgument, PromptMessage,
    ReadResourceResult, Resource, ResourceContents, Role,
};

use super::{Reply, Server};

const GUIDE: &str = "polya://notation";
const ANALYSIS: &str = "analyse";

/// Read anew each time, so that a space saved since the server started is there.
pub fn library(server: &Server) -> Reply<Library> {
    let library = Library::built_in();
    let Some(folder) = &server.library else { return Ok(library) };
    library.with_folder(folder).map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

fn uri(entry: &Entry) -> String {
    let escape = |byte: u8| match byte {
        b'-' | b'_' | b'.' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("polya://library/{}", entry.name.bytes().map(escape).collect::<String>())
}

pub fn list(server: &Server) -> Reply<Vec<Resource>> {
    let guide = Resource::new(GUIDE, "notation")
        .with_description("How to write a space and a problem. Read this first.")
        .with_mime_type("text/markdown");
    let space = |entry: &Entry| {
        let heading = entry.space.lines().find(|line| line.starts_with("space "));
        let about = heading.and_then(|line| line.split('"').nth(1)).unwrap_or("A space.");
        Resource::new(uri(entry), &entry.name)
            .with_description(format!("{about} To use it, write `use \"{}\"`.", entry.name))
            .with_mime_type("text/plain")
    };
    Ok([guide].into_iter().chain(library(server)?.entries().iter().map(space)).collect())
}

pub fn read(server: &Server, wanted: &str) -> Reply<ReadResourceResult> {
    let contents = if wanted == GUIDE {
        ResourceContents::text(NOTATION_GUIDE, wanted).with_mime_type("text/markdown")
    } else {
        let library = library(server)?;
        let missing = || ErrorData::resource_not_found(format!("there is no {wanted}"), None);
        let entry = library.entries().iter().find(|entry| uri(entry) == wanted);
        ResourceContents::text(&entry.ok_or_else(missing)?.space, wanted)
            .with_mime_type("text/plain")
    };
    Ok(ReadResourceResult::new(vec![contents]))
}

pub fn prompt() -> Prompt {
    let problem = PromptArgument::new("problem")
        .with_description("The problem, in English.")
        .with_required(true);
    let about = "Formulate a problem as a space, check it against the text, and solve it.";
    Prompt::new(ANALYSIS, Some(about), Some(vec![problem]))
}

pub fn analysis(request: &GetPromptRequestParams) -> Reply<GetPromptResult> {
    let problem = request.arguments.as_ref().and_then(|all| all.get("problem")?.as_str());
    let message = match problem.filter(|problem| !problem.trim().is_empty()) {
        _ if request.name != ANALYSIS => format!("there is no prompt called `{}`", request.name),
        None => "`problem` is missing: describe the problem in English".into(),
        Some(problem) => {
            let text = PromptMessage::new_text(Role::User, analysis_prompt(problem));
            return Ok(GetPromptResult::new(vec![text]));
        }
    };
    Err(ErrorData::invalid_params(message, None))
}
