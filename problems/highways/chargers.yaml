# Three chargers for cars that go 120 km on a charge, and whose drivers accept a route a tenth longer.
objective: refuel
place: 3
range: 120
detour: 0.1
unit: km
graph: {file: roads.csv}
sites: towns.csv
trips: trips.csv
expect: 2180
