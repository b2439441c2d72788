# Sound travels straight. The columns lon and lat make distances metres over the globe.
# Nine residents in ten must be within 1.6 km of a siren.
objective: set-cover
radius: 1600
share: 0.9
points: {}
sites: buildings.csv
demand: {file: neighbourhoods.csv, columns: {id: name, weight: residents}}
expect: 16
