# A spill runs downstream from the tannery. Two booms keep the most valuable
# water clean; none may go at the weir.
objective: contain
place: 2
graph:
  directed: true
  edges:
    - [spring, tannery]
    - [tannery, weir]
    - [tannery, leat]
    - [tannery, ditch]
    - [weir, quay]
    - [leat, millpond]
    - [millpond, quay]
    - [ditch, marsh]
    - [marsh, estuary]
    - [quay, oyster beds]
    - [quay, estuary]
sources: [tannery]
demand:
  - {id: spring, weight: 3}
  - {id: millpond, weight: 4}
  - {id: marsh, weight: 6}
  - {id: oyster beds, weight: 9}
  - {id: estuary, weight: 5}
constraints:
  - forbid: [weir]
expect: 23
