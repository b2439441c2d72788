//! When people leave, and how they may travel.

use std::fmt;

use jiff::civil::Date;

use super::timetable::{DAY, MINUTE, SECOND, Time};
use crate::input::context::Context;
use crate::input::description::{Key, Text, TransitKeys};
use crate::input::error::quote;
use crate::input::limits;
use crate::model::number::TOLERANCE;

const PERCENTILE: f64 = 50.0;
const RIDES: usize = 4;
const WALK_MINUTES: f64 = 20.0;

pub struct Window {
    pub date: Date,
    /// The first departure, by the clock.
    pub from: Time,
    /// One each minute.
    pub departures: usize,
    /// A trip's time is the least that so many of them meet.
    pub meeting: usize,
    pub rides: usize,
    /// The longest walk to, between or from stops.
    pub walk: Time,
}

impl Window {
    pub fn read(context: &mut Context, key: &Key<TransitKeys>) -> Option<Self> {
        let (keys, errors_before) = (key.get()?, context.error_count());
        if !keys.date.has() || !keys.from.has() {
            context.error(key.line, "`transit` needs a `date` and a time `from` which people leave");
        }
        let date = keys.date.get().and_then(|Text(text)| {
            let cause = || format!("`date` must be a day like 2027-03-01, but is {}", quote(text));
            let is_dashed = text.split('-').map(str::len).eq([4, 2, 2]);
            let day = date(&if is_dashed { text.replace('-', "") } else { text.clone() });
            day.filter(|day| (1900..3000).contains(&day.year()))
                .or_else(|| context.refuse(keys.date.line, cause()))
        });
        let (from, to) = (minute(context, &keys.from), minute(context, &keys.to));
        let length = match to.zip(from).map(|(to, from)| to - from) {
            None => 60 * MINUTE,
            Some(length @ 1..=DAY) => length,
            // From 23:30 to 00:30.
            Some(length) if (1..DAY / 2).contains(&(length + DAY)) => length + DAY,
            Some(_) => context.refuse(keys.to.line, "`to` must be after `from`, by at most 24 hours")?,
        };
        let percentile = keys.percentile.number(context).unwrap_or(PERCENTILE);
        if percentile != 100.0 && !(1.0..100.0).contains(&percentile) {
            context.error(
                keys.percentile.line,
                "`percentile` must be from 1 to 100, such as 90 for nine in ten",
            );
        }
        let rides = keys.rides.count(context, 1).unwrap_or(RIDES);
        if rides > limits::RIDES {
            context.error(keys.rides.line, format!("`rides` is above the limit of {}", limits::RIDES));
        }
        let walk = keys.walk.number(context).unwrap_or(WALK_MINUTES);
        if walk > limits::WALK_MINUTES {
            let limit = limits::WALK_MINUTES;
            context.error(keys.walk.line, format!("`walk` is in minutes, and is above the limit of {limit}"));
        }
        let departures = (length / MINUTE) as usize;
        let meeting = (percentile / 100.0 * departures as f64 * (1.0 - TOLERANCE)).ceil() as usize;
        let walk = (walk * f64::from(MINUTE)).round() as Time;
        (context.error_count() == errors_before).then_some(Self {
            date: date?,
            from: from?,
            departures,
            meeting,
            rides,
            walk,
        })
    }

    /// Like all times of the timetable, since the first departure.
    pub fn last_departure(&self) -> Time {
        self.end() - MINUTE
    }

    pub fn end(&self) -> Time {
        self.departures as Time * MINUTE
    }

    /// No ride that ends later is of use.
    pub fn horizon(&self) -> Time {
        self.end() + DAY
    }

    pub fn day(&self) -> String {
        self.date.strftime("%A %F").to_string()
    }

    pub fn clock(&self, time: Time) -> String {
        let minutes = (self.from + time).max(0) / MINUTE;
        format!("{:02}:{:02}", minutes / 60, minutes % 60)
    }
}

impl fmt::Display for Window {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "from {} to {} on {}", self.clock(0), self.clock(self.end()), self.day())
    }
}

fn minute(context: &mut Context, key: &Key<Text>) -> Option<Time> {
    let Text(text) = key.get()?;
    let cause = || format!("`{}` must be a time like 07:30, but is {}", key.name, quote(text));
    let time = time(text).filter(|time| time % MINUTE == 0 && *time <= 2 * DAY);
    time.or_else(|| context.refuse(key.line, cause()))
}

fn digits<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

/// As GTFS writes it: `20270301`.
pub fn date(text: &str) -> Option<Date> {
    let number: i32 = digits(text).filter(|_| text.len() == 8)?;
    Date::new((number / 10_000) as i16, (number / 100 % 100) as i8, (number % 100) as i8).ok()
}

/// Like `7:30` or `25:35:00`, and within the limit on the days of a trip.
pub fn time(text: &str) -> Option<Time> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let sixtieths = |text: &str| digits::<Time>(text).filter(|&number| text.len() == 2 && number < 60);
    let hours = digits::<Time>(hours).filter(|&hours| hours < 24 * limits::TRIP_DAYS)?;
    Some((hours * 60 + sixtieths(minutes)?) * MINUTE + sixtieths(seconds)? * SECOND)
}
