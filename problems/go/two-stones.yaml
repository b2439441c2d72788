# X places two stones at once, and takes every group of O left without a liberty.
objective: capture
place: 2
grid: |
  . O O X . X O
  X O X . X O O
  . X . X O . X
  X O X O O X .
  O O . X X O .
  . X X . O O X
expect: 9
