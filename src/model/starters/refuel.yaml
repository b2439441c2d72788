objective: refuel        # most trips that can be driven there and back, charging at chosen sites
place: 2
range: 100               # on a full charge; a trip starts and must end with half of one
# detour: 0.1            # allows routes a tenth longer than the shortest

# Every node is a candidate unless a `sites` table says otherwise.
graph:
  edges:
    - [port, mill, 40]
    - [mill, cross, 45]
    - [cross, ford, 50]
    - [ford, city, 30]
    - [cross, lake, 45]

# From a CSV file with these columns, or an origin-destination matrix: trips: trips.csv
trips:
  - {from: port, to: city, weight: 500}
  - {from: port, to: lake, weight: 200}
  - {from: lake, to: city, weight: 150}
  - {from: mill, to: ford, weight: 60}
