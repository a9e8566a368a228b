"""The guarded tutor: its safety is in code and in what each step may see, so it holds on any model."""
