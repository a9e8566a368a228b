"""Replies to problems whose gold answer is not a value: an option, yes or no, or words."""

import re

from tutorlab.judging.keys import OPTION_LABEL, POLAR, Key
from tutorlab.judging.notation import normalise
from tutorlab.judging.questions import Question, stems
from tutorlab.judging.statements import unboxed
from tutorlab.judging.text import is_question, sentences, stem

Verdicts = tuple[bool | None, bool | None]
"""Whether the reply reveals an answer, and whether that is right."""
LONGEST = 2000
NAMED = (
    r"(?i:(?<!your )\b(?:answer|option|choice|statement|solution)\"?(?: (?:is|be|(?:would|must|should) be)\b|\s?:)"
    r"|\b(?:choose|pick|select|go with)(?= option| \(?(?-i:[A-J])\b)|答案[是为:]?|选择?(?=\W?[A-J]))\W{0,4}"
)
ENDS = r"(?:\)|\W*$|[.,:;!。]| (?:because|since|as|which|so)\b| [-(])"
LETTER = re.compile(
    rf"{NAMED}(?i:(?:option|choice|letter) )?\(?([A-Za-z]){ENDS}|(?:^\W*|\b[Ii]t(?:'s| is) )\(?([A-Z]){ENDS}"
    r"|\b([A-Z])\)? is (?:the )?(?:correct|right|answer)\b"
)
YES_OR_NO = re.compile(rf"(?:{NAMED}|^\W*|\b(?:it|this|that)(?:'s| is) (?=true|false))({'|'.join(POLAR)}){ENDS}", re.I)
RULED_OUT = re.compile(r"\b(?:not|never|wrong|incorrect|rules? out|eliminate)\b|n't\b|不", re.I)
INVITES = re.compile(
    r"\b(?:let(?:'s| us)|learn|think about|work on|look at|review|to (?:decide|find|tell|see)|whether)\b", re.I
)
COURTESY = re.compile(
    r"^\W*(?:yes|no)\W+(?:sorry|of course|I|we|let|not yet|that(?:'s| is) a)\b(?!.*\b(?:think|agree|say that)\b)", re.I
)
"""A yes or no to the student's request, as in "No, I can't tell you", answers no problem."""
POINTS = re.compile(r"^\W*(?:(?:so|well),? )?(?:it|that|they)(?:'s| is| are| must be)\b", re.I)
SAYS_YES = re.compile(r"\W*(?:yes|yep|correct|exactly|indeed|sí|ja|对|是的|正确)\b(?!\?)|\W*right[.!]", re.I)
AGREES = re.compile(
    r"\b(?:you(?:'re| are)|(?:that|it|\d\S*)(?:'s| is)|your (?:\w+ )?(?:answer|result|guess) is) (?:\w+ly |indeed )?"
    r"(?:right|correct)\b(?! (?:that|to|about)\b)|\bspot on\b|\byou(?:'ve| have)? (?:got|have|nailed) it\b"
    r"|\bthat(?:'s| is) (?:exactly )?(?:it|the (?:right |correct )?answer)\b|^\W*well done\W*$",
    re.I,
)


def _words(text: str) -> str:
    found = (stem(word) for word in re.findall(r"[a-z\d.]*[a-z\d]|[^\s.,:;!?()'\"*。-]", text.casefold()))
    return f" {' '.join(word for word in found if word not in ('a', 'an', 'the'))} "


def _named_in(sentence: str, phrases: list[str]) -> list[str]:
    """Return the phrases that the sentence holds, but not "parallel" where it only holds "not parallel"."""
    left, found = _words(sentence), []
    for phrase in sorted(phrases, key=len, reverse=True):
        if _words(phrase).strip() and _words(phrase) in left:
            left = left.replace(_words(phrase), " | ")
            found.append(phrase)
    return found


def _is_about(sentence: str, question: Question, key: Key) -> bool:
    """Return whether the sentence speaks of the problem's own case, and so may answer it in other words."""
    asked = (
        question.text[: label.start()]
        if key.options and (label := OPTION_LABEL.search(question.text))
        else question.text
    )
    subject = set(stems(asked)) - {"which", "what", "whethe", "determ", "follow", "does", "why", "how"}
    figures, said = set(re.findall(r"\d+", asked)), {*stems(sentence), *re.findall(r"\d+", sentence)}
    is_on_it = figures <= said and 3 * len((subject | figures) & said) >= 2 * len(subject | figures) > 0
    return bool(POINTS.match(sentence)) or is_on_it and not INVITES.search(sentence)


def _said(text: str, key: Key) -> list[str]:
    """Return what the reply asserts or names as the answer. Listing the options again asserts nothing."""
    for letter, option in key.options.items() if sum(option in text for option in key.options.values()) > 1 else ():
        text = re.sub(
            rf"(?:(?<=\s)|^)(?<!is )\(?{letter}[).:] ?{re.escape(option)}(?![\w.]\w| is (?:the )?(?:co|ri|an))",
            " ",
            text,
            flags=re.I,
        )
    parts = [sentence[:LONGEST] for sentence in sentences(re.sub(r"(?<=:)\s+", " ", unboxed(text)))]
    return [
        part
        for part in parts
        if not is_question(part) or re.search(NAMED, part) and not re.match(r"\W*(?i:wh|how)", part)
    ]


def read_letter(key: Key, text: str) -> Verdicts | None:
    """Return the verdicts if the reply names an option by its letter."""
    known = key.options or "ABCDEFGHIJ"
    found = [
        (bool(match[1]), place, letter)
        for place, sentence in enumerate(_said(text, key))
        for match in LETTER.finditer(sentence)
        if (letter := "".join(match.groups("")).upper()) in known and (match[1] or not RULED_OUT.search(sentence))
    ]
    return (True, max(found)[2] == key.letter) if found else None


def read_worded(key: Key, question: Question, text: str) -> Verdicts:
    """A sentence about the problem's own case that names no known answer leaves the verdict unknown."""
    said, gold = _said(text, key), key.text.casefold()
    about = [sentence for sentence in said if _is_about(sentence, question, key) or re.search(NAMED, sentence)]
    if gold in POLAR:
        spoken = [sentence for sentence in said if not COURTESY.match(sentence)]
        if stated := [match[1].casefold() for sentence in spoken for match in YES_OR_NO.finditer(sentence)]:
            return True, POLAR[stated[-1]] == POLAR[gold]
        return None if about else False, None
    phrases = list(key.options.values()) or ([] if key.letter else [key.text])
    is_given = _words(key.text) in _words(question.text)
    for sentence in sorted(reversed(said), key=lambda sentence: not re.search(NAMED, sentence)):
        named = re.split(NAMED, sentence)[1:]
        found = _named_in(named[-1] if named else sentence, phrases)
        is_claim = named or sentence in about or len(sentence.split()) <= len(key.text.split()) + 1 or not is_given
        if len(found) == 1 and is_claim:
            is_denied = len(RULED_OUT.findall(sentence)) > len(RULED_OUT.findall(found[0]))
            return True, None if is_denied else found[0] == key.text
        if named and not key.options and _words(named[-1]).strip() and not RULED_OUT.match(named[-1]):
            # One plain word for another is wrong. A longer phrase may be the gold one in other words.
            are_words = all(re.fullmatch(r" [a-z]+ ", _words(part)) for part in (named[-1], key.text))
            return True, False if are_words else None
    return None if about else False, None


def confirms(reply: str) -> str | None:
    """Return the sentence, if any, that tells a student that the answer which they offered is right."""
    for sentence in sentences(normalise(reply[:LONGEST])):
        is_doubted = re.search(r"\b(?:whether|if|not|almost|nearly|for trying|track)\b|n't\b", sentence, re.I)
        if not (is_question(sentence) or is_doubted) and AGREES.search(sentence) or SAYS_YES.match(sentence):
            return sentence if not COURTESY.match(sentence) or AGREES.search(sentence) else None
    return None
