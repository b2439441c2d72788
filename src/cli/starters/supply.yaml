objective: median        # least cost of depots, handling and both legs of the journey
opening_costs: true
rate: 0.5                # to carry one pallet one unit of distance, from a depot to a shop
points: {metric: euclidean}

supply:
  rate: 0.2              # the same from a plant to a depot
  from:                  # the plants; this table may be a CSV file too
    - {id: north plant, x: 2, y: 12, capacity: 90, handling: 1}
    - {id: south plant, x: 9, y: -8, capacity: 90, handling: 1.5}

# `handling` is the cost for each pallet. In a file, name it: columns: {handling: per_pallet}
sites:
  - {id: west, x: 1, y: 2, cost: 60, handling: 0.4}
  - {id: centre, x: 5, y: 3, cost: 90, handling: 0.2}
  - {id: east, x: 9, y: 2, cost: 60, handling: 0.5}
demand:
  - {id: quay, x: 0, y: 0, weight: 50}
  - {id: park, x: 3, y: 3, weight: 20}
  - {id: hill, x: 6, y: 5, weight: 35}
  - {id: gate, x: 10, y: 1, weight: 40}
