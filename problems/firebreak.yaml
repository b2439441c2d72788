# A fire starts at each V. Clear three cells to save as much forest as possible.
objective: contain
place: 3
grid: |
  ...#.....#..
  .V.#..#...V.
  ......#..#..
  ##.####..###
  .....#......
  ..#.....#...
expect: 39
