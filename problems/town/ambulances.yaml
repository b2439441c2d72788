# The worst of residents x minutes, so that a crowded district counts for more.
# No station may serve more than 14,000 residents.
objective: spread
weighted: true
place: 2
matrix: {file: minutes.csv}
sites: buildings.csv
demand: {file: neighbourhoods.csv, columns: {id: name, weight: residents}}
constraints:
  - capacity: 14000
expect: 31200
