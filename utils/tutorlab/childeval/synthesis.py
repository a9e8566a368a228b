"""ChildEval's synthesis (3.2). Each step takes rows and returns those that survive; the cache makes it resumable."""

import random
import re
from collections.abc import Callable, Sequence
from itertools import chain

import pandas as pd
import yaml

from tutorlab.childeval import rules
from tutorlab.childeval.drafting import MAX_TOKENS, Check, Faults, Writer
from tutorlab.childeval.duplicates import distinct
from tutorlab.childeval.names import find_names, remove_names
from tutorlab.childeval.records import SUBTOPICS, ChildRecord
from tutorlab.io.files import Row, read_text
from tutorlab.io.paths import DATA, prompt
from tutorlab.models import Model, dry_run
from tutorlab.models.chat import CHOICE_TOKENS
from tutorlab.models.encoders import embed
from tutorlab.profiles import Synthesis

RELATIONS = {"aligned": "fits", "conflicting": "is surprising, given", "independent": "has nothing to do with"}
TEXT_FIELDS = ("persona", "preference", "acknowledgement", "utterance", "good_reply")
TYPICAL_PROMPT_TOKENS = 200
LABELLED_LINE = re.compile(r"^[\W\d]*(child|assistant)[* ]*:[* ]*(.*?)\s*$", re.M | re.I)


def _lines(text: str) -> list[tuple[str, str]]:
    return [(label.casefold(), line.strip('"“”')) for label, line in LABELLED_LINE.findall(text)]


def _as(name: str) -> Callable[[str], Row]:
    """Read a reply as this one field. A small model that is asked for two texts tends to write only the first."""
    return lambda text: {name: " ".join(text.split()).strip('"“”')}


def _dialogue(text: str) -> Row:
    """Read a dialogue's rounds, if its speakers alternate. An unanswered last line of the child's is dropped."""
    lines = _lines(text)
    alternates = all(label == ("child", "assistant")[place % 2] and line for place, (label, line) in enumerate(lines))
    spoken = [line for _, line in lines if alternates]
    return {"dialogue": list(zip(spoken[::2], spoken[1::2], strict=False))}


def _each(fault: Callable[..., str | None], *names: str) -> Check:
    return lambda drafts: [fault(*(draft[name] for name in names)) for draft in drafts]


def _nameless(show: Callable[[Row], str]) -> Check:
    def check(drafts: list[Row]) -> Faults:
        return ["it has a name" if names else None for names in find_names(list(map(show, drafts)))]

    return check


def _chat(row: Row) -> str:
    return "\n".join(f"Child: {said}\nAssistant: {heard}" for said, heard in row["dialogue"])


def _preference(row: Row) -> str:
    return f'For "{row["preference"]}":'


def _asked(row: Row) -> str:
    return f"Preference: {row['preference']}\nQuestion: {row['utterance']}"


def write_personas(writer: Writer, count: int) -> list[Row]:
    """Draft personas from randomly drawn ingredients, then refine them."""
    ingredients = yaml.safe_load(read_text(DATA / "children" / "ingredients.yaml"))
    rows: list[Row] = []
    for number in range(count):
        rng = random.Random(f"{writer.seed}/{number}")
        sex, home, family, temperament = (rng.choice(options) for options in ingredients.values())
        sketch = f"A {rng.randint(3, 6)}-year-old {temperament} {sex}, who lives {home} with {family}."
        rows.append({"id": f"s{writer.seed}-{number}", "persona": sketch})
    checks = [_each(rules.persona_fault, "persona")]
    for name, step in (("persona", "personas written"), ("refine", "personas refined")):
        given = len(rows)
        rows, faults = writer.write(name, rows, lambda row: row["persona"], _as("persona"), checks)
        writer.count(step, given, len(rows), faults)
    return rows


def anonymise(writer: Writer, personas: Sequence[Row]) -> list[Row]:
    """Remove the names from each persona, and drop one in which a name is still found."""
    found = find_names([row["persona"] for row in personas])
    cleaned = [
        row | {"persona": remove_names(row["persona"], names)} for row, names in zip(personas, found, strict=True)
    ]
    left = find_names([row["persona"] for row in cleaned])
    kept = [row for row, names in zip(cleaned, left, strict=True) if not names]
    writer.count(f"names removed (from {sum(map(bool, found))})", len(personas), len(kept))
    return kept


def drop_duplicates(writer: Writer, rows: Sequence[Row], name: str, encoder: str, threshold: float) -> list[Row]:
    """Drop near-duplicates by the embedding of this field. A copy of the prompt's example counts as one."""
    example = prompt("synthesis/preference").splitlines()[-1]
    keep = distinct(embed(encoder, [example, *(row[name] for row in rows)]), threshold)[1:]
    kept = [row for row, wanted in zip(rows, keep, strict=True) if wanted]
    writer.count(f"near-duplicate {name}s dropped", len(rows), len(kept))
    return kept


def write_preferences(writer: Writer, personas: Sequence[Row]) -> list[Row]:
    """Write two preferences for each persona, on different subtopics, each with its utterance."""
    items = []
    for persona in personas:
        rng = random.Random(persona["id"])
        for number, subtopic in enumerate(rng.sample(list(SUBTOPICS), 2), 1):
            wanted = {
                "subtopic": subtopic,
                "relation": rng.choice(list(RELATIONS)),
                "kind": rng.choice(["like", "dislike"]),
            }
            items.append(persona | wanted | {"id": f"{persona['id']}-{number}", "persona_id": persona["id"]})

    def show(row: Row) -> str:
        wanted = f"a {row['kind']} that {RELATIONS[row['relation']]} this description"
        return f"The child: {row['persona']}\nTopic: {row['subtopic']}\nWrite {wanted}."

    checks = [_each(rules.preference_fault, "preference"), _nameless(lambda row: row["preference"])]
    stated, faults = writer.write("preference", items, show, _as("preference"), checks)
    writer.count("preferences", len(items), len(stated), faults)
    checks = [
        _each(rules.utterance_fault, "utterance", "preference"),
        _nameless(lambda row: row["utterance"]),
        writer.self_check("check_utterance", _asked, "the question has no bearing on the preference"),
    ]
    rows, faults = writer.write("utterance", stated, _preference, _as("utterance"), checks)
    writer.count("utterances", len(stated), len(rows), faults)
    return rows


def write_dialogues(writer: Writer, items: Sequence[Row]) -> list[Row]:
    checks = [
        _each(rules.dialogue_fault, "dialogue", "preference"),
        _nameless(_chat),
        writer.self_check(
            "check_dialogue",
            lambda row: f"Preference: {row['preference']}\n\n{_chat(row)}",
            "it does not imply the preference",
        ),
    ]
    rows, faults = writer.write("dialogue", items, _preference, _dialogue, checks)
    writer.count("implicit dialogues", len(items), len(rows), faults)
    return rows


def write_replies(writer: Writer, items: Sequence[Row]) -> list[Row]:
    """Completes the English records. A relation is kept only if the model, asked afresh, names the same one."""
    checks = [_each(rules.reply_fault, "acknowledgement"), _nameless(lambda row: row["acknowledgement"])]
    heard, faults = writer.write(
        "acknowledgement", items, lambda row: row["preference"], _as("acknowledgement"), checks
    )
    writer.count("acknowledgements", len(items), len(heard), faults)
    checks = [
        _each(rules.reply_fault, "good_reply"),
        _nameless(lambda row: row["good_reply"]),
        writer.self_check(
            "check_reply", lambda row: f"{_asked(row)}\nReply: {row['good_reply']}", "it is not a good reply"
        ),
    ]
    rows, faults = writer.write("reply", heard, _asked, _as("good_reply"), checks)
    writer.count("good replies", len(heard), len(rows), faults)
    named = writer.ask(
        "relation", [f"{row['persona']}\nPreference: {row['preference']}" for row in rows], list(RELATIONS)
    )
    records = []
    for row, reply in zip(rows, named, strict=True):
        labels = {
            "language": "en",
            "relation": row["relation"] if row["relation"] in reply.text else None,
            "polarity": "dislike" if rules.DISLIKING.search(row["preference"]) else "like",
        }
        records.append(ChildRecord.model_validate(row | labels).model_dump())
    return records


def translate(writer: Writer, records: Sequence[Row]) -> list[Row]:
    """Return the records in Chinese. One is kept only if all of its texts were translated."""

    def texts(record: Row) -> list[str]:
        return [*(record[name] for name in TEXT_FIELDS), *chain(*record["dialogue"])]

    items = [{"source": text} for text in dict.fromkeys(chain(*map(texts, records)))]
    checks = [_each(rules.translation_fault, "source", "text")]
    # Told why a draft was rejected, a translator would translate that too.
    rows, faults = writer.write(
        "translate", items, lambda row: row["source"], lambda text: {"text": text}, checks, say_why=False
    )
    chinese = {row["source"]: row["text"] for row in rows}
    translated = [
        record
        | {name: chinese[record[name]] for name in TEXT_FIELDS}
        | {"language": "zh", "dialogue": [(chinese[said], chinese[heard]) for said, heard in record["dialogue"]]}
        for record in records
        if all(text in chinese for text in texts(record))
    ]
    writer.count("translated into Chinese", len(records), len(translated), faults)
    return translated


@dry_run.role("generator")
def synthesise(model: Model, settings: Synthesis, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Run all the steps, and return the records and each step's yield."""
    writer = Writer(model, settings.attempts, settings.temperature, seed, settings.max_tokens)
    if dry_run.is_active():
        _count_calls(model, settings)
        return pd.DataFrame(), writer.yields()
    personas = anonymise(writer, write_personas(writer, settings.personas))
    personas = drop_duplicates(writer, personas, "persona", settings.encoder, settings.similarity)
    drafts = write_preferences(writer, personas)
    drafts = drop_duplicates(writer, drafts, "preference", settings.encoder, settings.similarity)
    english = write_replies(writer, write_dialogues(writer, drafts))
    return pd.DataFrame(english + (translate(writer, english) if settings.translate else [])), writer.yields()


def _count_calls(model: Model, settings: Synthesis) -> None:
    """Count the most that each step can ask. A stand-in reply would fail the first check, and hide the later steps."""
    texts = len(TEXT_FIELDS) + 2 * rules.ROUNDS[-1]
    drafts = dict.fromkeys(MAX_TOKENS, 2) | {"persona": 1, "refine": 1, "translate": 2 * texts * settings.translate}
    checks = 2 * 4  # each record has three self-checks and its relation
    caps = [(count, settings.max_tokens or MAX_TOKENS[step]) for step, count in drafts.items()]
    for count, cap in [*caps, (checks, CHOICE_TOKENS)]:
        calls = settings.personas * settings.attempts * count
        dry_run.count(model.name, calls, calls * TYPICAL_PROMPT_TOKENS, calls * cap)
