//! What a problem says about travel on its streets. Speeds are in km/h.

use std::ops::RangeInclusive;

use super::classes::CLASSES;
use crate::input::context::Context;
use crate::input::description::{Amount, Direction, Id, Key, SpeedValue, StreetsKeys, Text, Travel};
use crate::input::error::{quote, remedy};
use crate::input::unit::Unit;
use crate::model::{Measure, Rounding};

pub const WALKING_SPEED: f64 = 5.0;
const OFF_STREET_SPEED: f64 = 15.0;
const SNAP_METRES: f64 = 500.0;
/// Anything slower is a slip, and could make a trip too long to add up.
pub const SPEEDS: RangeInclusive<f64> = 0.001..=f64::MAX;

pub enum Speed {
    Usual,
    Everywhere(f64),
    /// The other classes keep their usual speeds.
    ByClass(Vec<(&'static str, f64)>),
}

pub struct Settings {
    pub travel: Travel,
    pub unit: Unit,
    pub speed: Speed,
    pub snap: f64,
    pub off_street: f64,
    pub direction: Direction,
    pub rounding: Rounding,
}

impl Settings {
    /// A key with a fault is reported, and takes its default.
    pub fn read(context: &mut Context, keys: &StreetsKeys, unit: &Key<Text>) -> Self {
        let travel = keys.travel.choice().unwrap_or(Travel::Walk);
        let stated = match keys.speed.get() {
            Some(SpeedValue::Everywhere(key)) => speed(context, key).map(Speed::Everywhere),
            Some(SpeedValue::ByClass(entries)) => Some(by_class(context, &entries.0)),
            None => None,
        };
        let off_street = match (travel, &stated) {
            (Travel::Walk, Some(Speed::Everywhere(speed))) => *speed,
            (Travel::Walk, _) => WALKING_SPEED,
            (Travel::Bike | Travel::Drive, _) => OFF_STREET_SPEED,
        };
        if keys.transit.has() && (travel != Travel::Walk || keys.measure.choice() == Some(Measure::Metres)) {
            context
                .error(keys.transit.line, "`transit` goes only with `travel: walk` and `measure: minutes`");
        }
        let usual_direction = if keys.transit.has() { Direction::Inward } else { Direction::Outward };
        Self {
            travel,
            unit: Unit::of(keys.measure.choice().unwrap_or(Measure::Minutes)).converted(context, unit),
            speed: stated.unwrap_or(Speed::Usual),
            snap: keys.snap.number(context).unwrap_or(SNAP_METRES),
            off_street: speed(context, &keys.off_street).unwrap_or(off_street),
            direction: keys.direction.choice().unwrap_or(usual_direction),
            rounding: keys.round.choice().unwrap_or(Rounding::None),
        }
    }

    /// What `metres` at `speed` add to a trip. At a speed of 0 the way is closed.
    pub fn cost(&self, metres: f64, speed: f64) -> f64 {
        match self.unit.measure {
            _ if speed == 0.0 => f64::INFINITY,
            Measure::Metres => metres / self.unit.size,
            Measure::Minutes => metres * 60.0 / (speed * 1000.0 * self.unit.size),
        }
    }

    /// Completes "streets for travel …".
    pub fn manner(&self) -> &'static str {
        match self.travel {
            Travel::Walk => "on foot",
            Travel::Bike => "by bike",
            Travel::Drive => "by car",
        }
    }
}

fn speed(context: &mut Context, key: &Key<Amount>) -> Option<f64> {
    let speed = key.number(context)?;
    if !SPEEDS.contains(&speed) {
        return context.refuse(key.line, format!("`{}` must be at least {} km/h", key.name, SPEEDS.start()));
    }
    Some(speed)
}

fn by_class(context: &mut Context, entries: &[(Key<Id>, Key<Amount>)]) -> Speed {
    let (names, mut speeds) = (CLASSES.iter().map(|class| class.name), Vec::new());
    for (key, value) in entries {
        let (Some(written), Some(speed)) = (key.id(context), speed(context, value)) else { continue };
        match names.clone().find(|name| name.eq_ignore_ascii_case(&written)) {
            Some(name) if speeds.iter().all(|&(known, _)| known != name) => speeds.push((name, speed)),
            Some(name) => context.error(key.line, format!("`speed` gives `{name}` twice; keep one")),
            None => {
                let remedy = remedy(&written, names.clone());
                context
                    .error(key.line, format!("{} is no `highway` class of streets{remedy}", quote(&written)));
            }
        }
    }
    Speed::ByClass(speeds)
}
