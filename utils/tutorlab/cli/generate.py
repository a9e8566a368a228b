"""`tutorlab generate`."""

from tutorlab.cli import options
from tutorlab.cli.rows import PromptRow, read_identified
from tutorlab.models import Request, load_model


def generate(
    file: options.File,
    model: options.Spec,
    out: options.Out,
    max_tokens: options.MaxTokens = 256,
    temperature: options.Temperature = 0.0,
    seed: options.Seed = 0,
) -> None:
    """Replies to conversations. A row has `id`, `messages` and, for a Persona Steer Model, `persona`."""
    options.check_out(out, file)
    rows = [row for _, row in read_identified(file, PromptRow)]
    requests = [Request(row.messages, max_tokens, temperature, seed, row.persona) for row in rows]
    replies = load_model(model).generate(requests)
    options.write_rows(out, [{"id": row.id, **vars(reply)} for row, reply in zip(rows, replies, strict=True)])
