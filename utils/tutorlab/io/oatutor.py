"""One of OATutor's books as problems that our readers take: a row for each step."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase

from tutorlab.errors import UserError, suggest
from tutorlab.io.files import Row, digest
from tutorlab.io.oatutor_files import Content, File, Hint, Lesson, Plan, Problem, Step, read_content
from tutorlab.io.readers import name_key

PUBLISHER = re.compile(r"^OpenStax:?\s*", re.I)
PICTURE = re.compile(r"##\S+\.(?:gif|png|jpe?g|svg)|##figure\d*", re.I)
VARIABLE = re.compile(r"@\{(\w+)\}")
REFERS_BACK = re.compile(
    r"\b(?:previous(?:ly)?|above|earlier|prior|last (?:step|part|question)|(?:part|step) \(?[a-h1-9]\b|your answer"
    r"|you (?:just )?(?:found|got|calculated)|(?:this|these|those|same) (?!exercise|problem|question)|now"
    r"|the (?:graph|figure|table|diagram|data))",
    re.I,
)
ENTRY_CODE = re.compile(r"\d+[a-z]+\d+[a-z\d]*")
"""As "12a30c" is, for 12 adults and 30 children. No reply would be read as that."""


@dataclass
class Book:
    name: str
    rows: list[Row] = field(default_factory=list)
    concepts: list[Row] = field(default_factory=list)
    """Its lessons, as rows of a graph file with no prerequisites."""
    taken: Counter[str] = field(default_factory=Counter)
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """For each reason, OATutor's ids."""

    def leave_out(self, reason: str, oatutor_id: str) -> None:
        self.left_out.setdefault(reason, []).append(oatutor_id)


def _book_key(name: str) -> str:
    return name_key(re.sub(r"[_-]", " ", PUBLISHER.sub("", name.strip())))


def _plan(content: Content, book: str) -> Plan:
    plans = content.indexes["coursePlans"].parsed(list[Plan])
    if plan := next((plan for plan in plans if _book_key(plan.course_name) == _book_key(book)), None):
        return plan
    names = [PUBLISHER.sub("", plan.course_name) for plan in plans]
    raise UserError(f"OATutor has no book {book!r}. {suggest(book, names)} Its books are: {'; '.join(names)}.")


def _problems(content: Content, plan: Plan) -> dict[str, Problem]:
    """Return the book's problems. Another book's files are not parsed, so a fault in them does not matter."""
    lessons, key = {lesson.id for lesson in plan.lessons if lesson.id}, _book_key(plan.course_name)
    marks = [mark.encode() for mark in (PUBLISHER.sub("", plan.course_name), *lessons)]
    likely = {name: file for name, file in content.problems.items() if any(mark in file.content for mark in marks)}
    parsed = {name: file.parsed(Problem) for name, file in sorted(likely.items())}
    return {name: p for name, p in parsed.items() if _book_key(p.course_name) == key or p.lesson_id in lessons}


def _section_and_title(heading: str) -> tuple[str, str]:
    first, _, rest = " ".join(heading.removeprefix("Lesson ").split()).partition(" ")
    return (first.rstrip("."), rest or first) if re.search(r"\d", first) else ("", f"{first} {rest}".strip())


def _concepts(lessons: Sequence[Lesson]) -> dict[str, Row]:
    """Return a concept for each lesson, by the lesson's id. Two lessons with one title are told apart by section."""
    headings = [_section_and_title(f"{lesson.name} {lesson.topics}".replace(";", ",")) for lesson in lessons]
    uses = Counter(name_key(title) for _, title in set(headings))
    return {
        lesson.id: {
            "section": section,
            "concept": f"{title} ({section})" if uses[name_key(title)] > 1 else title,
            "prerequisites": "",
            "description": " ".join(f"{goal.replace('_', ' ').capitalize()}." for goal in lesson.learning_objectives),
        }
        for lesson, (section, title) in zip(lessons, headings, strict=True)
    }


def _text(written: str | None, variables: dict[str, list[str]]) -> str:
    """Fill in each variable's first value, and write line breaks and mathematics as our problems do."""
    filled = VARIABLE.sub(lambda match: (variables.get(match[1]) or [match[0]])[0], written or "")
    parts = filled.split("$$")
    parts[::2] = [part.replace("\\n", "\n") for part in parts[::2]]  # within mathematics, \n begins \neq
    return "$".join(parts).strip()


def _lines(*written: str | None, variables: dict[str, list[str]]) -> str:
    return "\n".join(dict.fromkeys(filter(None, (_text(part, variables) for part in written))))


def _pathway(hints: Sequence[Hint], inherited: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    """Yield each hint, with its answer if it is a question."""
    for hint in hints:
        variables = inherited | (hint.variabilization or {})
        if text := PICTURE.sub("[picture]", _text(hint.text or hint.title, variables)):
            yield text, _text(next(iter(hint.hint_answer), ""), variables)
        yield from _pathway(hint.sub_hints, variables)


def _question(step: Step, variables: dict[str, list[str]]) -> tuple[str, str, list[str]]:
    """Return the step's text, its key and its options. A typed key is taken in LaTeX, if the step has that."""
    typed = _text(next(iter(step.step_answer), ""), variables)
    options = list(dict.fromkeys(_text(choice, variables) for choice in step.choices or []))
    is_choice = step.problem_type == "MultipleChoice"
    key = typed if is_choice else _text(step.answer_latex, variables) or typed
    return _lines(step.step_title, step.step_body, variables=variables), key, options if is_choice else []


def _fault(step: Step, text: str, key: str, options: list[str]) -> str | None:
    whole = " ".join([text, key, *options])
    faults = {
        "it needs a picture": PICTURE.search(whole),
        f"its answer is entered as {step.problem_type}": step.problem_type not in ("TextBox", "MultipleChoice"),
        "it has no key": not key.strip("$ "),
        "a variable in it has no value": VARIABLE.search(whole),
        "its key is not among its options": step.problem_type == "MultipleChoice" and key not in options,
        f"it has more than {len(ascii_uppercase)} options": len(options) > len(ascii_uppercase),
        "its key is several values run together": step.answer_type == "string" and ENTRY_CODE.fullmatch(key),
    }
    return next((reason for reason, applies in faults.items() if applies), None)


def _add_steps(
    book: Book, content: Content, name: str, problem: Problem, shared: Row, skills: dict[str, list[str]]
) -> None:
    files, earlier = content.steps[name], list[str]()
    if not files:
        book.leave_out("the problem has no step", name)
    for step_id in sorted(files, key=lambda step_id: (len(step_id), step_id)):
        step = files[step_id].parsed(Step)
        variables = (problem.variabilization or {}) | (step.variabilization or {})
        question, key, options = _question(step, variables)
        context = earlier.copy() if REFERS_BACK.search(question) else []
        earlier.append(f"Earlier part: {question} Its answer: {key}")
        listed = [f"{letter}) {option}" for letter, option in zip(ascii_uppercase, options, strict=False)]
        heading = _lines(problem.title, problem.body, variables=variables)
        text = "\n".join(filter(None, [heading, *context, question, *listed]))
        if reason := _fault(step, text, key, options) or (None if text else "it has no text"):
            book.leave_out(reason, step_id)
            continue
        pathway = list(_pathway(content.pathways[name, step_id].parsed(list[Hint]), variables))
        book.rows.append(
            {"id": f"oatutor-{step_id}", "family": f"oatutor-{name}", "problem": text, "answer": key}
            | shared
            | {"choices": options, "skills": skills.get(step_id, []), "hints": [hint for hint, _ in pathway]}
            | {"steps": [f"{hint} Answer: {answer}" if answer else hint for hint, answer in pathway]}
        )
        kind = "multiple choice" if options else "typed answer"
        book.taken[f"{kind}, {'one of several steps' if len(files) > 1 else 'the only step'}"] += 1


def read_book(source: Path, name: str) -> Book:
    content = read_content(source)
    plan = _plan(content, name)
    book, by_id = Book(PUBLISHER.sub("", plan.course_name)), _concepts(plan.lessons)
    by_section = {concept["section"]: concept for concept in by_id.values() if concept["section"]}
    skills = content.indexes.get("skillModel", File(content=b"{}")).parsed(dict[str, list[str]])
    for problem_id, problem in _problems(content, plan).items():
        section, title = _section_and_title(problem.lesson)
        concept = by_id.get(problem.lesson_id) or by_section.get(section)
        if not (concept or title):
            book.leave_out("the problem belongs to no lesson", problem_id)
            continue
        concept = concept or by_id.setdefault(problem.lesson, {"section": section, "concept": title})
        shared = {"concepts": [concept["concept"]], "book": book.name, "section": concept["section"]}
        _add_steps(book, content, problem_id, problem, shared | {"licence": problem.license}, skills)
    if not book.rows:
        raise UserError(f"{source} has no usable problem of {book.name}.")
    book.concepts = list({concept["concept"]: concept for concept in by_id.values()}.values())
    return book


def book_hash(source: Path, name: str) -> str:
    """Return a hash of the book's files. That of an archive would not do: GitHub may pack a commit differently."""
    content = read_content(source)
    files = [
        file.parsed(object)
        for problem, details in _problems(content, _plan(content, name)).items()
        if _book_key(details.course_name) == _book_key(name)
        for step in sorted(content.steps[problem])
        for file in (content.problems[problem], content.steps[problem][step], content.pathways[problem, step])
    ]
    return digest(files)
