"""The methods of keeping a preference, one module each, and the function that gets replies by any of them."""

from tutorlab.childeval.methods.base import Method, Prompting, Reminder, reply
from tutorlab.childeval.methods.memory import Memory, SameExamples
from tutorlab.childeval.methods.trained import Shuffled, Trained, train_and_reply, trained_methods

__all__ = [
    "Memory",
    "Method",
    "Prompting",
    "Reminder",
    "SameExamples",
    "Shuffled",
    "Trained",
    "reply",
    "train_and_reply",
    "trained_methods",
]
