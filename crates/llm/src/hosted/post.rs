//! One HTTP request, bounded in time and size.

use std::time::{Duration, SystemTime};

use polya_base::Budget;
use ureq::http::Uri;
use ureq::{Agent, Timeout};

use super::{Failure, retry};
use crate::net::{self, HangUp};
use crate::wait::Job;
use crate::{Endpoint, Error, REPLY_BYTES, Settings};

const CONNECT: Duration = Duration::from_secs(10);

/// Where requests go. It has no `Debug`, because the headers hold the key.
pub struct Target {
    pub url: Uri,
    pub headers: Vec<(&'static str, String)>,
    /// The variables to name when the address or the key seems wrong.
    pub url_variable: &'static str,
    pub key_variable: &'static str,
}

/// The key to send. Only a server other than the provider's own may need none.
pub fn key<'a>(endpoint: &'a Endpoint, variable: &str) -> Result<Option<&'a str>, Error> {
    let bad = |fault| Error::Configuration(format!("{variable} {fault}"));
    match &endpoint.key {
        Some(key) => key
            .for_header()
            .map(Some)
            .ok_or_else(|| bad("has characters that no key has; copy the key again")),
        None if endpoint.base_url.is_some() => Ok(None),
        None => Err(bad("is not set; set it to your key")),
    }
}

pub struct Response {
    pub status: u16,
    pub retry_after: Option<Duration>,
    pub body: String,
}

pub(super) fn post(
    target: &Target,
    body: String,
    settings: &Settings,
    budget: &Budget,
) -> Result<Response, Failure> {
    // A redirect would take the key and the user's text to a server that they did not name.
    let agent: Agent = net::client(&target.url)
        .max_redirects(0)
        .timeout_resolve(Some(CONNECT))
        .timeout_connect(Some(CONNECT))
        .timeout_global(Some(settings.timeout))
        .build()
        .into();
    let mut request = agent.post(&target.url).content_type("application/json");
    for (name, value) in &target.headers {
        request = request.header(*name, value);
    }
    let _hang_up = HangUp(agent);
    let job = Job::start(move || {
        let response = request.send(body)?;
        let status = response.status().as_u16();
        let retry_after = retry::asked_for(response.headers(), SystemTime::now());
        let bytes = polya_files::read_at_most(response.into_body().into_reader(), REPLY_BYTES)?
            .ok_or(ureq::Error::BodyExceedsLimit(REPLY_BYTES as u64))?;
        Ok(Response { status, retry_after, body: String::from_utf8_lossy(&bytes).into_owned() })
    })?;
    job.finish(|| Ok(budget.check()?))?.map_err(|error| judge(&error, target, settings))
}

fn judge(error: &ureq::Error, target: &Target, settings: &Settings) -> Failure {
    use ureq::Error::{BodyExceedsLimit, ConnectionFailed, HostNotFound, Io};

    let server = net::server(&target.url);
    let unreachable = Error::Transport(format!(
        "no answer from {server} ({}); check that the server is running, the network, and {}",
        settings.redactor().excerpt(&error.to_string()),
        target.url_variable
    ));
    match error {
        // Not retried: the same work would take as long again, and be paid for again.
        ureq::Error::Timeout(Timeout::Global) => settings.timed_out(&server).into(),
        BodyExceedsLimit(limit) => {
            Error::Protocol(format!("{server} sent more than {} MiB", limit >> 20)).into()
        }
        // This is how a rejected certificate arrives.
        Io(cause) if cause.kind() == std::io::ErrorKind::InvalidData => unreachable.into(),
        Io(_) | HostNotFound | ConnectionFailed | ureq::Error::Timeout(_) => {
            Failure::Passing(unreachable, None)
        }
        _ => unreachable.into(),
    }
}
