//! How long to pause before another attempt.

use std::time::{Duration, SystemTime};

use ureq::http::HeaderMap;

use crate::Settings;

const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// A server that wants a longer pause is not waited for.
const LONGEST_ASKED: Duration = Duration::from_secs(120);

/// The pause that a response asks for.
pub fn asked_for(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let amount = |name, per_second: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? / per_second).ok()
    };
    amount("retry-after-ms", 1000.0).or_else(|| amount("retry-after", 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
        Some(date.duration_since(now).unwrap_or_default())
    })
}

/// The pause when `retries` have been made already, or `None` to give up.
pub fn pause(retries: u32, asked: Option<Duration>, settings: &Settings) -> Option<Duration> {
    let backoff = settings.backoff.saturating_mul(2u32.saturating_pow(retries));
    // Jitter keeps clients that failed together from returning together.
    let backoff = backoff.min(LONGEST_BACKOFF).mul_f64(1.0 - fastrand::f64() / 4.0);
    Some(asked.unwrap_or(backoff))
        .filter(|&pause| retries < settings.retries && pause <= LONGEST_ASKED)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asked(headers: &[(&str, &str)]) -> Option<u128> {
        let headers =
            headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        asked_for(&headers.collect(), SystemTime::UNIX_EPOCH).map(|pause| pause.as_millis())
    }

    #[test]
    fn every_form_of_retry_after_is_read() {
        assert_eq!(asked(&[("retry-after", "2"), ("retry-after-ms", "250")]), Some(250));
        assert_eq!(asked(&[("retry-after", "1.5")]), Some(1500));
        assert_eq!(asked(&[("retry-after", "Thu, 01 Jan 1970 00:00:07 GMT")]), Some(7000));
        for nonsense in ["-1", "NaN", "1e999", "soon"] {
            assert_eq!(asked(&[("retry-after", nonsense)]), None);
        }
    }

    #[test]
    fn pauses_double_up_to_a_ceiling_unless_the_server_names_one() {
        let settings = Settings { retries: 100, ..Settings::default() };
        for (retries, range) in [(0, 375..=500), (2, 1500..=2000), (99, 6000..=8000)] {
            assert!(range.contains(&pause(retries, None, &settings).unwrap().as_millis()));
        }
        assert_eq!(pause(100, None, &settings), None);
        assert_eq!(pause(0, Some(LONGEST_ASKED), &settings), Some(LONGEST_ASKED));
        assert_eq!(pause(0, Some(LONGEST_ASKED * 2), &settings), None);
    }
}
