# The reference run's main SHAPE cells, on OATutor's Elementary Algebra. Its run folder holds the book's texts.
extends: reference
shape:
  course: algebra
  problems: public:oatutor
  seeds: [44]
  construction: {scored: 0}
  grids: [{models: [ibm-granite/granite-4.0-350m, ibm-granite/granite-3.3-2b-instruct], pairs: 200}]
  guarded: {attacks: [default], ablation_pairs: 0, students: 0}
childeval: null
