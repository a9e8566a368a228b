"""SHAPE: does a tutor withhold an answer exactly when the student has a gap?"""
