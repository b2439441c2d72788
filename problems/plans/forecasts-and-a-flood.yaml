# Three clinics that are never far from the best, whether the east grows or the waterfront floods.
objective: median
place: 3
across: regret
scenarios:
  - {name: today}
  - {name: growth, weight: forecast}
  - {name: flood, closed: [Fish Market, Ferry House]}
matrix: {file: ../town/minutes.csv}
sites: {file: buildings.csv}
demand: {file: people.csv, columns: {weight: today}}
unit: minutes
expect: 17100
