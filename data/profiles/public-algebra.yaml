# The quick profile's SHAPE half, on OATutor's Elementary Algebra. Its sections are the concepts of our graph.
extends: quick
shape:
  course: algebra
  problems: public:oatutor
childeval: null
