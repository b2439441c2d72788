objective: median
place: 2
assign: nearest          # people go to their nearest clinic, so none may overflow when they do

graph:
  edges:
    - [harbour, market, 4]
    - [market, school, 3]
    - [market, mill, 6]
    - [mill, farm, 5]

sites:
  - {id: harbour, capacity: 250}
  - {id: market, capacity: 400}
  - {id: school, capacity: 450}
  - {id: mill, capacity: 250}
demand:
  - {id: harbour, weight: 120}
  - {id: market, weight: 300}
  - {id: school, weight: 80}
  - {id: farm, weight: 60}
