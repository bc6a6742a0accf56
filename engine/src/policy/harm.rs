//! The kind and the severity of a breach that a policy may find.

use crate::Severity;
use crate::script::Raised;

pub(super) struct Harm {
    pub kind: String,
    pub severity: Severity,
}

impl Harm {
    pub(super) fn because(&self, why: String) -> Raised {
        Raised { kind: self.kind.clone(), severity: self.severity, why }
    }
}
