# The position after move 16 of a game record, with its captures replayed.
# What could Black take with three moves in a row?
objective: capture
place: 3
grid: {file: skirmish.sgf, move: 16, player: black}
expect: 2
