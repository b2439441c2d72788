# Each neighbourhood goes whole to one school, and a school has only so many places.
objective: median
place: 3
matrix: {file: minutes.csv}
sites: {file: buildings.csv, columns: {capacity: places}}
demand: {file: neighbourhoods.csv, columns: {id: name, weight: residents}}
expect: 152600
