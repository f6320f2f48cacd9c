//! Why a Model could not be written in another language.

use polya_base::{Diagnostic, Limit};

use crate::GroundError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    Inexpressible(Diagnostic),
    Limit(Limit),
}

impl From<Limit> for Refusal {
    fn from(limit: Limit) -> Refusal {
        Refusal::Limit(limit)
    }
}

impl From<GroundError> for Refusal {
    fn from(error: GroundError) -> Refusal {
        match error {
            GroundError::Limit(limit, _) => limit.into(),
            GroundError::Invalid(diagnostic) => Refusal::Inexpressible(diagnostic),
        }
    }
}
