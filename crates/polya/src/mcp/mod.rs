//! `polya mcp`: the library as a Model Context Protocol server. `docs/mcp.md` is the manual.

mod call;
mod resources;
mod tools;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse,
    Implementation, ListPromptsResult, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::Semaphore;

use crate::report::Halt;
use crate::{Options, Report};
use tools::TOOLS;

/// Less than the minute after which many clients give up on a call.
const DEFAULT_TIME: Duration = Duration::from_secs(45);

const INSTRUCTIONS: &str = "polya finds a cheapest plan for a puzzle or planning problem, or \
    proves that there is none. Write the problem in polya's notation, call `check`, and then \
    `solve`. The resource polya://notation teaches the notation, and polya://library/NAME are \
    ready spaces to `use`. Every proof is about what you wrote, so hold it against the problem.";

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;
type Reply<T> = Result<T, ErrorData>;

/// All that a call takes from whoever started the server. It names no model and no file to write.
struct Server {
    library: Option<PathBuf>,
    roots: Vec<PathBuf>,
    time: Duration,
    memory: usize,
    /// Calls take turns, so that the memory limit is the whole server's.
    turn: Arc<Semaphore>,
}

/// Serves the Model Context Protocol on standard input and output, until the input closes or
/// `options.cancel` is set.
///
/// Of the other options it takes `library`, `roots` (without them no file is read), and the time
/// and memory limits, which are each call's defaults and the most that it may ask for.
pub fn serve_mcp(options: &Options) -> Report {
    Report::of(options, |_| {
        let server = Server::new(options)?;
        let failed = |error: &dyn std::fmt::Display| Halt::error(format!("Cannot serve: {error}."));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
        let runtime = runtime.map_err(|error| failed(&error))?;
        let serve = async {
            match server.serve((tokio::io::stdin(), tokio::io::stdout())).await {
                Ok(service) => service.waiting().await.map(drop).map_err(|error| failed(&error)),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(failed(&error)),
            }
        };
        let cancelled = async {
            while !options.cancel.load(Ordering::Relaxed) {
                tokio::time::sleep(call::TICK).await;
            }
        };
        let result = runtime.block_on(async {
            tokio::select! { result = serve => result, () = cancelled => Ok(()) }
        });
        // A read of standard input cannot be cancelled, so it is not waited for.
        runtime.shutdown_background();
        result
    })
}

impl Server {
    fn new(options: &Options) -> Result<Server, Halt> {
        let root = |root: &PathBuf| {
            let folder = std::path::absolute(root).ok().filter(|folder| folder.is_dir());
            folder.ok_or_else(|| Halt::error(format!("{} is not a folder.", root.display())))
        };
        let server = Server {
            library: options.library.clone(),
            roots: options.roots.iter().flatten().map(root).collect::<Result<_, _>>()?,
            time: options.time_limit.unwrap_or(DEFAULT_TIME),
            memory: options.memory(),
            turn: Arc::new(Semaphore::new(1)),
        };
        resources::library(&server).map_err(|error| Halt::error(error.message))?;
        Ok(server)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let offers = ServerCapabilities::builder().enable_prompts().enable_resources();
        ServerConfig::new(offers.enable_tools().build())
            .with_server_info(Implementation::new("polya", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(&self, _: Page, _: Context) -> Reply<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(|tool| tool.listing(self)).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Reply<CallToolResponse> {
        let unknown = || format!("there is no tool called `{}`", request.name);
        let tool = TOOLS.iter().find(|tool| tool.name == request.name);
        let tool = tool.ok_or_else(|| ErrorData::invalid_params(unknown(), None))?;
        let report = match tool.prepare(self, request.arguments.unwrap_or_default()) {
            Ok(call) => call.run(self, &context).await?,
            Err(message) => tool.refusal(message),
        };
        call::result(self, report).map(Into::into)
    }

    async fn list_resources(&self, _: Page, _: Context) -> Reply<ListResourcesResult> {
        resources::list(self).map(ListResourcesResult::with_all_items)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Reply<ReadResourceResponse> {
        resources::read(self, &request.uri).map(Into::into)
    }

    async fn list_prompts(&self, _: Page, _: Context) -> Reply<ListPromptsResult> {
        Ok(ListPromptsResult::with_all_items(vec![resources::prompt()]))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Reply<GetPromptResponse> {
        resources::analysis(&request).map(Into::into)
    }
}
