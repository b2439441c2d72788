//! The thresholds at which the search changes method. None of them affects what is proved.

use std::time::Duration;

#[derive(Debug)]
pub struct Tuning {
    /// Whether greedy starts, rounding and local search run. They would find the optimum even where a bound
    /// wrongly prunes it, so tests also run without them.
    pub heuristics: bool,
    /// With more pairs of a site and a point, their table takes so long that a placement is found without it first.
    pub pairs_for_a_quick_placement: usize,
    /// Small trees end before threads would pay for their start.
    pub time_before_threads: Duration,
    /// Open nodes kept in order of bound. Beyond them a tree goes depth first, to save memory.
    pub best_first_nodes: usize,
    /// Small trees end before strong branching would pay.
    pub nodes_before_strong_branching: usize,
    /// A Lagrangian tree hands over to branch and cut after this many nodes, and as many again for each
    /// `entries_per_node` entries that the program would have.
    pub nodes_before_simplex: usize,
    pub entries_per_node: usize,
    /// On a program of at most this many entries, the simplex is quicker than even the first subgradient steps.
    pub tiny_program: usize,
    /// It keeps a problem whose program would have more entries than this.
    pub most_program_entries: usize,
    /// Cliques of `spacing` only strengthen bounds, so finding them ends after this many steps.
    pub clique_steps: usize,
    /// Elimination is used where its tables have at most this many states for each pair of a site and a point.
    pub states_per_pair: usize,

    /// `capture`: parts of up to this many points are enumerated at one multiplier. In larger ones the
    /// multiplier has to follow the branching.
    pub small_part: usize,
    /// `capture`: nodes for the bound without side rules, before the search with them starts.
    pub nodes_without_rules: usize,

    /// `contain` under side rules: the largest flood that goes to branch and cut, whose program has a row for each arc.
    pub most_program_arcs: usize,

    /// `spread`: with this many witnesses a proof is far off, so the bound and the placement get work of their own.
    pub many_witnesses: usize,
    /// `spread`: points to a site, above which moving sites to the centres of their points pays.
    pub large_cluster: usize,
    /// Nodes of a Lagrangian tree for a quick try at a cover of the witnesses, and at an assignment.
    pub quick_cover_nodes: usize,
    pub quick_assignment_nodes: usize,
    /// The nodes of each tree that tries to prove a `cover` rule under capacities by its rule on the sites alone.
    pub unpriced_level_nodes: usize,
    /// `disperse`: nodes for a quick try at a distance.
    pub quick_dispersion_nodes: usize,

    /// Covers: with more points than this, those that have the same sites are merged.
    pub points_for_merging: usize,
    /// `max-cover`: with more merged points than this, the simplex is too slow, so cuts are dualized.
    pub points_for_odd_sets: usize,
    /// Covers: sites times points, above which matrices of bits give way to intervals.
    pub most_bits: usize,
    /// Set cover: with more bits than this for each that is set, it is first reduced and divided on lists.
    pub bits_per_entry: usize,
    /// Set cover: on more rows the simplex takes seconds, so a Lagrangian bound comes first, for a stopped run.
    pub rows_for_an_early_bound: usize,
    /// Set cover: the simplex is dense, so past this many rows its pivots cost more than they are worth.
    pub most_simplex_rows: usize,
    /// The same for a quick try.
    pub most_quick_simplex_rows: usize,
    /// Set cover: on fewer rows, local search ends before a thread would have started.
    pub rows_for_threads: usize,

    /// `median`: up to this many pairs, the whole table is cheaper than working out what to leave out.
    pub small_table: usize,
    /// `median`: the same for a matrix with at most this many sites to the mean point.
    pub few_sites_per_point: usize,
    /// `median`: with more sites or points than this, multipliers are annealed. With fewer, subgradient steps are quicker.
    pub rows_for_annealing: usize,
    /// `median`: the same for the sites of a region.
    pub region_sites_for_annealing: usize,
    /// `median`: sites are sifted if their table would have more pairs than this, from a core of this many for each
    /// site to choose.
    pub pairs_for_sifting: usize,
    pub core_per_site: usize,
    /// `median`: pricing more pairs than this takes seconds, so a weak bound comes first, for a stopped run.
    pub pairs_for_an_early_bound: usize,
    /// `median`: with fewer chosen sites than this, regions would run into each other.
    pub sites_for_regions: usize,
    /// `median`: with this many, even one region for the whole root pays, since it can divide again.
    pub sites_for_one_region: usize,
    /// `median`: otherwise a region with this share of the points is no easier than the whole problem.
    pub largest_region: f64,
    /// `median`: the nodes that a region may take below the root. With more than these, it divides into regions too.
    pub nodes_per_region: usize,

    /// `market-share`: with more pairs than this, a sample of the points gives a placement and a bound first.
    pub pairs_for_a_sample: usize,

    /// `refuel`: each Benders cut is for one of about so many groups of trips. More make cuts stronger, and pivots dearer.
    pub groups_of_trips: usize,

    /// Capacities: after this many steps, a knapsack's fractional bound stands in for its optimum.
    pub knapsack_steps: usize,
    /// Capacities: a knapsack is solved by dynamic programming if its table has at most this many entries.
    pub knapsack_states: usize,
    /// Capacities: exchanging two points takes the square of their number, so above this only single points move.
    pub most_points_to_exchange: usize,
}

impl Tuning {
    pub const DEFAULT: Self = Self {
        heuristics: true,
        pairs_for_a_quick_placement: 50_000_000,
        time_before_threads: Duration::from_millis(1),
        best_first_nodes: 100_000,
        nodes_before_strong_branching: 10,
        nodes_before_simplex: 2,
        entries_per_node: 500,
        tiny_program: 2500,
        most_program_entries: 2_000_000,
        clique_steps: 20_000_000,
        states_per_pair: 4000,
        small_part: 16,
        nodes_without_rules: 2000,
        most_program_arcs: 30_000,
        many_witnesses: 600,
        large_cluster: 200,
        quick_cover_nodes: 30,
        quick_assignment_nodes: 50,
        unpriced_level_nodes: 400,
        quick_dispersion_nodes: 300,
        points_for_merging: 2000,
        points_for_odd_sets: 4000,
        most_bits: 400_000_000,
        bits_per_entry: 128,
        rows_for_an_early_bound: 1500,
        most_simplex_rows: 2500,
        most_quick_simplex_rows: 900,
        rows_for_threads: 80,
        small_table: 4000,
        few_sites_per_point: 8,
        rows_for_annealing: 1000,
        region_sites_for_annealing: 40,
        pairs_for_sifting: 100_000,
        core_per_site: 16,
        pairs_for_an_early_bound: 100_000_000,
        sites_for_regions: 30,
        sites_for_one_region: 100,
        largest_region: 0.45,
        nodes_per_region: 400,
        pairs_for_a_sample: 16_000_000,
        groups_of_trips: 200,
        knapsack_steps: 4000,
        knapsack_states: 60_000,
        most_points_to_exchange: 1500,
    };

    /// So low that problems small enough to enumerate reach the methods meant for large ones.
    #[cfg(test)]
    pub const SHRUNK: Self = Self {
        heuristics: true,
        pairs_for_a_quick_placement: 0,
        time_before_threads: Duration::ZERO,
        best_first_nodes: 2,
        nodes_before_strong_branching: 0,
        nodes_before_simplex: 0,
        entries_per_node: usize::MAX,
        tiny_program: 0,
        most_program_entries: 2_000_000,
        clique_steps: 30,
        states_per_pair: 8,
        small_part: 2,
        nodes_without_rules: 1,
        most_program_arcs: 30,
        many_witnesses: 2,
        large_cluster: 1,
        quick_cover_nodes: 1,
        quick_assignment_nodes: 1,
        unpriced_level_nodes: 1,
        quick_dispersion_nodes: 1,
        points_for_merging: 0,
        points_for_odd_sets: 4,
        most_bits: 1000,
        bits_per_entry: 1,
        rows_for_an_early_bound: 3,
        most_simplex_rows: 6,
        most_quick_simplex_rows: 3,
        rows_for_threads: 2,
        small_table: 0,
        few_sites_per_point: 0,
        rows_for_annealing: 6,
        region_sites_for_annealing: 3,
        pairs_for_sifting: 0,
        core_per_site: 1,
        pairs_for_an_early_bound: 0,
        sites_for_regions: 2,
        sites_for_one_region: 3,
        largest_region: 0.9,
        nodes_per_region: 3,
        pairs_for_a_sample: 24,
        groups_of_trips: 3,
        knapsack_steps: 2,
        knapsack_states: 20,
        most_points_to_exchange: 3,
    };
}
