"""Chat models behind one interface: a batch of requests in, a batch of replies out, through the cache."""

from tutorlab.models.chat import Message, Reply, Request
from tutorlab.models.model import Model, load_model
from tutorlab.models.spec import ModelSpec

__all__ = ["Message", "Model", "ModelSpec", "Reply", "Request", "load_model"]
