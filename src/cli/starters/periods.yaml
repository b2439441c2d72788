objective: max-cover     # summed over the periods; a site that opens stays open
radius: 4
periods:                 # what is not spent carries over; `place` would count sites instead
  - {name: first year, budget: 5}
  - {name: second year, budget: 3}
  - {name: third year, budget: 3, weight: forecast}

graph:
  edges:
    - [harbour, market, 4]
    - [market, school, 5]
    - [market, mill, 6]
    - [mill, farm, 5]

sites:
  - {id: market, cost: 5}
  - {id: school, cost: 2}
  - {id: farm, cost: 4}
demand:
  - {id: harbour, weight: 120, tags: {forecast: 120}}
  - {id: market, weight: 300, tags: {forecast: 320}}
  - {id: school, weight: 80, tags: {forecast: 90}}
  - {id: farm, weight: 60, tags: {forecast: 240}}
