objective: median
place: 2
across: regret           # never far from a scenario's own best; or `mean`, or `worst`
scenarios:
  - {name: today}
  - {name: growth, weight: forecast}      # a tag of the demand, or a column of its file
  - {name: flood, closed: [harbour]}

graph:
  edges:
    - [harbour, market, 4]
    - [market, school, 3]
    - [market, mill, 6]
    - [mill, farm, 5]

demand:
  - {id: harbour, weight: 300, tags: {forecast: 300}}
  - {id: market, weight: 200, tags: {forecast: 220}}
  - {id: school, weight: 80, tags: {forecast: 90}}
  - {id: farm, weight: 60, tags: {forecast: 240}}
