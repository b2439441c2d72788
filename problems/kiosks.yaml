# Three kiosks along a promenade, at least 300 m apart, within 150 m of the most visitors.
objective: max-cover
place: 3
radius: 150
graph:
  edges:
    - [pier, bandstand, 140]
    - [bandstand, lido, 120]
    - [lido, aquarium, 150]
    - [aquarium, funfair, 90]
    - [funfair, dunes, 260]
    - [lido, station, 200]
    - [station, gardens, 130]
demand:
  - {id: pier, weight: 400}
  - {id: bandstand, weight: 150}
  - {id: lido, weight: 350}
  - {id: aquarium, weight: 220}
  - {id: funfair, weight: 500}
  - {id: dunes, weight: 90}
  - {id: station, weight: 300}
  - {id: gardens, weight: 60}
constraints:
  - spacing: 300
expect: 1980
