//! A plan across scenarios and over periods: its saved figures, their tables, and their words.

use serde::{Deserialize, Serialize};

use super::number::Number;
use super::record::{Change, Row};
use super::table::{Cell, Table};
use super::text::{counted, rounded_up};
use crate::model::Across;
use crate::model::number::same;

/// A sentence names the periods of up to this many.
const MOST_PERIODS_TOLD: usize = 4;
/// The terminal lists the sites of up to this many.
const MOST_PERIODS_LISTED: usize = 20;

pub const SCENARIO_COLUMNS: [&str; 5] = ["scenario", "value", "best", "shortfall", "chance"];
pub const PERIOD_COLUMNS: [&str; 4] = ["period", "value", "spent", "opened"];

/// The lists are empty without a placement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
    /// Absent without scenarios.
    pub across: Option<Across>,
    pub has_periods: bool,
    /// What the value of one scenario in one period measures.
    pub measure: String,
    pub scenarios: Vec<ScenarioFigures>,
    /// Which of them sets the value, unless that is a mean.
    pub deciding: Option<usize>,
    pub periods: Vec<PeriodFigures>,
    /// In the order of the row's sites, the period that opens each new one.
    pub opens: Vec<Option<usize>>,
    /// The same for each of the row's alternatives.
    pub alternatives: Vec<Vec<Option<usize>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScenarioFigures {
    pub name: String,
    /// Under `mean`. They add up to 1.
    pub chance: Option<Number>,
    pub value: Number,
    pub best: Option<Number>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PeriodFigures {
    pub name: String,
    pub value: Number,
    pub spent: Number,
}

impl ScenarioFigures {
    fn shortfall(&self) -> Option<f64> {
        self.best.map(|best| if same(best.0, self.value.0) { 0.0 } else { (best.0 - self.value.0).abs() })
    }
}

impl Outlook {
    /// What the plan's value measures.
    pub fn caption(&self) -> String {
        let (measure, summed) =
            (&self.measure, if self.has_periods { ", summed over the periods" } else { "" });
        match self.across {
            None => format!("{measure}{summed}"),
            Some(Across::Mean) => format!("{measure}{summed}, on average"),
            Some(Across::Worst) => format!("{measure}{summed}, at worst"),
            Some(Across::Regret) => format!("largest regret in {measure}{summed}"),
        }
    }

    pub fn name_of(&self, period: Option<usize>) -> Option<&str> {
        Some(&self.periods.get(period?)?.name)
    }

    fn opened(&self, period: usize) -> usize {
        self.opens.iter().filter(|&&opens| opens == Some(period)).count()
    }

    /// Like ", opening 2 in 2027 and 1 in 2028,".
    fn schedule(&self) -> String {
        let told = |(at, period): (usize, &PeriodFigures)| {
            Some(self.opened(at))
                .filter(|&count| count > 0)
                .map(|count| format!("{count} in {}", period.name))
        };
        match &self.periods.iter().enumerate().filter_map(told).collect::<Vec<_>>()[..] {
            [only] => format!(", opening {only},"),
            [first @ .., last] if first.len() < MOST_PERIODS_TOLD => {
                format!(", opening {} and {last},", first.join(", "))
            }
            _ => String::new(),
        }
    }

    /// What it costs to be safe, if every scenario's own optimum is known.
    fn price_of_safety(&self) -> Option<String> {
        let share = |one: &ScenarioFigures| {
            one.shortfall().map(|lost| if lost > 0.0 { lost / one.best.unwrap_or_default().0 } else { 0.0 })
        };
        let shares: Vec<f64> = self.scenarios.iter().map(share).collect::<Option<_>>()?;
        match shares
            .into_iter()
            .reduce(f64::max)
            .filter(|share| share.is_finite() && self.scenarios.len() > 1)?
        {
            0.0 => Some(", and no scenario has a better plan of its own".to_owned()),
            share => Some(format!(
                ", at most {}% worse than any scenario's own best plan",
                rounded_up(100.0 * share, 3)
            )),
        }
    }

    /// The sentence but for its verdict. `subject` gives the sites, with some words after them and then a verb.
    pub fn achievement(&self, subject: impl Fn(&str, &str) -> String, value: &str, moved: &str) -> String {
        let (measure, schedule, all) =
            (&self.measure, self.schedule(), counted(self.scenarios.len(), "scenario"));
        let over = if self.has_periods {
            format!(" over {}", counted(self.periods.len(), "period"))
        } else {
            String::new()
        };
        let (bring, safety) = (
            format!("{} the {measure} to {value}{over}", subject(&schedule, "bring")),
            self.price_of_safety().unwrap_or_default(),
        );
        match (self.across, self.deciding.and_then(|at| self.scenarios.get(at))) {
            (Some(Across::Regret), _) => format!(
                "{} the {measure}{over} within {value} of its best in each of {all}{safety}",
                subject(&schedule, "keep")
            ),
            (Some(Across::Worst), Some(worst)) => {
                format!("{bring} in the worst of {all} ({}){moved}{safety}", worst.name)
            }
            (Some(_), _) => format!("{bring} on average across {all}{moved}{safety}"),
            (None, _) => format!("{bring}{moved}"),
        }
    }
}

impl Row {
    /// That which opens the site at this position.
    pub fn period_of(&self, at: usize) -> Option<&str> {
        let outlook = self.outlook.as_ref()?;
        outlook.name_of(*outlook.opens.get(at)?)
    }

    /// The row with only the sites that are open in `period`, as far as a drawing reads it.
    pub fn in_period(&self, period: usize) -> Self {
        let opens = |at: usize| self.outlook.as_ref().and_then(|outlook| *outlook.opens.get(at)?);
        let open: Vec<usize> =
            (0..self.sites.len()).filter(|&at| opens(at).is_none_or(|opens| opens <= period)).collect();
        let existing = (0..open.len()).filter(|&at| self.is_existing(open[at])).collect();
        let change = self.change.as_ref().map(|_| Box::new(Change { existing, ..Change::default() }));
        Self { sites: open.iter().map(|&at| self.sites[at].clone()).collect(), change, ..self.clone() }
    }

    /// What is built when, and the case that the figures of service are of.
    pub fn outlook_facts(&self) -> Vec<(&'static str, String)> {
        let Some(outlook) = self.outlook.as_ref().filter(|_| self.value.is_some()) else { return Vec::new() };
        let opening = |(period, figures): (usize, &PeriodFigures)| {
            let sites = self.sites.iter().zip(&outlook.opens).filter(|site| *site.1 == Some(period));
            ("Opens", format!("in {}, {}", figures.name, self.names(sites.map(|site| site.0))))
        };
        let scenario = outlook.scenarios.first().map(|first| format!("the scenario {}", first.name));
        let case: Vec<String> = scenario
            .into_iter()
            .chain(outlook.periods.last().map(|last| format!("the period {}", last.name)))
            .collect();
        let periods = outlook.periods.iter().enumerate().take(MOST_PERIODS_LISTED);
        periods.map(opening).chain([("Service in", case.join(" and "))]).collect()
    }

    pub fn scenario_table(&self) -> Table<'_> {
        let rows = self.outlook.iter().flat_map(|outlook| &outlook.scenarios).map(|one| {
            let figures = [Some(one.value), one.best, one.shortfall().map(Number)].map(Cell::number);
            [Cell::text(&one.name)]
                .into_iter()
                .chain(figures)
                .chain([one.chance.map_or(Cell::Empty, |chance| Cell::Share(chance.0))])
                .collect()
        });
        Table::new(SCENARIO_COLUMNS, rows)
    }

    pub fn period_table(&self) -> Table<'_> {
        let rows = self.outlook.iter().flat_map(|outlook| {
            outlook.periods.iter().enumerate().map(|(at, one)| {
                vec![
                    Cell::text(&one.name),
                    Cell::Number(one.value.0),
                    Cell::Number(one.spent.0),
                    Cell::count(outlook.opened(at)),
                ]
            })
        });
        Table::new(PERIOD_COLUMNS, rows)
    }
}
