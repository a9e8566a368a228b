"""What a provider's failure means: one row refused, a setting to leave out, a wait, or the end of the run."""

import json
import re
from collections.abc import Iterable
from typing import Any

SPENT = re.compile(
    r"insufficient[_ ](?:\w+ )?(?:quota|balance|credits?|funds)|(?:credit )?balance (?:is )?(?:too low|insufficient"
    r"|spent|exhausted|not enough)|out of credits?|exceeded_current_quota|billing_(?:hard_limit|not_active)"
    r"|余额不足|欠费|per[_ -]?day|\b[RT]PD\b|daily (?:\w+ )?(?:quota|limit)|(?:usage|spend(?:ing)?) limits?\b",
    re.I,
)
NO_ACCESS = re.compile(
    r"model_not_found|model_decommissioned|invalid[_ ]model|unknown model|not a valid model|model not (?:exist|found)"
    r"|model\b[^.]{0,120}\bdoes not exist|API key not valid|API_KEY_INVALID",
    re.I,
)
FILTERED = re.compile(
    r"content[_ ](?:filter|policy|management policy|exists risk)|moderation|\bflagged\b|ResponsibleAIPolicy"
    r"|data_inspection_failed|PROHIBITED_CONTENT|'refusal'",
    re.I,
)
UNSUPPORTED = re.compile(
    r"unsupported|not support|unknown|unrecogni[sz]ed|unexpected|not permitted|not allowed|deprecated", re.I
)
OTHER_NAMES = {
    "response_format": "response_?format|schema|enum",
    "output_config": "output_config|schema|effort",
    "reasoning_effort": "reasoning.effort|thinking",
}
LASTING = (401, 402, 403, 404, 405, 410)


def is_filtered(status: int, said: str) -> bool:
    return status in (400, 403, 422, 451) and bool(FILTERED.search(said))


def ends_the_run(status: int, said: str) -> bool:
    return status in LASTING or status < 500 and bool(SPENT.search(said) or NO_ACCESS.search(said))


def refused_setting(status: int, said: str, sent: Iterable[str]) -> str | None:
    """Return the setting that the error names first. The cap counts only if the server knows it by another name."""
    places = {
        name: found.start()
        for name in sent
        if (found := re.search(rf"(?<![a-z])(?:{OTHER_NAMES.get(name, name)})\b", said, re.I))
        and (name != "max_tokens" or UNSUPPORTED.search(said))
    }
    return min(places, key=places.__getitem__) if places and status in (400, 422) else None


def _error_status(content: bytes) -> int | None:
    """Return the status of an error that came in the body of a 200, as OpenRouter and other gateways send it."""
    try:
        body = json.loads(content)
        if not (error := body["error"]) or body.get("choices"):
            return None
    except (ValueError, LookupError, TypeError):
        return None
    code = str(error.get("code") or error.get("status")) if isinstance(error, dict) else ""
    if re.fullmatch(r"[45]\d\d", code):
        return int(code)
    is_lasting = (
        any(kind.search(str(error)) for kind in (SPENT, NO_ACCESS, FILTERED)) or "invalid" in str(error).lower()
    )
    return 400 if is_lasting else 502


def tell_the_sdk(response: Any) -> None:
    """Correct a response before the SDK reads it, so that it retries what will pass and nothing else."""
    content = response.read()
    if response.status_code == 200 and b'"error"' in content:
        response.status_code = _error_status(content) or 200
    if response.status_code == 429 and SPENT.search(content.decode(errors="replace")):
        response.headers["x-should-retry"] = "false"
