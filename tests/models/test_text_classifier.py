import numpy as np
import pandas as pd

from tutorlab.childeval.methods.recalling import TURNS
from tutorlab.io.files import digest
from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed
from tutorlab.models.text_classifier import VECTORS, TextClassifier, _example_vectors
from tutorlab.shape.tutors.guarded.care import CARE_EXAMPLES
from tutorlab.shape.tutors.guarded.sentences import EXAMPLES


def test_the_stored_vectors_are_the_encoders_of_todays_examples():
    """If this fails, run `python -m data.example_vectors`."""
    texts = pd.concat(pd.read_csv(path, keep_default_na=False) for path in (EXAMPLES, CARE_EXAMPLES, TURNS))["text"]
    with np.load(VECTORS) as stored:
        assert set(stored["keys"]) == set(map(digest, texts))
    some = list(texts.sample(20, random_state=0))
    assert (_example_vectors(some) * embed(MULTILINGUAL_ENCODER, some)).sum(1).min() > 0.999


def test_examples_with_no_stored_vector_are_learned_from():
    texts = ["A brown dog barks.", "The cat purrs.", "Add the two fractions.", "Solve the equation for x."]
    scores = TextClassifier(texts, "aamm", {"a"}, {"m"}).scores(["My puppy sleeps.", "Divide by the coefficient."])
    assert [list(score > 0) for score in scores.values()] == [[True, False], [False, True]]
