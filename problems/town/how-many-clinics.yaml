# How many residents live within eight minutes of a clinic, for one to five clinics?
name: how-many-clinics
objective: max-cover
radius: 8
sweep: {place: {from: 1, to: 5}}
matrix: {file: minutes.csv}
sites: buildings.csv
demand: {file: neighbourhoods.csv, columns: {id: name, weight: residents}}
