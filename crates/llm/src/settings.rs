//! Where the providers are and how patient to be: all that the environment decides.

use std::fmt;
use std::time::Duration;

use crate::secret::Redactor;
use crate::{Error, Secret};

/// One provider's address and key.
#[derive(Clone, Default)]
pub struct Endpoint {
    /// `None` is the provider's own address.
    pub base_url: Option<String>,
    pub key: Option<Secret>,
}

/// Omits the URL, which can hold a password.
impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint").field("key", &self.key).finish_non_exhaustive()
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub openai: Endpoint,
    pub anthropic: Endpoint,
    pub ollama: Endpoint,
    /// Tokens in one reply, reasoning included. `None` is a default that suits the provider.
    pub max_tokens: Option<u32>,
    /// For one request, or one run of a program.
    pub timeout: Duration,
    /// Further attempts after a passing failure.
    pub retries: u32,
    /// The pause before the first retry. It doubles each time.
    pub backoff: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            openai: Endpoint::default(),
            anthropic: Endpoint::default(),
            ollama: Endpoint::default(),
            max_tokens: None,
            timeout: Duration::from_secs(600),
            retries: 3,
            backoff: Duration::from_millis(500),
        }
    }
}

/// An environment variable. A blank one counts as unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?;
    Some(value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

impl Settings {
    pub fn from_env() -> Result<Self, Error> {
        Self::from_variables(variable)
    }

    fn from_variables(get: impl Fn(&str) -> Option<String>) -> Result<Self, Error> {
        let endpoint =
            |url, key| Endpoint { base_url: get(url), key: get(key).as_deref().map(Secret::new) };
        let number = |name, least| {
            let parse = |text: String| {
                text.parse::<u32>().ok().filter(|&number| number >= least).ok_or_else(|| {
                    Error::Configuration(format!("{name} must be a whole number, {least} or more"))
                })
            };
            get(name).map(parse).transpose()
        };
        let default = Self::default();
        Ok(Self {
            openai: endpoint("OPENAI_BASE_URL", "OPENAI_API_KEY"),
            anthropic: endpoint("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
            ollama: Endpoint { base_url: get("OLLAMA_HOST"), key: None },
            max_tokens: number("POLYA_MODEL_MAX_TOKENS", 1)?,
            timeout: number("POLYA_MODEL_TIMEOUT", 1)?
                .map_or(default.timeout, |seconds| Duration::from_secs(seconds.into())),
            retries: number("POLYA_MODEL_RETRIES", 0)?.unwrap_or(default.retries),
            backoff: default.backoff,
        })
    }

    pub(crate) fn redactor(&self) -> Redactor {
        let endpoints = [&self.openai, &self.anthropic, &self.ollama];
        Redactor::new(endpoints.into_iter().filter_map(|endpoint| endpoint.key.clone()))
    }

    /// The error for `who` having used up [`Settings::timeout`].
    pub(crate) fn timed_out(&self, who: &str) -> Error {
        Error::Transport(format!(
            "{who} did not answer within {} seconds; set POLYA_MODEL_TIMEOUT to allow more",
            self.timeout.as_secs_f64()
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, value: &str) -> Result<Settings, Error> {
        Settings::from_variables(|asked| (asked == name).then(|| value.to_owned()))
    }

    #[test]
    fn numbers_are_checked() {
        assert_eq!(with("POLYA_MODEL_TIMEOUT", "90").unwrap().timeout.as_secs(), 90);
        assert_eq!(with("POLYA_MODEL_RETRIES", "0").unwrap().retries, 0);
        let error = with("POLYA_MODEL_MAX_TOKENS", "0").unwrap_err().to_string();
        assert_eq!(error, "POLYA_MODEL_MAX_TOKENS must be a whole number, 1 or more");
    }

    #[test]
    fn debug_output_holds_no_key() {
        for name in ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_BASE_URL"] {
            assert!(!format!("{:?}", with(name, "sk-123456").unwrap()).contains("123456"));
        }
    }
}
