//! One file from the hub: resumed where an earlier run stopped, and checked against its hash.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use polya_base::{Budget, Progress};
use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};
use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::{Agent, Body};

use super::{Hub, HubFile};
use crate::net::{self, HangUp};
use crate::secret::Redactor;
use crate::wait::Job;
use crate::{Error, Secret};

/// Short, and never retried: a caller without a network has another way to go on.
const CONNECT: Duration = Duration::from_secs(3);
const CHUNK: u64 = 256 << 10;

/// Completes the file at `partial`. The caller holds the lock.
pub fn download(hub: &Hub, file: &HubFile, partial: &Path, budget: &Budget) -> Result<(), Error> {
    let mut have = fs::metadata(partial).map_or(0, |partial| partial.len());
    loop {
        if have < file.size {
            transfer(hub, file, partial, have, budget)?;
        }
        if is_intact(file, partial).map_err(Error::file("read", partial))? {
            return Ok(());
        }
        fs::remove_file(partial).map_err(Error::file("remove", partial))?;
        // If an earlier run left some of the bytes, they may be the bad ones.
        if std::mem::take(&mut have) == 0 {
            return Err(failed(hub, file, "it does not match its checksum"));
        }
    }
}

fn failed(hub: &Hub, file: &HubFile, cause: impl ToString) -> Error {
    let cause = Redactor::new(hub.token.clone()).excerpt(&cause.to_string());
    Error::Embedding(format!(
        "cannot download {} of {} ({cause}); check the network and HF_ENDPOINT",
        file.name, file.repository
    ))
}

fn transfer(
    hub: &Hub,
    file: &HubFile,
    partial: &Path,
    have: u64,
    budget: &Budget,
) -> Result<(), Error> {
    let (response, _hang_up) = respond(hub, file, have, budget)?;
    // A server that ignores the range sends the whole file.
    let mut done = if response.status() == 206 { have } else { 0 };
    let unwritable = Error::file("write", partial);
    let open = File::options().write(true).create(true).truncate(false).open(partial);
    let mut output = open.map_err(&unwritable)?;
    output.set_len(done).map_err(&unwritable)?;
    output.seek(SeekFrom::End(0)).map_err(&unwritable)?;

    let mut body = response.into_body().into_reader().take(file.size - done);
    let phase = format!("downloading {}", file.name);
    loop {
        budget.report(Progress { phase: &phase, done, total: Some(file.size), unit: "bytes" });
        if done == file.size {
            return output.sync_all().map_err(&unwritable);
        }
        budget.check()?;
        // Only the reading is left to another thread, so nothing writes once the lock is gone.
        let job = Job::start(move || {
            let mut chunk = Vec::new();
            let read = body.by_ref().take(CHUNK).read_to_end(&mut chunk);
            (body, chunk, read)
        })?;
        let (rest, chunk, read) = job.finish(|| Ok(budget.check()?))?;
        output.write_all(&chunk).map_err(&unwritable)?;
        if read.map_err(|error| failed(hub, file, error))? == 0 {
            return Err(failed(hub, file, "it ended early"));
        }
        body = rest;
        done += chunk.len() as u64;
    }
}

/// A successful response for `file` from byte `have` on, and the handle that closes it.
fn respond(
    hub: &Hub,
    file: &HubFile,
    have: u64,
    budget: &Budget,
) -> Result<(Response<Body>, HangUp), Error> {
    let mut token = hub.token.as_ref().and_then(Secret::for_header);
    let mut revision = file.commit;
    loop {
        let path = format!("{}/resolve/{revision}/{}", file.repository, file.name);
        let url = net::join(&hub.endpoint, &path, "HF_ENDPOINT")?;
        let agent: Agent = net::client(&url)
            .redirect_auth_headers(RedirectAuthHeaders::Never)
            .timeout_resolve(Some(CONNECT))
            .timeout_connect(Some(CONNECT))
            .timeout_per_read(Some(hub.timeout))
            .build()
            .into();
        let mut request = agent.get(url);
        if have > 0 {
            request = request.header("range", format!("bytes={have}-"));
        }
        if let Some(token) = token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let hang_up = HangUp(agent);
        let response = Job::start(move || request.call())?
            .finish(|| Ok(budget.check()?))?
            .map_err(|error| failed(hub, file, error))?;
        match response.status().as_u16() {
            200 | 206 => return Ok((response, hang_up)),
            // An expired token must not keep a public file out of reach.
            401 if token.is_some() => token = None,
            // Some mirrors keep only the newest commit. The hash still decides what is accepted.
            403 | 404 if revision != "main" => revision = "main",
            status => return Err(failed(hub, file, format!("the server answered {status}"))),
        }
    }
}

fn is_intact(file: &HubFile, path: &Path) -> io::Result<bool> {
    let mut context = Context::new(&SHA256);
    if file.hash.len() == 2 * SHA1_FOR_LEGACY_USE_ONLY.output_len() {
        context = Context::new(&SHA1_FOR_LEGACY_USE_ONLY);
        context.update(format!("blob {}\0", file.size).as_bytes());
    }
    let mut input = File::open(path)?;
    let mut buffer = vec![0; CHUNK as usize];
    while let read @ 1.. = input.read(&mut buffer)? {
        context.update(&buffer[..read]);
    }
    let hash: String = context.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(hash == file.hash)
}
