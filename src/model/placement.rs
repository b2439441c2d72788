//! A choice of sites, who goes to which, and what comes of it.

use super::Futures;

/// A choice of sites.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    /// Rows of the sites table, ascending.
    pub sites: Vec<u32>,
    pub allocations: Allocations,
    /// Under `split`, points with the share of each that goes unserved. If that is tiny, the others do not show it.
    pub unserved: Vec<(u32, f64)>,
    /// Under `supply`, what each plant sends to each site. Ascending by plant.
    pub flows: Vec<Flow>,
    /// Under `periods`, the one in which each of the sites opens.
    pub periods: Vec<u32>,
    /// Where scenarios or periods assign demand, the assignment of each case in turn.
    pub cases: Vec<Placement>,
}

/// How demand is assigned to the chosen sites.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Allocations {
    /// Each point goes to its nearest site in reach, so nothing need be listed.
    #[default]
    Nearest,
    /// Each listed point goes whole to one site, and the others go unserved. Ascending by point.
    Whole(Vec<Allocation>),
    /// Each share is above 0, and what a point's shares leave of 1 goes unserved. Ascending by point, then site.
    Split(Vec<Allocation>),
}

/// The `share` of a demand point that `site` serves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allocation {
    pub point: u32,
    pub site: u32,
    pub share: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flow {
    pub plant: u32,
    pub site: u32,
    pub weight: f64,
}

impl Placement {
    pub fn of(mut sites: Vec<u32>) -> Self {
        sites.sort_unstable();
        Self { sites, ..Self::default() }
    }

    /// The sites that open in one of `periods`, ascending.
    pub fn opening_in(&self, periods: std::ops::Range<usize>) -> impl Iterator<Item = u32> + Clone {
        let opens =
            move |at: &usize| periods.contains(&self.periods.get(*at).map_or(0, |&period| period as usize));
        (0..self.sites.len()).filter(opens).map(|at| self.sites[at])
    }

    /// The sites that serve in a case, with its assignment.
    pub fn in_case(&self, futures: &Futures, scenario: usize, period: usize) -> Self {
        let closed = &futures.scenarios[scenario].closed;
        let sites =
            self.opening_in(0..period + 1).filter(|site| closed.binary_search(site).is_err()).collect();
        Self {
            sites,
            ..self.cases.get(period * futures.scenarios.len() + scenario).cloned().unwrap_or_default()
        }
    }

    /// `servers` gives each demand point's site in turn, if it has one.
    pub fn assigning_whole(sites: Vec<u32>, servers: impl IntoIterator<Item = Option<u32>>) -> Self {
        let whole = |(point, site): (u32, Option<u32>)| Some(Allocation { point, site: site?, share: 1.0 });
        Self {
            allocations: Allocations::Whole((0..).zip(servers).filter_map(whole).collect()),
            ..Self::of(sites)
        }
    }

    /// `parts` may be in any order. Those of no share are left out, and those of one pair are added up.
    pub fn splitting(sites: Vec<u32>, mut parts: Vec<Allocation>) -> Self {
        parts.retain(|part| part.share > 0.0);
        parts.sort_unstable_by_key(|part| (part.point, part.site));
        parts.dedup_by(|later, first| {
            let is_same = (later.point, later.site) == (first.point, first.site);
            first.share += if is_same { later.share } else { 0.0 };
            is_same
        });
        Self { allocations: Allocations::Split(parts), ..Self::of(sites) }
    }
}

impl Allocations {
    pub fn listed(&self) -> &[Allocation] {
        match self {
            Self::Nearest => &[],
            Self::Whole(listed) | Self::Split(listed) => listed,
        }
    }
}

/// How one demand point is served.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Service {
    pub site: u32,
    pub distance: f64,
}

/// The `share` of a demand point that `site` serves from `distance` away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub point: u32,
    pub site: u32,
    pub distance: f64,
    pub share: f64,
}

/// Who serves whom. As a slice it gives each demand point's site, or the site of its largest part.
#[derive(Clone, Debug, PartialEq)]
pub struct Served {
    main: Vec<Option<Service>>,
    /// Empty when every point that is served is served whole.
    divided: Vec<Part>,
}

impl Served {
    pub fn whole(main: Vec<Option<Service>>) -> Self {
        Self { main, divided: Vec::new() }
    }

    pub fn divided(point_count: usize, mut parts: Vec<Part>) -> Self {
        parts.sort_unstable_by_key(|part| (part.point, part.site));
        let mut main = vec![None; point_count];
        for own in parts.chunk_by(|first, second| first.point == second.point) {
            let largest = own.iter().rev().max_by(|first, second| first.share.total_cmp(&second.share));
            main[own[0].point as usize] =
                largest.map(|&Part { site, distance, .. }| Service { site, distance });
        }
        Self { main, divided: parts }
    }

    /// Every pair that carries some of a point, ascending by point and then by site.
    pub fn parts(&self) -> impl Iterator<Item = Part> + Clone {
        let whole = if self.divided.is_empty() { &self.main[..] } else { &[] };
        let part = |(point, service): (u32, &Option<Service>)| {
            service.map(|Service { site, distance }| Part { point, site, distance, share: 1.0 })
        };
        (0..).zip(whole).filter_map(part).chain(self.divided.iter().copied())
    }
}

impl std::ops::Deref for Served {
    type Target = [Option<Service>];

    fn deref(&self) -> &Self::Target {
        &self.main
    }
}

/// What happens when a placement is made.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// `capture`: the locations of the stones taken.
    Captured(Vec<u32>),
    /// Under `times` a covered point has its nearest site. Under `market-share` a point's parts are what each site wins.
    Served(Served),
    /// `contain`: whether each location is flooded.
    Flooded(Vec<bool>),
    /// `disperse`: the closest two sites, if any two are connected.
    Closest(Option<(u32, u32)>),
}
