# What the council has agreed, as rules. The budget decides how many sites there are.
objective: max-cover
radius: 8
matrix: {file: minutes.csv}
sites: buildings.csv
demand: {file: neighbourhoods.csv, columns: {id: name, weight: residents}}
constraints:
  - budget: 11
  - forbid: [Library]                                     # a listed building
  - {among: [Fish Market, Ferry House], at_least: 1}      # one by the water
  - {if: Moor Hall, then: Mill School}                    # the hall needs the school's staff
  - {sum: {Mill School: 1, Moor Hall: 1, Fish Market: -1, Ash Pavilion: -1}, at_most: 0}   # east no more than west
expect: 24100
