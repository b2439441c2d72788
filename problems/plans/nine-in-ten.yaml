# How soon can three stations reach nine people in ten?
objective: spread
place: 3
share: 0.9
matrix: {file: ../town/minutes.csv}
sites: buildings.csv
demand: {file: people.csv, columns: {weight: today}}
unit: minutes
expect: 8
