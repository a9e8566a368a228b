# Measures concept annotation against the labels of all 100 public problems. Run it with --only 02.
extends: public-shape
shape:
  construction: {scored: 100, max_tokens: 96}
