# Six ambulances, each out on a call 30% of the time. A station has a bay for each of its floors.
objective: max-cover
place: 6
radius: 8
busy: 0.3
matrix: {file: ../town/minutes.csv}
sites: {file: buildings.csv, columns: {units: floor}}
demand: {file: people.csv, columns: {weight: today}}
unit: minutes
expect: 22352.12
