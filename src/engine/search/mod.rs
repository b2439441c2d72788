use super::{Ledger, Means, Run};
use crate::form::Form;
pub fn solve(form: &Form, ledger: &Ledger, _: Means) -> Run {
    super::ilp::solve(
        form,
        ledger,
        super::ilp::Backend::Microlp,
        super::ilp::Allowance { entries: 1 << 22, pivots: u64::MAX },
    )
}
