# Two service stations that the most trips pass without leaving a shortest route.
objective: max-cover
place: 2
radius: 0
unit: km
graph: {file: roads.csv}
sites: towns.csv
trips: trips.csv
expect: 2745
