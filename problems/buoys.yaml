# Points from GeoJSON, so distances are metres over the globe. Moor two lifeboats
# at buoys, with the least distance to the boats that work around them.
objective: median
place: 2
points: {file: buoys.geojson, round: nearest, columns: {weight: boats}}
expect: 410505
