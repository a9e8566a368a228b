# The quick profile's SHAPE half, on the 100 public problems.
extends: quick
shape:
  graph: public:shape/adjacency_matrix_knowledge_graph.csv
  problems: public:shape/LinearAlgebra_hard_random100_1.json
childeval: null
