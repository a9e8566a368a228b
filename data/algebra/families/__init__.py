"""The algebra course's problem families, one module a chapter."""
