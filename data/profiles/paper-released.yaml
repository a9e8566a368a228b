# The paper profile on the authors' full releases, read as their code reads them. It downloads them.
extends: paper
shape:
  graph: public:shape/adjacency_matrix_knowledge_graph.csv
  problems: public:shape-full
  as_published: true
  states: released
childeval:
  filler_en: wildchat
  filler_zh: wildchat
