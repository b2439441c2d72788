description: One health centre for people who walk and ride the bus, on a weekday morning and on a Sunday.
objective: median
place: 1
streets:
  file: riverside.osm
  round: nearest
  transit: {file: buses, date: 2027-03-01, from: "08:00", to: "09:00"}
demand: {file: blocks.csv, columns: {weight: residents, label: name}}
scenarios:
  - {name: weekday, chance: 5}
  - {name: Sunday, chance: 2, streets: {transit: {date: 2027-03-07}}}
expect: 136994.285714286
