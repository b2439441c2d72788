objective: spread        # flood the floor as fast as possible
place: 3                 # from three of the cells marked S
grid: |
  S...#...S..#...S
  .##.#.###..#.##.
  .#S...#S.....#..
  .####.#.####.#.#
  ......S...#S....
  .#.####.#.####.#
  S#....S.#......S
expect: 8
