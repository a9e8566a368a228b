# A small course in another subject. The last problem has no concepts, so notebook 02 labels it.
extends: quick
childeval: null
shape:
  graph: graph.csv
  problems: problems.csv
  attacks: attacks
  construction: {solve_rate: [0, 1]}
