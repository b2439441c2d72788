# Infeasible: the message names who is out of reach, and the radius that would do.
objective: set-cover
radius: 6
matrix: {file: minutes.csv}
sites: buildings.csv
demand: {file: neighbourhoods.csv, columns: {id: name, weight: residents}}
expect: infeasible
