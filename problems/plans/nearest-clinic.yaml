# People go to their nearest clinic, whatever the plan says. No clinic may overflow when they do.
objective: median
place: 4
assign: nearest
matrix: {file: ../town/minutes.csv}
sites: {file: buildings.csv, columns: {capacity: places}}
demand: {file: people.csv, columns: {weight: today}}
unit: minutes
expect: 154500
