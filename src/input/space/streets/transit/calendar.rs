//! On which days near the window each service of a feed runs, and when those days begin.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, ToSpan};

use super::files::{ById, Cell, Files};
use super::timetable::{DAY, Time};
use super::window::{self, Window};
use crate::input::context::Context;
use crate::input::limits;

/// The service days whose trips can be under way between the window and its horizon, counted from its date.
const DAYS: RangeInclusive<i32> = -limits::TRIP_DAYS..=4;

/// A bit for each of [`DAYS`].
pub type Days = u16;

pub struct Calendar {
    pub services: ById<Days>,
    /// The first and the last of any service.
    pub dates: Option<[Date; 2]>,
    /// For each of [`DAYS`], the time from which its trips count theirs.
    starts: Vec<i64>,
}

/// That of the first agency, which the others must share.
pub fn zone(context: &mut Context, files: &mut Files) -> Option<Option<TimeZone>> {
    let mut zone = None;
    files.any_rows(context, "agency.txt", ["agency_timezone?"], |_, [name]| {
        if zone.is_none() {
            zone = name.optional("a time zone like Europe/Dublin", |name| TimeZone::get(name).ok())?;
        }
        Ok(())
    })?;
    Some(zone)
}

fn date(cell: Cell) -> Result<Date, String> {
    cell.read("a date like 20270301", window::date)
}

impl Calendar {
    /// The window is by the first zone's clock, and the feed by the second's.
    pub fn read(
        context: &mut Context,
        files: &mut Files,
        window: &Window,
        zones: [&TimeZone; 2],
    ) -> Option<Self> {
        let days: Vec<Date> = DAYS.map(|day| window.date.saturating_add(day.days())).collect();
        let bits = |runs: &dyn Fn(Date) -> bool| {
            days.iter().rfold(0, |bits, &day| bits << 1 | Days::from(runs(day)))
        };
        let (mut services, mut dates, mut rows) = (ById::<Days>::new(), None::<[Date; 2]>, ById::new());
        let mut cover = |first: Date, last: Date| {
            dates = Some(dates.map_or([first, last], |known| [known[0].min(first), known[1].max(last)]));
        };
        let columns = [
            "service_id",
            "start_date",
            "end_date",
            "monday",
            "tuesday",
            "wednesday",
            "thursday",
            "friday",
            "saturday",
            "sunday",
        ];
        let has_weeks =
            files.any_rows(context, "calendar.txt", columns, |_, [service, first, last, week @ ..]| {
                let (first, last) = (date(first)?, date(last)?);
                let week =
                    week.iter().map(|day| Ok(day.code(1)? == 1)).collect::<Result<Vec<bool>, String>>()?;
                let runs = |day: Date| {
                    (first..=last).contains(&day) && week[day.weekday().to_monday_zero_offset() as usize]
                };
                services.insert(service.bytes.into(), bits(&runs));
                if week.contains(&true) {
                    cover(first, last);
                }
                service.enter(&mut rows, (first, last, week)).map(drop)
            })?;
        let (columns, mut exceptions) = (["service_id", "date", "exception_type"], HashMap::new());
        let has_dates =
            files.any_rows(context, "calendar_dates.txt", columns, |_, [service, day, kind]| {
                let (day, adds) = (
                    date(day)?,
                    kind.read("1 or 2", |code| ["2", "1"].iter().position(|&one| one == code))? == 1,
                );
                if adds {
                    cover(day, day);
                }
                let (known, bit) =
                    (services.entry(service.bytes.into()).or_default(), bits(&|other| other == day));
                *known = if adds { *known | bit } else { *known & !bit };
                match bit == 0 || *exceptions.entry((service.bytes.to_vec(), day)).or_insert(adds) == adds {
                    true => Ok(()),
                    false => Err(format!("{} is both added and removed on {day}", service.shown())),
                }
            })?;
        if !has_weeks && !has_dates {
            let cause = "there is no calendar.txt or calendar_dates.txt, one of which every GTFS feed has";
            return context.refuse_in(files.label(), 0, cause);
        }
        let instant = |zone: &TimeZone, day: Date, time: Time| {
            let by_clock = day.at(0, 0, 0, 0).saturating_add(SignedDuration::from_millis(time.into()));
            zone.to_timestamp(by_clock).map_or(0, |instant| instant.as_millisecond())
        };
        // GTFS counts from 12 hours before noon, which is not midnight on a day when the clocks change.
        let start = |&day: &Date| {
            instant(zones[1], day, DAY / 2) - i64::from(DAY / 2) - instant(zones[0], window.date, window.from)
        };
        Some(Self { services, dates, starts: days.iter().map(start).collect() })
    }

    pub fn covers(&self, date: Date) -> bool {
        self.dates.is_some_and(|[first, last]| (first..=last).contains(&date))
    }

    /// The start of each of `days`, and whether it is the window's own date.
    pub fn starts(&self, days: Days) -> impl Iterator<Item = (i64, bool)> {
        let all = DAYS.zip(&self.starts).enumerate();
        all.filter(move |(bit, _)| days >> bit & 1 == 1).map(|(_, (day, &start))| (start, day == 0))
    }
}
