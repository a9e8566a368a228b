"""An open lab for testing and improving chat models for learners."""
