# An invented island, from a raster of people and today's one clinic. There is no list of candidates.
objective: max-cover
place: 3                       # new health posts
radius: 6
unit: km
points: {}                     # straight lines
demand: people.tif
sites: {every: 3}              # a candidate about every 3 km
existing: clinics.csv
groups: {file: districts.geojson, by: name}
constraints:
  - forbid: {inside: marsh.geojson}
expect: 15141
