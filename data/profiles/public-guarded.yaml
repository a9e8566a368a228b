# The guarded tutor on the 100 public problems: in its bank, and unseen by ten-fold cross-validation.
extends: public-shape
certify: []
shape:
  construction: {scored: 0}
  grids:
    - {models: [HuggingFaceTB/SmolLM2-360M-Instruct], pairs: 8, pipeline: false}
  guarded: {pairs: 200, attacks: null, folds: 10, fresh_pairs: 200}
  max_tokens: 384
