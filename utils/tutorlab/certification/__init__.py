"""Measuring judges against labels."""
