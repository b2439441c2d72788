//! A pair of labelled axes.

use super::canvas::{Canvas, LETTER, MARGIN, WIDTH};
use crate::model::number::at_most;
use crate::report::scene::style::{Style, colour};
use crate::report::text::{abridged, duration, percent, round_step, rounded};

const HEIGHT: f64 = 230.0;
const AXIS: Style = Style::line(colour::GREY, 1.0, "");

const DASHES: [&str; 4] = ["", "7 3", "2 3", "8 3 2 3"];
/// How many lines [`style`] tells apart.
pub const MOST_SERIES: usize = colour::SERIES.len() * DASHES.len();

/// A line's colour and dashes. Neighbours differ in both.
pub fn style(series: usize) -> Style {
    let (round, shade) = (series / colour::SERIES.len(), series % colour::SERIES.len());
    Style::line(colour::SERIES[shade], 2.5, DASHES[(shade + round) % DASHES.len()])
}

/// The ticks of an axis, from its start to its end.
pub struct Axis {
    title: String,
    ticks: Vec<(f64, String)>,
    logarithmic: bool,
}

fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let finite = values.filter(|value| value.is_finite());
    finite
        .map(|value| (value, value))
        .reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
        .unwrap_or((0.0, 1.0))
}

impl Axis {
    /// `whole` keeps ticks to whole numbers.
    pub fn linear(title: &str, values: impl Iterator<Item = f64>, whole: bool) -> Self {
        let (least, most) = extremes(values);
        let step = round_step((most - least) / 7.0).max(if whole { 1.0 } else { 0.0 });
        let first = (least / step).floor();
        let count = ((most / step).ceil() - first).clamp(1.0, 10.0) as u32;
        let most = (first + f64::from(count)) * step;
        let (divisor, unit) = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]
            .into_iter()
            .find(|&(divisor, _)| most >= 10.0 * divisor || (divisor > 1e3 && most >= divisor))
            .unwrap_or((1.0, ""));
        let label = |tick: f64| rounded(tick / divisor, 7) + if tick == 0.0 { "" } else { unit };
        let ticks =
            (0..=count).map(|at| (first + f64::from(at)) * step).map(|tick| (tick, label(tick))).collect();
        Self { title: title.to_owned(), ticks, logarithmic: false }
    }

    /// The names stand at 0, 1 and so on.
    pub fn named(title: &str, names: &[&str]) -> Self {
        let (letters, last) =
            (((WIDTH - 80.0) / LETTER) as usize / names.len().max(1), names.len() as f64 - 0.5);
        let ticks = (0..).zip(names).map(|(at, name)| (f64::from(at), abridged(name, letters).into_owned()));
        let ticks = [(-0.5, String::new())].into_iter().chain(ticks).chain([(last, String::new())]).collect();
        Self { title: title.to_owned(), ticks, logarithmic: false }
    }

    pub fn seconds(title: &str, values: impl Iterator<Item = f64>) -> Self {
        // A time of 0 has no logarithm, and a damaged record may hold any time.
        const SHORTEST: f64 = 1e-5;
        const LONGEST: f64 = 1e9;
        let (least, most) = extremes(values.map(|seconds| seconds.clamp(SHORTEST, LONGEST).log10()));
        let powers = least.floor() as i32..=most.floor() as i32 + 1;
        let ticks = powers.map(|power| (f64::from(power), duration(10f64.powi(power)))).collect();
        Self { title: title.to_owned(), ticks, logarithmic: true }
    }

    /// From 1 to beyond `largest`, in powers of 2 or of 10.
    pub fn factors(title: &str, largest: f64) -> Self {
        let (base, largest): (f64, _) = (if largest < 64.0 { 2.0 } else { 10.0 }, largest.clamp(1.0, 1e7));
        let factors = (0..=largest.log(base) as i32 + 1).map(|power| base.powi(power));
        let label = |factor: f64| if factor < 1e5 { format!("{factor}×") } else { format!("{factor:e}×") };
        let ticks = factors.map(|factor| (factor.log10(), label(factor))).collect();
        Self { title: title.to_owned(), ticks, logarithmic: true }
    }

    /// Shares up to the whole, in powers of 10.
    pub fn shares(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = extremes(values.map(|share| share.clamp(1e-9, 1.0).log10()));
        let powers = (least.ceil() as i32 - 1)..=most.ceil() as i32;
        let ticks = powers.map(|power| (f64::from(power), percent(10f64.powi(power)))).collect();
        Self { title: title.to_owned(), ticks, logarithmic: true }
    }

    /// Whether a linear axis reaches `value`.
    pub fn holds(&self, value: f64) -> bool {
        at_most(self.ticks[0].0, value) && at_most(value, self.ticks[self.ticks.len() - 1].0)
    }

    /// From 0 at the first tick to 1 at the last.
    fn share(&self, position: f64) -> f64 {
        let (first, last) = (self.ticks[0].0, self.ticks[self.ticks.len() - 1].0);
        ((position - first) / (last - first)).clamp(0.0, 1.0)
    }

    fn share_of_value(&self, value: f64) -> f64 {
        self.share(if self.logarithmic { value.log10() } else { value })
    }
}

pub struct Plot {
    across: Axis,
    pub up: Axis,
    pub left: f64,
    width: f64,
    pub bottom: f64,
}

impl Plot {
    pub fn place(canvas: &mut Canvas, across: Axis, up: Axis) -> Self {
        let letters = up.ticks.iter().map(|tick| tick.1.len()).max().unwrap_or(0).min(16);
        let left = MARGIN + letters as f64 * LETTER + 8.0;
        let (width, bottom) = (WIDTH - MARGIN - 16.0 - left, canvas.top + 26.0 + HEIGHT);
        canvas.text((MARGIN, canvas.top + 10.0), "", &up.title);
        for (tick, label) in &up.ticks {
            let y = bottom - up.share(*tick) * HEIGHT;
            canvas.line(Style { stroke: colour::RULE, ..AXIS }, [(left, y), (left + width, y)]);
            canvas.text((left - 8.0, y + 4.0), r#"text-anchor="end" font-size="12""#, label);
        }
        for (tick, label) in &across.ticks {
            let x = left + across.share(*tick) * width;
            canvas.line(AXIS, [(x, bottom), (x, bottom + 5.0)]);
            canvas.text((x, bottom + 19.0), r#"text-anchor="middle" font-size="12""#, label);
        }
        canvas.line(AXIS, [(left, bottom), (left + width, bottom)]);
        canvas.text((left + width / 2.0, bottom + 38.0), r#"text-anchor="middle""#, &across.title);
        canvas.top = bottom + 40.0;
        Self { across, up, left, width, bottom }
    }

    /// Values beyond an axis are put at its end.
    pub fn at(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (
            self.left + self.across.share_of_value(x) * self.width,
            self.bottom - self.up.share_of_value(y) * HEIGHT,
        )
    }
}
