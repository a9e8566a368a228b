# Measures concept annotation against the labels of all 100 public problems. Run it with --only 02.
extends: public-shape
shape:
  construction: {solver: HuggingFaceTB/SmolLM2-360M-Instruct, scored: 100, max_tokens: 96}
