# The cheapest stations that put every neighbourhood within 2 km by road.
objective: set-cover
radius: 2000
graph: {file: roads.csv}
sites: buildings.csv
demand: {file: neighbourhoods.csv, columns: {id: name, weight: residents}}
expect: 16
