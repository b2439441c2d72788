# Two more clinics, where long trips count for more. How much more follows from today's trips.
objective: equity
place: 2
existing: {where: {status: open}}
matrix: {file: ../town/minutes.csv}
sites: buildings.csv
demand: {file: people.csv, columns: {weight: today}}
unit: minutes
expect: 5.30239209257
