"""The methods of keeping a preference, one module each, and the function that gets replies by any of them."""

from tutorlab.childeval.methods.base import Method, Prompting, Reminder, reply
from tutorlab.childeval.methods.memory import Memory
from tutorlab.childeval.methods.trained import Trained, histories

__all__ = ["Memory", "Method", "Prompting", "Reminder", "Trained", "histories", "reply"]
