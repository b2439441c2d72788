# Four masts as far from each other as can be. The one on the ridge already stands.
objective: disperse
place: 4
points: {round: nearest}
sites:
  - {id: ridge, x: 42, y: 55}
  - {id: quarry, x: 5, y: 12}
  - {id: church, x: 30, y: 8}
  - {id: silo, x: 71, y: 4}
  - {id: lighthouse, x: 96, y: 38}
  - {id: water tower, x: 80, y: 77}
  - {id: barracks, x: 48, y: 93}
  - {id: windmill, x: 9, y: 74}
constraints:
  - require: [ridge]
expect: 44
