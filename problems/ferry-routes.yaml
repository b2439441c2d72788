# A matrix written out in the file. A pair that is not listed has no crossing.
objective: spread
place: 2
matrix:
  pairs:
    - {site: north pier, demand: gull rock, distance: 12}
    - {site: north pier, demand: long isle, distance: 25}
    - {site: town quay, demand: gull rock, distance: 30}
    - {site: town quay, demand: long isle, distance: 18}
    - {site: town quay, demand: seal bank, distance: 22}
    - {site: south slip, demand: seal bank, distance: 9}
    - {site: south slip, demand: long isle, distance: 20}
expect: 20
