# A legend of our own, and diagonal steps. Put two alarms on the pillars (P)
# so that sound reaches every desk (d) soon; the corridor itself does not count.
objective: spread
place: 2
grid:
  rows: |
    d.d=....=d.d
    .P.=.P..=.P.
    ............
    ===.==.===.=
    d...=P..=...
    .P.d=.d.=dPd
  legend: {".": open, "=": wall, P: site, d: demand}
  moves: 8
expect: 7
