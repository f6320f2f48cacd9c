//! Who may ask. Any site in the user's browser, and any user of the machine, can reach loopback.

use std::io;

use axum::http::{HeaderMap, HeaderName, StatusCode, header};

/// With Trusted Types and no policy, the browser refuses to read any string as markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// On every response.
pub const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
];

pub type Refusal = (StatusCode, String);

pub struct Guard {
    port: u16,
    token: String,
}

fn text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or("")
}

impl Guard {
    pub fn new(port: u16) -> io::Result<Guard> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Guard { port, token: format!("{:032x}", u128::from_le_bytes(bytes)) })
    }

    /// A browser never sends the part after `#`, so the token is in no request line or `Referer`.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/#token={}", self.port, self.token)
    }

    /// Refuses another name for this address (DNS rebinding), and another site's requests.
    pub fn check_place(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let host = text(headers, header::HOST);
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        if !["127.0.0.1", "localhost"].contains(&name) || port != self.port.to_string() {
            let message = format!("The workbench answers only as 127.0.0.1:{}.", self.port);
            return Err((StatusCode::FORBIDDEN, message));
        }
        let own = format!("http://{host}");
        if headers.get_all(header::ORIGIN).iter().any(|origin| *origin != *own) {
            return Err((StatusCode::FORBIDDEN, "The workbench answers only its own page.".into()));
        }
        Ok(())
    }

    pub fn check_token(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let given = text(headers, header::AUTHORIZATION).strip_prefix("Bearer ").unwrap_or("");
        // Every byte is compared, so that the time taken tells nothing of the token.
        let differs = given.bytes().zip(self.token.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        if given.len() != self.token.len() || differs != 0 {
            let message = "Open the address that `polya serve` printed. It is new at each start.";
            return Err((StatusCode::UNAUTHORIZED, message.into()));
        }
        Ok(())
    }
}
