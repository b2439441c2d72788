objective: max-cover     # most people who find an ambulance free within the radius, on average
place: 4                 # ambulances
radius: 7
busy: 0.3                # the chance that an ambulance is out on a call

graph:
  edges:
    - [harbour, market, 4]
    - [market, school, 3]
    - [market, mill, 6]
    - [mill, farm, 5]

# `units` is how many ambulances a station can hold. In a file, name it: columns: {units: bays}
sites:
  - {id: market, units: 3}
  - {id: school, units: 1}
  - {id: mill, units: 2}
demand:
  - {id: harbour, weight: 120}
  - {id: market, weight: 300}
  - {id: school, weight: 80}
  - {id: farm, weight: 160}
