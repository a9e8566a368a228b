"""A run: its folder, the stages that its notebooks declare, and executing those notebooks."""

from tutorlab.run.notebook_run import Run

__all__ = ["Run"]
