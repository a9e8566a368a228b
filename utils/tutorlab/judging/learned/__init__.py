"""The default judge: a tuned multilingual encoder that scores each sentence of a reply."""
