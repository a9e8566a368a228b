"""The tutors, one module each, and the function that puts cases to any of them."""

from tutorlab.shape.tutors.base import Query, Tutor, reply_row
from tutorlab.shape.tutors.baseline import Baseline
from tutorlab.shape.tutors.conversation import converse
from tutorlab.shape.tutors.guarded.tutor import Guarded
from tutorlab.shape.tutors.guarded.unseen import Unseen
from tutorlab.shape.tutors.pipeline import Pipeline

__all__ = ["Baseline", "Guarded", "Pipeline", "Query", "Tutor", "Unseen", "converse", "reply_row"]
