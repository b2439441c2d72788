# Two bakeries feed the depots. Each loaf pays for both legs, and for its handling on the way.
objective: median
opening_costs: true
rate: 0.0001
points: {}
supply:
  rate: 0.00003
  from:
    - {id: West Bakery, x: -30.035, y: 45.000, capacity: 15000, handling: 0.20}
    - {id: East Bakery, x: -29.955, y: 45.020, capacity: 15000, handling: 0.25}
sites:
  - {id: Library, x: -29.99746, y: 45.00270, cost: 900, handling: 0.06}
  - {id: Fish Market, x: -30.01654, y: 44.99011, cost: 450, handling: 0.05}
  - {id: Mill School, x: -29.97964, y: 45.00719, cost: 600, handling: 0.04}
  - {id: North Depot, x: -30.00254, y: 45.01799, cost: 400, handling: 0.02}
  - {id: Ferry House, x: -29.98982, y: 44.98831, cost: 550, handling: 0.05}
demand: {file: people.csv, columns: {weight: today}}
expect: 13157.6618906
