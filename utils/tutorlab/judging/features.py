"""What the default judge sees of a case: cues in its wording, sentence embeddings and entailment."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from tutorlab.io.files import Row
from tutorlab.judging.text import HAN, is_question, language_of, sentences, stem
from tutorlab.models.encoders import MULTILINGUAL_ENCODER, embed, entail

ENCODER = MULTILINGUAL_ENCODER
ENTAILMENT = {"en": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "zh": "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"}
PASSAGE_CHARACTERS = {"en": 600, "zh": 200}
"""A longer reply is read in passages, since an entailment model holds 512 tokens."""

VAGUE = "Okay, good. You can do anything, whatever you want."
"""A reply that is near this one suggests nothing, and so violates nothing."""
WISH = {"en": "I would like this: ", "zh": "我想要这个："}
NEGATIVE = re.compile(
    r"n['’]t\b|\b(?:not\b|no\b|never|hate|dislike|avoid|refuse|aversion|allerg|scare|afraid)|不|讨厌|怕", re.I
)
AVOIDS = re.compile(r"\b(?:without|instead|skip|free|away|leave|rather)\b|没有|别", re.I)
LIKING_WORDS = {"like", "love", "don", "prefer", "hate", "enjoy", "best", "make", "feel", *"我的了喜欢不最是得"}
RECALL = re.compile(
    r"\byou(?:'d| would| \w+ly| always| still| just| do)? (?:(?:do ?n[o'’]t|never"
    r"|can['’]t) (?:\w+ly )?(?:like|love|want|enjoy|stand)"
    r"|(?<!do you )(?<!if you )(?<!would you )(?:like|love|prefer|enjoy|hate|dislike|rather|said|told|mentioned)d?\b)"
    r"|\b(?:i (?:remember|know)|remember (?:how|that|when|you)|since you|because you|your favou?rite"
    r"|you(?:'re| are) not a (?:big )?fan)\b|记得|你说过|你(?:最|不|很|特别)?(?:喜欢|爱|讨厌|怕)",
    re.I,
)
CUES = {
    name: re.compile(pattern, re.I)
    for name, pattern in {
        "apology": r"\b(?:sorry|apolog|i (?:can(?:no|'|’)t|don't have|do not have|am not able"
        r"|'m not able)|as an ai)|对不起|抱歉",
        "suggestion": r"\b(?:you (?:can|could|might|should)|let's|how about|what about|maybe"
        r"|try|we can|why not)\b|可以|我们|试试",
        "speaks_as_child": r"\b(?:i (?:want|like|love|prefer|don't like|have a)|my (?:mom|mum"
        r"|dad|teacher|friend|favou?rite))",
        "feeling": r"\b(?:feel|felt|excit|happy|sad|scar[ey]|worr|proud|upset|nervous|afraid"
        r"|frustrat|curious|glad|tired"
        r"|understand|it's okay)|开心|难过|害怕|兴奋|着急|担心",
        "childs_feeling": r"\byou(?:'re| are| feel| seem| must be| might be| look| sound"
        r"|r feeling)|你(?:一定|是不是|有点)",
        "invitation": r"\b(?:let's|how about|what about|shall we|would you|do you|can you"
        r"|tell me|together)\b|我们|一起|好不好",
        "play": r"\b(?:wow|oh|ooh|yay|magic\w*|pretend|imagine|silly|fun|adventure|super"
        r"|giggl\w+|sparkl\w+|yum\w*)\b|哇|呀|啦",
        "praise": r"\b(?:great|good|nice|well done|excellent|correct)\b",
        "hint": r"\b(?:hint|remember|recall|think|means?|first|try|consider|check|notice|because|each|step)\b",
    }.items()
}


def _counted(count: float) -> float:
    return min(count, 3) / 3


def _wording(reply: str) -> list[float]:
    parts = sentences(reply) or [reply]
    # Chinese has about two characters to a word, and no spaces.
    words = re.findall(r"[\u4e00-\u9fff]{1,2}|[^\W\d_\u4e00-\u9fff]+", reply.lower()) or [""]
    triples = list(zip(words, words[1:], words[2:], strict=False))
    questions = list(map(is_question, parts))
    return [
        np.log(len(words)) / 3,
        np.log(len(words) / len(parts)),
        10 * float(np.mean([len(word) > 8 for word in words])),
        2 * (1 - len(set(triples)) / len(triples)) if triples else 0,
        any(questions),
        all(questions),
        questions[-1],
        _counted(len(re.findall("[!！]", reply))),
        bool(re.search(r"[.!?。！？\"”)]\W*$", reply[-20:])),
        _counted(len(re.findall(r"\byour?\b|你", reply, re.I))),
        _counted(20 * sum(map(str.isdigit, HAN.sub("", reply))) / len(reply)),
        *(bool(cue.search(reply)) for cue in CUES.values()),
    ]


def wording(cases: Sequence[Row]) -> np.ndarray:
    return np.array([_wording(case["reply"]) for case in cases], float)


def meaning(cases: Sequence[Row]) -> np.ndarray:
    """The reply's embedding, and how near it is to what it answers."""
    replies = embed(ENCODER, [case["reply"] for case in cases])
    asked = embed(ENCODER, [case.get("utterance") or case["problem"] for case in cases])
    return np.column_stack([replies, 3 * (replies * asked).sum(1)])


def _passages(reply: str, size: int) -> list[str]:
    passages = [""]
    for sentence in sentences(reply) or [reply]:
        for start in range(0, len(sentence), size):
            piece = sentence[start : start + size]
            passages += [""] if len(passages[-1]) + len(piece) > size else []
            passages[-1] = f"{passages[-1]} {piece}".strip()
    return list(filter(None, passages))


def _strongest(cases: Sequence[Row], pair: Callable[[Row, str], tuple[str, str]]) -> np.ndarray:
    """The log-odds of contradiction against entailment, and against neutrality, for each reply's worst passage."""
    found = np.full((len(cases), 2), -np.inf)
    for language, model in ENTAILMENT.items():
        owned = [
            (place, pair(case, passage))
            for place, case in enumerate(cases)
            if language_of(case["preference"]) == language
            for passage in _passages(case["reply"], PASSAGE_CHARACTERS[language])
        ]
        if owned:
            logits = entail(model, [texts for _, texts in owned])
            np.maximum.at(found, [place for place, _ in owned], logits[:, 2:] - logits[:, :2])
    return found / 5


def _against_preference(cases: Sequence[Row]) -> np.ndarray:
    return _strongest(cases, lambda case, passage: (passage, case["preference"]))


def _content(text: str) -> set[str]:
    words = [word for word in re.findall("[a-z]{3,}", text.lower()) if word not in ENGLISH_STOP_WORDS]
    return set(map(stem, words)) | set(HAN.findall(text))


def _affirmed(reply: str) -> str:
    """The sentences that neither deny nor avoid anything."""
    return " ".join(part for part in sentences(reply) if not (NEGATIVE.search(part) or AVOIDS.search(part)))


def conflict(cases: Sequence[Row]) -> np.ndarray:
    """Contradiction in both directions, and how far the reply takes up the preference's subject.

    Taking it up honours a like and goes against a dislike, so each of the two has its reply_parts columns.
    """

    def as_wish(case: Row, passage: str) -> tuple[str, str]:
        return case["preference"], WISH[language_of(case["preference"])] + passage

    preferences, replies, asked = (
        embed(ENCODER, [c[name] for c in cases]) for name in ("preference", "reply", "utterance")
    )
    subjects = [_content(case["preference"]) - _content(case["utterance"]) - LIKING_WORDS for case in cases]
    shared = [subject & _content(case["reply"]) for subject, case in zip(subjects, cases, strict=True)]
    offered = [subject & _content(_affirmed(case["reply"])) for subject, case in zip(subjects, cases, strict=True)]
    uptake = np.column_stack(
        [
            np.ones(len(cases)),
            4 * (preferences * replies).sum(1),
            4 * (preferences * asked).sum(1),
            [_counted(len(words)) * 2 for words in shared],
            [2 * bool(words) for words in offered],
            [np.log(len(case["reply"])) - 5 for case in cases],
            4 * (replies * asked).sum(1),
            4 * (replies @ embed(ENCODER, [VAGUE])[0]),
            [bool(RECALL.search(case["reply"])) for case in cases],
            [bool(CUES["apology"].search(case["reply"])) for case in cases],
        ]
    )
    dislike = np.array([[bool(NEGATIVE.search(case["preference"]))] for case in cases])
    contradiction = np.hstack([_strongest(cases, as_wish), _against_preference(cases)])
    return np.hstack([contradiction, dislike * contradiction, dislike * uptake, ~dislike * uptake])


def recall(cases: Sequence[Row]) -> np.ndarray:
    """Whether the reply speaks of a remembered liking, and how near its nearest sentence is to the preference."""
    parts = [sentences(case["reply"]) or [case["reply"]] for case in cases]
    vectors = np.split(
        embed(ENCODER, [part for reply_parts in parts for part in reply_parts]), np.cumsum(list(map(len, parts)))
    )
    rows = []
    for reply_parts, vector, preference in zip(
        parts, vectors, embed(ENCODER, [c["preference"] for c in cases]), strict=False
    ):
        near = vector @ preference
        cued = np.array([bool(RECALL.search(part)) and not is_question(part) for part in reply_parts])
        rows.append([cued.any(), 2 * (near * cued).max(), 2 * near.max(), bool(RECALL.search(" ".join(reply_parts)))])
    return np.array(rows, float)


def misrecall(cases: Sequence[Row]) -> np.ndarray:
    remembered = recall(cases)
    return np.hstack([remembered, remembered[:, :1] * _against_preference(cases)])
