//! `polya serve`: the library behind a page in the browser. `docs/workbench.md` is the manual.
//!
//! The page holds all the user's work, and sends the text with each request. The server holds only
//! [`jobs`]. Its routes are the page's own, and change with it.

mod agent;
mod assets;
mod folder;
mod graph;
mod guard;
mod jobs;
mod lint;
mod play;
mod routes;
mod scene;
mod solve;
mod talk;
mod work;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use crate::report::Halt;
use crate::{Options, Report, files};
use guard::Guard;
use jobs::Jobs;

/// A browser keeps the page's work under its port, so the same one is tried first at each start.
const USUAL_PORTS: std::ops::Range<u16> = 7659..7679;
/// As on a main thread, which the library's limits on nesting are made for.
const STACK_BYTES: usize = 8 << 20;
/// How often anything that waits looks whether it was cancelled.
const TICK: Duration = Duration::from_millis(50);

struct Server {
    folder: PathBuf,
    /// What every call starts from. No request can change the model, a limit or a path in it.
    options: Options,
    guard: Guard,
    jobs: Jobs,
}

/// Serves the workbench on 127.0.0.1 until `options.cancel` is set. `announce` gets the address to
/// open, with its token. The page may open the files of `folder`, and no others.
///
/// Of the other options it takes `model`, `resume`, `library`, the time and memory limits, which
/// are each job's, and `threads`, which is how many jobs run at once (0 chooses by the cores).
pub fn serve_workbench(
    folder: &Path,
    port: Option<u16>,
    options: &Options,
    announce: impl FnOnce(&str),
) -> Report {
    Report::of(options, |_| {
        if !folder.is_dir() {
            return Err(Halt::error(format!("{} is not a folder.", folder.display())));
        }
        crate::library::open(options)?;
        let listener = listen(port)?;
        serve(listener, folder, options, announce)
            .map_err(|error| Halt::error(format!("Cannot serve: {}.", files::reason(&error))))
    })
}

fn listen(port: Option<u16>) -> Result<TcpListener, Halt> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let usual = || USUAL_PORTS.into_iter().find_map(|port| bind(port).ok());
    let listener = port.map_or_else(|| usual().map_or_else(|| bind(0), Ok), bind);
    listener.map_err(|error| {
        let (port, reason) = (port.unwrap_or(USUAL_PORTS.start), files::reason(&error));
        Halt::error(format!("Cannot listen on port {port}: {reason}. Choose another with --port."))
    })
}

fn serve(
    listener: TcpListener,
    folder: &Path,
    options: &Options,
    announce: impl FnOnce(&str),
) -> io::Result<()> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let server = Arc::new(Server {
        folder: folder.to_owned(),
        options: Options {
            model: options.model.clone(),
            resume: options.resume.clone(),
            library: options.library.clone(),
            time_limit: options.time_limit,
            memory_limit: options.memory_limit,
            roots: Some(vec![folder.to_owned()]),
            ..Options::default()
        },
        guard: Guard::new(listener.local_addr()?.port())?,
        jobs: Jobs::new(if options.threads == 0 { cores.clamp(2, 4) } else { options.threads }),
    });
    listener.set_nonblocking(true)?;
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_all().thread_stack_size(STACK_BYTES).build()?;
    let result = runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        announce(&server.guard.url());
        tokio::select! {
            result = axum::serve(listener, routes::router(server.clone())) => result,
            () = jobs::until(|| options.cancel.load(Ordering::Relaxed)) => Ok(()),
        }
    });
    // Jobs get a moment to end any program that they started for a model.
    server.jobs.cancel_all();
    runtime.shutdown_timeout(Duration::from_secs(1));
    result
}
