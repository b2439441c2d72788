# Three clinics for an invented town, with the least travel in person-minutes.
objective: median
place: 3
matrix: {file: minutes.csv}
sites: buildings.csv
demand: {file: neighbourhoods.csv, columns: {id: name, weight: residents}}
expect: 135900
