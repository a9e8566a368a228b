"""From replies to verdicts, and how far those verdicts can be believed."""
