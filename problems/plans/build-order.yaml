# Money comes over three years, and what is not spent carries over. Which clinics open when?
objective: max-cover
radius: 6
periods:
  - {name: 2027, budget: 4}
  - {name: 2028, budget: 4}
  - {name: 2029, budget: 4, weight: forecast}
matrix: {file: ../town/minutes.csv}
sites: {file: buildings.csv}
demand: {file: people.csv, columns: {weight: today}}
unit: minutes
expect: 39200
