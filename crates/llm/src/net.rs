//! The HTTP set-up that providers and the model download share.

use std::net::IpAddr;
use std::sync::Arc;

use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Proxy};

use crate::Error;

/// `path` under `base`, which came from the environment variable `variable`.
pub fn join(base: &str, path: &str, variable: &str) -> Result<Uri, Error> {
    let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    format!("{}/{path}{query}", base.trim_end_matches('/'))
        .parse::<Uri>()
        .ok()
        .filter(|url| matches!(url.scheme_str(), Some("http" | "https")))
        .filter(|url| url.host().is_some_and(|host| !host.is_empty()))
        .ok_or_else(|| {
            Error::Configuration(format!(
                "{variable} is not a URL; write it as http://HOST:PORT/PATH or https://HOST/PATH"
            ))
        })
}

/// Host and port, for messages. The rest of a URL can hold a password.
pub fn server(url: &Uri) -> String {
    let host = url.host().unwrap_or_default();
    url.port_u16().map_or(host.to_owned(), |port| format!("{host}:{port}"))
}

/// A client for `url` that trusts the platform's certificates and returns error bodies.
pub fn client(url: &Uri) -> ConfigBuilder<AgentScope> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is a far smaller build"
    )]
    let crypto = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(crypto));
    Agent::config_builder()
        .tls_config(tls.build())
        // Text meant for this machine must not leave it through a proxy.
        .proxy(Proxy::try_from_env().filter(|_| !is_loopback(url)))
        .http_status_as_error(false)
        .user_agent(concat!("polya/", env!("CARGO_PKG_VERSION")))
}

fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// Closes an agent's connections when dropped, which frees a thread that is blocked on one and
/// tells the server to stop working.
pub struct HangUp(pub Agent);

impl Drop for HangUp {
    fn drop(&mut self) {
        self.0.clone().shutdown();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_go_before_the_query_and_messages_show_only_the_server() {
        let url = join("https://me:pw@example.org:8/v1/?version=2", "chat", "URL").unwrap();
        assert_eq!(url.path_and_query().unwrap(), "/v1/chat?version=2");
        assert_eq!(server(&url), "example.org:8");
        assert!(!is_loopback(&url));
        assert!(is_loopback(&join("http://[::1]:8", "chat", "URL").unwrap()));
    }

    #[test]
    fn only_web_addresses_are_taken() {
        for base in ["localhost:8080", "ftp://example.org", "http://a b", "/v1"] {
            assert!(join(base, "chat", "URL").is_err(), "{base}");
        }
    }
}
