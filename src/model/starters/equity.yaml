objective: equity        # least Kolm-Pollak distance: a mean in which long trips count for more
place: 1
aversion: 0.5            # for each unit of distance; near 0 this is `median`, and far above it `spread`

graph:
  edges:
    - [harbour, market, 4]
    - [market, school, 3]
    - [market, mill, 6]
    - [mill, farm, 5]
    - [farm, hamlet, 4]

demand:
  - {id: harbour, weight: 120}
  - {id: market, weight: 300}
  - {id: school, weight: 80}
  - {id: farm, weight: 60}
  - {id: hamlet, weight: 30}

# With `existing` sites, `aversion` may be left out, and is then taken from today's trips.
# constraints:
#   - {cover: 0.9, within: 10}
