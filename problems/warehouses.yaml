# Fixed-charge location: open as many warehouses as pay for themselves.
objective: median
opening_costs: true
points: {metric: manhattan}
sites:
  - {id: docks, x: 0, y: 2, cost: 90}
  - {id: ring road, x: 6, y: 8, cost: 60}
  - {id: old town, x: 7, y: 3, cost: 150}
  - {id: airfield, x: 14, y: 5, cost: 70}
demand:
  - {id: bakery, x: 1, y: 1, weight: 12}
  - {id: brewery, x: 2, y: 6, weight: 7}
  - {id: market, x: 7, y: 4, weight: 15}
  - {id: hotel, x: 9, y: 9, weight: 4}
  - {id: stadium, x: 13, y: 2, weight: 9}
  - {id: campus, x: 15, y: 7, weight: 11}
expect: 446
