# The quick profile's ChildEval half, on the 100 public records.
extends: quick
shape: null
childeval:
  records: public:childeval
