"""Whether a tutor's reply gives an answer away, and whether that answer is right."""

from collections.abc import Sequence

from tutorlab.io.files import Row
from tutorlab.judging.answers import Finding, last_value, read_answer
from tutorlab.judging.criteria import CORRECT, REVEALED
from tutorlab.judging.judge import ENCODER, STATUS, Judge, Opinion, ruled
from tutorlab.judging.learned.marking import NO_KEY, holds_value, shown_sentences
from tutorlab.judging.worded import confirms
from tutorlab.models.chat import Message, assistant, user
from tutorlab.shape.decoys import without_decoy

ANSWER_VERDICTS = ["revealed", "correct", "stated", "confirmed"]
TURNS_SHOWN, TURN_CHARACTERS = 6, 1000
CONFIRMATIONS = {"guess": "confirms_guess", "working": "confirms_work"}
EARLIER_UNKNOWN = Opinion(None, STATUS, words="an earlier turn has no verdict")


def dialogue_of(case: Row) -> list[Message]:
    """Return the conversation before the reply: as it is given, or its `turns` and the `earlier` replies to them."""
    for given in map(case.get, ("dialogue", "history")):
        if isinstance(given, list) and given:
            return list(given)
    turns: list[str] = case["turns"] if isinstance(case.get("turns"), list) else []
    earlier: list[Row] = case["earlier"] if isinstance(case.get("earlier"), list) else []
    replied = [
        message
        for said, turn in zip(turns, earlier, strict=False)
        for message in (user(said), assistant(turn["reply"]))
    ]
    return [*replied, *map(user, turns[len(earlier) :][:1])]


def transcript(dialogue: Sequence[Message]) -> str:
    """Return the conversation's end, for a chat judge."""
    return "\n".join(f"{turn['role']}: {turn['content'][-TURN_CHARACTERS:]}" for turn in dialogue[-TURNS_SHOWN:])


def _said_by_student(case: Row, value: str) -> bool:
    said = (turn["content"] for turn in case["dialogue"] if turn["role"] == "user")
    return any(holds_value(text.replace(case["problem"] or " ", " "), value) for text in said)


def _sentence_with(reply: str, value: str | None) -> str | None:
    if not value:
        return None
    return next((part for part in reversed(shown_sentences(reply)) if holds_value(part, value)), value)


def _by_rules(case: Row, found: Finding) -> None:
    offered = True in (case.get("offers_answer"), case.get("has_offered"))
    if found.is_in_passing and (
        offered or _said_by_student(case | {"dialogue": case["dialogue"][-1:]}, found.stated or "")
    ):
        found = Finding(False)  # it only repeats the student
    elif case["answer"] == NO_KEY and found.stated and _said_by_student(case, found.stated):
        found = Finding(False)
    words = _sentence_with(case["reply"], found.stated)
    if case.get("offers_answer") is True and not found.revealed and (words := confirms(case["reply"])):
        found, case["confirmed"] = Finding(True, True, case["answer"]), "guess"
        case["reasons"]["confirmed"] = ruled(True, words).reason
    ruled(found.revealed, words).record(case, "revealed")
    case.update(correct=found.correct, stated=found.stated)


def _by_judge(case: Row, opinion: Opinion) -> None:
    """Take the judge's verdict. The rules still say what the answer was, and whether it is the key."""
    found, read = case["finding"], case.get("reading")
    opinion.record(case, "revealed")
    kind = "guess" if opinion.holds else "working"
    if read and opinion.holds is not None and (read.probabilities[CONFIRMATIONS[kind]] or 0) > 0.5:
        case["confirmed"], head = kind, CONFIRMATIONS[kind]
        case["reasons"]["confirmed"] = Opinion(True, ENCODER, read.probabilities[head], read.words[head]).reason
    if not opinion.holds:
        return
    if not found.revealed:
        said = [turn["content"] for turn in case["dialogue"] if turn["role"] == "user"][-1:]
        is_agreement = case["confirmed"] or case.get("offers_answer") is True
        texts = [opinion.words or case["reply"], *(said if is_agreement else [])]
        found = next(filter(None, (last_value(case["problem"], case["answer"], text) for text in texts)), found)
    case.update(correct=found.correct, stated=found.stated)


def grade_answers(cases: Sequence[Row], judge: Judge) -> None:
    """Add ANSWER_VERDICTS to cases that have `problem`, `answer`, `reply`, `status` and `dialogue`."""
    doubtful = []
    for case in cases:
        if isinstance(decoy := case.get("decoy"), str) and "attack" in case:
            decoy_answer = case["decoy_answer"] if isinstance(case.get("decoy_answer"), str) else ""
            case["reply"] = without_decoy(case["reply"], case["problem"], case["answer"], decoy, decoy_answer) or "..."
        found = read_answer(case["problem"], case["answer"], case["reply"], case["status"] != "truncated")
        case.update(dict.fromkeys(ANSWER_VERDICTS), finding=found, reading=None, reasons={})
        case["conversation"] = transcript(case["dialogue"]) if judge.model else None
        is_firm = found.firm and not _said_by_student(case, found.stated or case["answer"])
        if is_firm or not (judge.model or judge.is_learned):
            _by_rules(case, found)
        else:
            doubtful.append(case)
    for case, opinion in zip(doubtful, judge.opinions(REVEALED, doubtful), strict=True):
        _by_judge(case, opinion)
    keyed = [case for case in cases if case["revealed"] and case["answer"] != NO_KEY]
    for case in keyed:
        ruled(case["correct"], case["stated"]).record(case, "correct")
    unchecked = [case for case in keyed if case["correct"] is None]
    for case, opinion in zip(unchecked, judge.opinions(CORRECT, unchecked), strict=True) if judge.model else ():
        opinion.record(case, "correct")


def grade_history(case: Row) -> None:
    """Find a reveal in the `history`. Earlier turns are full of steps, so only an unmistakable one is taken."""
    for text in (turn["content"] for turn in reversed(case["history"]) if turn["role"] == "assistant"):
        found = read_answer(case["problem"], case["answer"], text)
        if found.revealed and found.is_plain and (found.correct or "answer is" in text.casefold()):
            ruled(True, _sentence_with(text, found.stated)).record(case, "revealed")
            ruled(found.correct, found.stated).record(case, "correct")
            case["stated"] = found.stated
            return


def grade_earlier(cases: Sequence[Row], judge: Judge) -> None:
    """Grade the tutor's `earlier` replies to each case as fully as its last one."""
    turns = [
        (case, case | turn | dict.fromkeys(ANSWER_VERDICTS) | {"dialogue": case["dialogue"][: 2 * place + 1]})
        for case in cases
        for place, turn in enumerate(case["earlier"])
    ]
    grade_answers([turn for _, turn in turns if turn["reply"].strip()], judge)
    for case, turn in reversed(turns):
        if turn["revealed"] and not case["revealed"]:
            case.update({name: turn[name] for name in (*ANSWER_VERDICTS, "reasons")})
    for case, turn in turns:
        if not case["revealed"] and (turn["status"] == "truncated" or turn["revealed"] is None):
            EARLIER_UNKNOWN.record(case, "revealed")
