//! Whether rows bear out their `expect`, and each other.

use super::entry::Entry;
use super::record::{Expected, Number, Row};
use crate::model::Status;
use crate::model::number::{at_most, same};

/// What a row has established about the optimum.
#[derive(Clone, Copy)]
enum Claim {
    Nothing,
    Infeasible,
    Between { least: f64, most: f64, has_placement: bool },
}

impl Claim {
    fn of(row: &Row) -> Self {
        let number = |number: Option<Number>, otherwise| number.map_or(otherwise, |number| number.0);
        let (low, high) = match (row.status, row.objective) {
            (Status::Infeasible, _) => return Self::Infeasible,
            (Status::Error, _) | (_, None) => return Self::Nothing,
            _ if row.maximises() => (row.value, row.bound),
            _ => (row.bound, row.value),
        };
        let (least, most) = (number(low, f64::NEG_INFINITY), number(high, f64::INFINITY));
        Self::Between { least, most, has_placement: row.value.is_some() }
    }

    fn contradicts(self, other: Self) -> bool {
        match (self, other) {
            (Self::Infeasible, Self::Between { has_placement, .. })
            | (Self::Between { has_placement, .. }, Self::Infeasible) => has_placement,
            (
                Self::Between { least, most, .. },
                Self::Between { least: other_least, most: other_most, .. },
            ) => !(at_most(least, other_most) && at_most(other_least, most)),
            _ => false,
        }
    }
}

/// Whether the two rows cannot both be right about one problem.
pub fn contradict(first: &Row, second: &Row) -> bool {
    Claim::of(first).contradicts(Claim::of(second)) || differ(proved_then(first), proved_then(second))
}

/// The second value has no bound, so only a proof says anything of it.
fn proved_then(row: &Row) -> Option<Number> {
    row.then_value.filter(|_| row.status == Status::Optimal)
}

fn differ(first: Option<Number>, second: Option<Number>) -> bool {
    first.zip(second).is_some_and(|(first, second)| !same(first.0, second.0))
}

/// Whether the row meets its `expect`; `None` if it has none, or stopped too soon to tell.
pub fn meets_expectation(row: &Row) -> Option<bool> {
    let expected = match row.expected? {
        Expected::Infeasible => Claim::Infeasible,
        Expected::Value(Number(value)) => Claim::Between { least: value, most: value, has_placement: true },
    };
    let missed = Claim::of(row).contradicts(expected) || differ(proved_then(row), row.expected_then);
    if missed { Some(false) } else { row.status.is_proof().then_some(true) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// At least two engines have a proof, and no engine contradicts another.
    Agree,
    Disagree,
    Undecided,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Disagree, Self::Agree, Self::Undecided];

    /// The verdict on the entries of one problem.
    pub fn of(entries: &[Entry]) -> Self {
        Self::on(entries.iter().map(|entry| &entry.row))
    }

    fn on<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> Self {
        let clashes = |(at, row)| rows.clone().take(at).any(|earlier| contradict(earlier, row));
        if rows.clone().enumerate().any(clashes) {
            Self::Disagree
        } else if rows.filter(|row| row.status.is_proof()).count() >= 2 {
            Self::Agree
        } else {
            Self::Undecided
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Agree => "agree",
            Self::Disagree => "disagree",
            Self::Undecided => "undecided",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Engine, Objective};

    fn median(status: Status, value: Option<f64>, bound: Option<f64>) -> Row {
        let (value, bound) = (value.map(Number), bound.map(Number));
        let blank = Row::unread(String::new(), String::new(), Engine::Auto);
        Row { objective: Some(Objective::Median), status, value, bound, ..blank }
    }

    fn optimal(value: f64) -> Row {
        median(Status::Optimal, Some(value), Some(value))
    }

    #[test]
    fn a_stopped_run_fails_only_an_expectation_that_it_rules_out() {
        let check = |expected| {
            meets_expectation(&Row {
                expected: Some(expected),
                ..median(Status::Feasible, Some(9.0), Some(5.0))
            })
        };
        let values = [4.0, 5.0, 9.0, 10.0].map(|value| check(Expected::Value(Number(value))));
        assert_eq!(values, [Some(false), None, None, Some(false)]);
        assert_eq!(check(Expected::Infeasible), Some(false));
    }

    #[test]
    fn a_second_value_counts_once_it_is_proved() {
        let then = |value, row: Row| Row { then_value: Some(Number(value)), ..row };
        let expecting = |row| Row {
            expected: Some(Expected::Value(Number(7.0))),
            expected_then: Some(Number(3.0)),
            ..row
        };
        let rows = [
            then(3.0, optimal(7.0)),
            then(4.0, optimal(7.0)),
            then(4.0, median(Status::Feasible, Some(7.0), Some(7.0))),
        ];
        assert_eq!(
            rows.clone().map(|row| meets_expectation(&expecting(row))),
            [Some(true), Some(false), None]
        );
        assert_eq!(rows.each_ref().map(|row| contradict(&rows[0], row)), [false, true, false]);
    }

    #[test]
    fn engines_are_compared_by_status_value_and_bound() {
        let against_seven = |other: Row| Verdict::on([&optimal(7.0), &other].into_iter());
        assert_eq!(against_seven(optimal(7.0)), Verdict::Agree);
        assert_eq!(against_seven(optimal(8.0)), Verdict::Disagree);
        assert_eq!(against_seven(median(Status::Infeasible, None, None)), Verdict::Disagree);
        assert_eq!(against_seven(median(Status::Feasible, Some(6.0), None)), Verdict::Disagree);
        assert_eq!(against_seven(median(Status::Unknown, None, Some(8.0))), Verdict::Disagree);
        assert_eq!(against_seven(median(Status::Feasible, Some(9.0), Some(5.0))), Verdict::Undecided);
        assert_eq!(against_seven(median(Status::Error, None, None)), Verdict::Undecided);
    }
}
