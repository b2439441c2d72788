//! Joining the rows of `sites` and `demand` to the places of a space. Several rows may stand at one place.

use std::collections::HashMap;

use crate::input::context::Context;
use crate::input::description::{Description, ExistingValue, Key, SitesValue, Sources};
use crate::input::error::quote;
use crate::input::ids::Locator;
use crate::input::table::{
    BLANK, CandidateFields, DemandFields, Kind, OtherColumns, PlantFields, RivalFields, SiteFields, Table,
};
use crate::input::trips;
use crate::model::{Column, Demand, Instance, Objective, Positions, Sites};

/// The rivals, the existing sites of their own table, the plants, the destinations of the trips, and `more_sites`.
pub type Others = [Sites; 5];

/// What a problem says about sites, demand and sources, beside its space.
#[derive(Default)]
pub struct Listed<'a> {
    pub sites: Option<Table>,
    pub demand: Option<Table>,
    pub rivals: Option<Table>,
    pub plants: Option<Table>,
    pub more_sites: Option<Table>,
    /// Where each row of the demand ends, if they are trips.
    pub destinations: Option<Table>,
    /// The open sites, if they are a table of their own, and their rows among the sites once they are added.
    pub existing: Option<Table>,
    pub existing_sites: Vec<u32>,
    /// The table of a `points` file, once it is read.
    pub points: Option<Table>,
    /// Whether the demand points are the candidates too, with their columns.
    pub demand_is_sites: bool,
    /// The key, given or not, if the objective has sources.
    pub sources: Option<&'a Key<Sources>>,
    /// Whether a table is given but could not be read, which has been reported.
    pub incomplete: bool,
}

impl<'a> Listed<'a> {
    pub fn read(context: &mut Context, description: &'a Description, objective: Option<Objective>) -> Self {
        let mut incomplete = false;
        let (sites, are_candidates) = match description.sites.get() {
            Some(SitesValue::Table(value)) => (value.table(context, SiteFields::FIELDS), false),
            Some(SitesValue::Spaced(_)) => (None, true),
            None => (None, description.streets.has() && !description.sites.has() && !description.trips.has()),
        };
        let mut existing = None;
        if let Some(ExistingValue::Table(value)) = description.existing.get() {
            existing = value.table(context, SiteFields::FIELDS);
            incomplete = existing.is_none();
        }
        let fields = if are_candidates { CandidateFields::FIELDS } else { DemandFields::FIELDS };
        let (demand, destinations) = match description.trips.has() {
            true => trips::read(context, description).map(<(Table, Table)>::from).unzip(),
            false => (description.demand.get().and_then(|value| value.table(context, fields)), None),
        };
        let plants =
            description.supply.get().and_then(|keys| keys.from.get()?.table(context, PlantFields::FIELDS));
        if description.supply.get().is_some_and(|keys| !keys.from.has()) {
            context.error(description.supply.line, "`supply` needs `from`, the table of plants");
        }
        if let Some(demand) = &demand {
            let is_misplaced = |field: &&str| !are_candidates && demand.column(field).is_some();
            for field in ["cost", "capacity", "min_load", "attraction", "handling", "units"]
                .into_iter()
                .filter(is_misplaced)
            {
                let cause = format!(
                    "`{field}` is a field of `sites`; `demand` has it only where it gives the candidates"
                );
                context.error(description.demand.line, cause);
            }
        }
        let rivals = description.rivals.get().and_then(|value| value.table(context, RivalFields::FIELDS));
        let more_sites =
            description.more_sites.get().and_then(|value| value.table(context, SiteFields::FIELDS));
        let has_sources = objective.is_some_and(|objective| objective.takes("sources"));
        Self {
            incomplete: incomplete
                || (description.sites.has() && !are_candidates) != sites.is_some()
                || (description.demand.has() || description.trips.has()) != demand.is_some()
                || description.supply.has() != plants.is_some()
                || description.more_sites.has() != more_sites.is_some()
                || description.rivals.has() != rivals.is_some(),
            sources: has_sources.then_some(&description.sources),
            sites,
            demand,
            rivals,
            plants,
            more_sites,
            destinations,
            existing,
            existing_sites: Vec::new(),
            points: None,
            demand_is_sites: are_candidates,
        }
    }

    /// The tables that give the sites' columns. The first lists them.
    pub fn site_tables(&self) -> impl Iterator<Item = &Table> + Clone {
        let own = if self.demand_is_sites { &self.demand } else { &self.sites };
        own.iter().chain(&self.points)
    }

    pub fn demand_tables(&self) -> impl Iterator<Item = &Table> + Clone {
        self.demand.iter().chain(&self.points)
    }

    pub fn site_columns<'s>(&'s self, instance: &'s Instance) -> OtherColumns<'s> {
        OtherColumns::new(
            "sites",
            self.site_tables(),
            self.existing.iter().chain(&self.more_sites),
            instance.sites.len(),
            |site| instance.site_id(instance.sites.first_unit(site)),
        )
    }

    pub fn demand_columns<'s>(&'s self, instance: &'s Instance) -> OtherColumns<'s> {
        OtherColumns::new("demand", self.demand_tables(), [].into_iter(), instance.demand.len(), |point| {
            instance.demand_id(point)
        })
    }

    /// Gives `defaults` to the sites and the demand that the space supplies, as tables do for their own rows.
    pub fn default_the_unlisted(&self, context: &Context, instance: &mut Instance) {
        let default = |field| Column::Same(context.stated.default_of(field).unwrap_or(1.0));
        if self.site_tables().next().is_none() {
            (instance.sites.cost, instance.sites.attraction) = (default("cost"), default("attraction"));
        }
        if self.demand_tables().next().is_none() {
            (instance.demand.weight, instance.demand.load) = (default("weight"), default("weight"));
        }
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.sites
            .iter()
            .chain(&self.demand)
            .chain(&self.rivals)
            .chain(&self.existing)
            .chain(&self.plants)
            .chain(&self.destinations)
            .chain(&self.more_sites)
    }

    pub fn tables_mut(&mut self) -> impl Iterator<Item = &mut Table> {
        self.sites
            .iter_mut()
            .chain(&mut self.demand)
            .chain(&mut self.rivals)
            .chain(&mut self.existing)
            .chain(&mut self.plants)
            .chain(&mut self.destinations)
            .chain(&mut self.more_sites)
    }

    /// For a space that finds rows by their ids. A matrix that `goes_in_order` needs none for sites and demand.
    pub fn spell_ids(&mut self, context: &mut Context, goes_in_order: bool) -> Option<()> {
        let tables = [
            (&mut self.sites, goes_in_order),
            (&mut self.demand, goes_in_order),
            (&mut self.rivals, false),
            (&mut self.existing, false),
            (&mut self.plants, false),
        ];
        let errors_before = context.error_count();
        for (table, goes_in_order) in tables {
            let Some(table) = table.as_mut().filter(|table| table.numbering.is_some()) else { continue };
            if goes_in_order || table.require_ids(context) {
                table.spell_ids("");
            }
        }
        (context.error_count() == errors_before).then_some(())
    }

    /// The tables beside the sites and the demand, as `join` places a table's rows.
    pub fn others<'t>(&'t self, mut join: impl FnMut(&'t Table) -> Joined<'t>) -> Others {
        [&self.rivals, &self.existing, &self.plants, &self.destinations, &self.more_sites]
            .map(|table| table.as_ref().map_or(Sites::at(Vec::new()), |table| join(table).sites()))
    }

    /// What a row of one of those is.
    pub fn noun_of(&self, table: &Table) -> &'static str {
        let is = |own: &Option<Table>| own.as_ref().is_some_and(|own| std::ptr::eq(own, table));
        match (is(&self.plants), is(&self.destinations)) {
            (true, _) => "a plant",
            (_, true) => "the end of a trip",
            _ => "a rival or an existing site",
        }
    }

    /// The demand points as candidates, with the columns that their table has for sites.
    pub fn demand_as_sites(&self, demand: &Demand) -> Sites {
        let plain = Sites {
            ids: demand.ids.clone(),
            labels: demand.labels.clone(),
            positions: demand.positions.clone(),
            ..Sites::at(demand.locations.clone())
        };
        let Some(table) = self.demand_tables().next().filter(|table| table.len() == demand.len()) else {
            return plain;
        };
        let joined = Joined {
            locations: demand.locations.clone(),
            fallback: self.points.as_ref(),
            ..Joined::in_order(table)
        };
        Sites { positions: plain.positions, ..joined.sites() }
    }

    /// The locations that `sources` names.
    pub fn sources(&self, context: &mut Context, locator: &Locator) -> Vec<u32> {
        let mut sources = Vec::new();
        for key in self.sources.and_then(Key::get).into_iter().flat_map(|sources| &sources.0.0) {
            let Some(id) = key.id(context) else { continue };
            match locator.find(&id) {
                Some(location) => sources.push(location),
                None => context.error_with(&context.label.clone(), key.line, || {
                    format!("the source {}", locator.explain(&id))
                }),
            }
        }
        sources.sort_unstable();
        sources.dedup();
        sources
    }

    pub fn refuse_shared_sites(&self, context: &mut Context, objective: Objective) {
        let Some(table) = self.sites.as_ref().filter(|table| table.has_places()) else { return };
        let mut first_at = HashMap::new();
        for row in 0..table.len() {
            if let Some(other) = first_at.insert(table.place(row), row) {
                let [other, own, place] = [&*table.id(other), &table.id(row), table.place(row)].map(quote);
                table.error(context, row, format!("{other} and {own} both stand at {place}, but under `{objective}` a place takes one site"));
            }
        }
    }
}

/// The rows of a table that are in use, and the location of each.
pub struct Joined<'a> {
    table: &'a Table,
    rows: Vec<usize>,
    pub locations: Vec<u32>,
    /// A table with a row per location, which gives the fields that a row of the same id leaves out.
    pub fallback: Option<&'a Table>,
    /// Whether the coordinates are kept for drawing. A space that is made of them holds them itself.
    is_drawn: bool,
}

impl<'a> Joined<'a> {
    /// Every row of `table`, at the location of its own number.
    pub fn in_order(table: &'a Table) -> Self {
        Self {
            table,
            rows: (0..table.len()).collect(),
            locations: (0..table.len() as u32).collect(),
            fallback: None,
            is_drawn: false,
        }
    }

    /// The rows whose place `find` knows.
    pub fn placed(table: &'a Table, find: impl Fn(&str) -> Option<u32>) -> Self {
        let (rows, locations) =
            (0..table.len()).filter_map(|row| Some((row, find(table.place(row))?))).unzip();
        Self { table, rows, locations, fallback: None, is_drawn: true }
    }

    /// Every row, with an error for each whose place is unknown.
    pub fn by_place(context: &mut Context, table: &'a Table, locator: &Locator) -> Self {
        let joined = Self::placed(table, |id| locator.find(id));
        for row in (0..table.len()).filter(|row| joined.rows.binary_search(row).is_err()) {
            table.unmatched(context, row, || locator.explain(table.place(row)));
        }
        joined
    }

    fn ids(&self) -> Vec<String> {
        let rows = if self.table.has_places() { &self.rows[..] } else { &[] };
        rows.iter().map(|&row| self.table.id(row).into_owned()).collect()
    }

    fn labels(&self) -> Vec<String> {
        let inherited = self.fallback.map_or(&[][..], |table| &table.labels);
        if self.table.labels.is_empty() && inherited.is_empty() {
            return Vec::new();
        }
        let label = |(&row, &location): (&usize, &u32)| {
            let own = self.table.labels.get(row).filter(|label| !label.is_empty());
            own.or(inherited.get(location as usize)).cloned().unwrap_or_default()
        };
        self.rows.iter().zip(&self.locations).map(label).collect()
    }

    /// Keeps the rows whose location passes `keep`.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, u32) -> bool) {
        let pairs = self.rows.iter().copied().zip(self.locations.iter().copied());
        (self.rows, self.locations) = pairs.filter(|&(row, location)| keep(row, location)).unzip();
    }

    fn column(&self, field: &str, default: &Column) -> Column {
        let own = self.table.numbers(field);
        let inherited = self.fallback.and_then(|table| table.numbers(field));
        if self.rows.is_empty() || (own.is_none() && inherited.is_none()) {
            return default.clone();
        }
        let number = |(position, (&row, &location)): (usize, (&usize, &u32))| {
            let at = |column: Option<&[f64]>, row: usize| {
                column.and_then(|column| column.get(row).copied()).unwrap_or(BLANK)
            };
            let inherited = inherited.filter(|_| !self.table.stands_elsewhere(row));
            let given =
                [at(own, row), at(inherited, location as usize)].into_iter().find(|number| !number.is_nan());
            given.unwrap_or_else(|| default.get(position))
        };
        Column::of(self.rows.iter().zip(&self.locations).enumerate().map(number).collect())
    }

    fn positions(&self) -> Positions {
        let all: Vec<_> =
            if self.is_drawn { self.table.positions().collect() } else { return Positions::default() };
        let rows: Vec<_> = self.rows.iter().map(|&row| all[row]).collect();
        let rows = if rows.iter().any(Option::is_some) { rows } else { Vec::new() };
        Positions { rows, geographic: self.table.geographic }
    }

    pub fn sites(self) -> Sites {
        Sites {
            cost: self.column("cost", &Column::Same(self.table.default_of("cost"))),
            capacity: self.column("capacity", &Column::UNLIMITED),
            radius: self.column("radius", &Column::UNLIMITED),
            min_load: self.column("min_load", &Column::UNSTATED),
            attraction: self.column("attraction", &Column::Same(self.table.default_of("attraction"))),
            handling: self.column("handling", &Column::Same(0.0)),
            units: self.column("units", &Column::Same(1.0)),
            labels: self.labels(),
            positions: self.positions(),
            ids: self.ids(),
            ..Sites::at(self.locations)
        }
    }

    pub fn demand(self) -> Demand {
        let weight = self.column("weight", &Column::Same(self.table.default_of("weight")));
        let has_people =
            [Some(self.table), self.fallback].iter().flatten().any(|table| table.column("people").is_some());
        let header = |field: &str| {
            self.table.header(field).or_else(|| self.fallback?.header(field)).map(str::to_owned)
        };
        Demand {
            people: has_people.then(|| self.column("people", &weight)),
            people_name: header("people"),
            load: self.column("load", &weight),
            weight,
            weight_name: header("weight"),
            labels: self.labels(),
            radius: self.column("radius", &Column::UNLIMITED),
            positions: self.positions(),
            ids: self.ids(),
            ..Demand::at(self.locations)
        }
    }
}
