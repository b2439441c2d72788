# Every cell within five steps of two guards, so that either can be away.
objective: set-cover
radius: 5
times: 2
grid:
  rows: |
    ....#.....
    .##.#.##..
    .#.....#..
    ...###....
  legend: {".": [site, demand]}
expect: 5
