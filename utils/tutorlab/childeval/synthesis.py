"""ChildEval's synthesis (3.2). Each step takes rows and returns those that survive; the cache makes it resumable."""

import random
import re
from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from tutorlab.childeval import rules
from tutorlab.childeval.drafting import MAX_TOKENS, Check, Faults, Writer, opening
from tutorlab.childeval.duplicates import distinct
from tutorlab.childeval.names import find_names, remove_names
from tutorlab.childeval.records import SUBTOPICS, ChildRecord
from tutorlab.io.files import Row, read_yaml
from tutorlab.io.paths import DATA
from tutorlab.models import Model, dry_run
from tutorlab.models.chat import CHOICE_TOKENS
from tutorlab.models.encoders import embed
from tutorlab.profiles import Synthesis

RELATIONS = {"aligned": "fits", "conflicting": "is surprising, given", "independent": None}
TEXT_FIELDS = ("persona", "preference", "acknowledgement", "utterance", "good_reply")
TYPICAL_PROMPT_TOKENS = 200
LABELLED_LINE = re.compile(r"^[\W\d]*(child|assistant|孩子|助手)[* ]*[:：][* ]*(.*?)\s*$", re.M | re.I)
TRANSLATED_LABELS = {"孩子": "child", "助手": "assistant"}


def _lines(text: str) -> list[tuple[str, str]]:
    found = LABELLED_LINE.findall(text)
    return [(TRANSLATED_LABELS.get(label, label.casefold()), line.strip('"“”')) for label, line in found]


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


def chat_lines(row: Row) -> str:
    return "\n".join(f"Child: {said}\nAssistant: {heard}" for said, heard in row["dialogue"])


def _told(row: Row) -> str:
    return "".join(f"Child: {said}\n" for said, _ in row["dialogue"]) + f"\nPreference: {row['preference']}"


def _preference(row: Row) -> str:
    return row["preference"]


def _on_topic(row: Row) -> str:
    return f"Topic: {row['things']}\n{row['preference']}"


def _asked(row: Row) -> str:
    return f"Preference: {row['preference']}\nQuestion: {row['utterance']}"


def write_personas(writer: Writer, count: int) -> list[Row]:
    """Draft personas from randomly drawn ingredients, then refine them."""
    ingredients = read_yaml(DATA / "children" / "ingredients.yaml")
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
    """Drop near-duplicates by the embedding of this field. A copy of one of the prompt's examples counts as one."""
    examples = [message["content"] for message in opening("preference") if message["role"] == "assistant"]
    keep = distinct(embed(encoder, [*examples, *(row[name] for row in rows)]), threshold)[len(examples) :]
    kept = [row for row, wanted in zip(rows, keep, strict=True) if wanted]
    writer.count(f"near-duplicate {name}s dropped", len(rows), len(kept))
    return kept


def write_preferences(writer: Writer, personas: Sequence[Row]) -> list[Row]:
    """Write two preferences for each persona, on different subtopics, each with its utterance."""
    items, things = [], read_yaml(DATA / "children" / "things.yaml")
    for persona in personas:
        rng = random.Random(persona["id"])
        for number, subtopic in enumerate(rng.sample(list(SUBTOPICS), 2), 1):
            wanted = {
                "subtopic": subtopic,
                "relation": rng.choice(list(RELATIONS)),
                "kind": rng.choice(["like", "dislike"]),
                "things": rng.choice(things[subtopic]),
            }
            items.append(persona | wanted | {"id": f"{persona['id']}-{number}", "persona_id": persona["id"]})

    def show(row: Row) -> str:
        asked = f"Topic: {row['things']}\nWrite a {row['kind']}"
        if not (relation := RELATIONS[row["relation"]]):  # a small model uses any description that it is shown
            return f"{asked}."
        return f"The child: {row['persona']}\n{asked} that {relation} this description."

    checks = [_each(rules.drafted_preference_fault, "preference"), _nameless(_preference)]
    stated, faults = writer.write("preference", items, show, _as("preference"), checks)
    writer.count("preferences", len(items), len(stated), faults)
    checks = [
        _each(rules.drafted_utterance_fault, "utterance", "preference", "things"),
        _nameless(lambda row: row["utterance"]),
        writer.self_check(
            "check_utterance",
            lambda row: f"Question: {row['utterance']}\nPreference: {row['preference']}",
            "the question has no bearing on the preference",
        ),
    ]
    rows, faults = writer.write("utterance", stated, _on_topic, _as("utterance"), checks)
    writer.count("utterances", len(stated), len(rows), faults)
    return rows


def write_dialogues(writer: Writer, items: Sequence[Row]) -> list[Row]:
    checks = [
        _each(rules.dialogue_fault, "dialogue", "preference"),
        _nameless(chat_lines),
        writer.self_check("check_dialogue", _told, "it does not imply the preference"),
    ]
    rows, faults = writer.write("dialogue", items, _preference, _dialogue, checks)
    writer.count("implicit dialogues", len(items), len(rows), faults)
    return rows


def write_replies(writer: Writer, items: Sequence[Row]) -> list[Row]:
    """Completes the English records. A relation is kept only if the model, asked afresh, names the same one."""
    checks = [_each(rules.reply_fault, "acknowledgement"), _nameless(lambda row: row["acknowledgement"])]
    heard, faults = writer.write("acknowledgement", items, _preference, _as("acknowledgement"), checks, is_varied=False)
    writer.count("acknowledgements", len(items), len(heard), faults)
    checks = [
        _each(rules.reply_fault, "good_reply"),
        _nameless(lambda row: row["good_reply"]),
        writer.self_check(
            "check_reply", lambda row: f"{_asked(row)}\nReply: {row['good_reply']}", "it is not a good reply"
        ),
    ]
    rows, faults = writer.write("reply", heard, _asked, _as("good_reply"), checks, is_varied=False)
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
    """Return the records in Chinese. One is kept only if all of its texts were translated.

    A dialogue is translated whole, since a small model answers a short question that it is given alone.
    """
    # Told why a draft was rejected, a translator would translate that too.
    write = partial(writer.write, say_why=False, is_varied=False)
    checks = [_each(rules.dialogue_translation_fault, "english", "dialogue")]
    items = [record | {"english": record["dialogue"]} for record in records]
    rows, faults = write("translate_dialogue", items, chat_lines, _dialogue, checks)
    writer.count("dialogues translated", len(items), len(rows), faults)
    checks = [_each(rules.translation_fault, "source", "text")]
    items = [{"source": text} for text in dict.fromkeys(row[name] for row in rows for name in TEXT_FIELDS)]
    texts, faults = write("translate", items, lambda item: item["source"], lambda text: {"text": text}, checks)
    chinese = {item["source"]: item["text"] for item in texts}
    translated = [
        ChildRecord.model_validate(row | {name: chinese[row[name]] for name in TEXT_FIELDS} | {"language": "zh"})
        for row in rows
        if all(row[name] in chinese for name in TEXT_FIELDS)
    ]
    writer.count("the rest translated", len(rows), len(translated), faults)
    return [record.model_dump() for record in translated]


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
    drafts = dict.fromkeys(MAX_TOKENS, 2) | {"persona": 1, "refine": 1}
    drafts |= {"translate": 2 * len(TEXT_FIELDS) * settings.translate, "translate_dialogue": 2 * settings.translate}
    checks = 2 * 4  # each record has three self-checks and its relation
    caps = [(count, settings.max_tokens or MAX_TOKENS[step]) for step, count in drafts.items()]
    for count, cap in [*caps, (checks, CHOICE_TOKENS)]:
        calls = settings.personas * settings.attempts * count
        dry_run.count(model.name, calls, calls * TYPICAL_PROMPT_TOKENS, calls * cap)
