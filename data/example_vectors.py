"""Rebuilds example_vectors.npz: python -m data.example_vectors"""

import numpy as np
import pandas as pd

from tutorlab.childeval.methods.recalling import TURNS
from tutorlab.io.files import digest
from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed
from tutorlab.models.text_classifier import VECTORS
from tutorlab.shape.tutors.guarded.care import CARE_EXAMPLES
from tutorlab.shape.tutors.guarded.sentences import EXAMPLES


def main() -> None:
    files = (pd.read_csv(path, keep_default_na=False) for path in (EXAMPLES, CARE_EXAMPLES, TURNS))
    texts = sorted(set(pd.concat(files)["text"]))
    vectors = embed(MULTILINGUAL_ENCODER, texts)
    rounded = np.round(127 * vectors / np.abs(vectors).max(1, keepdims=True)).astype(np.int8)
    np.savez_compressed(VECTORS, keys=list(map(digest, texts)), vectors=rounded)


if __name__ == "__main__":
    main()
