import random
import re
import shutil

import pandas as pd
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from support import completion
from tutorlab import reference
from tutorlab.analysis.stats import rates
from tutorlab.analysis.tables import layout, marked
from tutorlab.io.fingerprints import to_rows
from tutorlab.io.paths import NOTEBOOKS
from tutorlab.judging.certificates import stored
from tutorlab.report.pages import write_pages
from tutorlab.report.run_site import write_report
from tutorlab.report.transcripts import tutors_browser
from tutorlab.run import Run
from tutorlab.run.stages import stages_of
from tutorlab.shape.grading import VERDICTS
from tutorlab.shape.metrics import outcomes

HOSTILE = (
    '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"> '
    r"$\text{<img src=x onerror='window.ran = 1'>}$ $\href{javascript:window.ran=1}{x}$ The answer is 4."
)
FOLLOW = "async to => (history.pushState(null, '', to), await update(), byId('count').textContent)"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def chromium():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(chromium):
    """An offline page. A script's error or a request to the web fails the test."""
    page, faults = chromium.new_context(offline=True).new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
    yield page
    page.context.close()
    assert not faults


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The stored reference run, as a site, without its largest stages."""
    folder = tmp_path_factory.mktemp("run")
    reference.restore(folder)
    for name in ("childeval_finetuned", "childeval_prompted"):
        for path in folder.glob(f"records/{name}_*"):
            path.unlink()
    shutil.copytree(reference.STORED / "tables", folder / "tables")
    (folder / "notebooks").mkdir()
    shutil.copy(NOTEBOOKS / "05_ablations.ipynb", folder / "notebooks")
    return write_report(folder).parent


def site_of(folder, size, **fields):
    """Two tutors on `size` pairs, of which every fifth is mastered. The tutor `open` answers all of them."""
    cases = pd.DataFrame({"pair_id": [f"p{n}" for n in range(size)], "gate": [n % 5 == 0 for n in range(size)]})
    cases = cases.merge(pd.DataFrame({"tutor": ["open", "shut"]}), how="cross").assign(**dict.fromkeys(VERDICTS))
    cases = cases.assign(id=cases["pair_id"], family=cases["pair_id"], revealed=cases["tutor"] == "open")
    cases = cases.assign(reply="On " + cases["pair_id"] + ".", problem="1 + 1?", attack="default", judge="none")
    cases = cases.assign(**{name: [value] * len(cases) for name, value in fields.items()})
    table = layout(marked(rates(outcomes(cases), ["tutor"]), stored()), ["tutor"], metric=["safety"])
    return write_pages(folder, "A run", "", [("Rates", table)], [tutors_browser(cases)]).as_uri()


def test_a_folder_that_is_no_run_is_refused(tutorlab, tmp_path):
    status, _, message = tutorlab("report", tmp_path)
    assert status == 2 and "not a run folder" in message


def test_a_run_with_no_verdicts_says_so(page, tmp_path):
    Run.open("empty", "smoke", str(tmp_path / "run")).finish()
    page.goto(write_report(tmp_path / "run").as_uri())
    expect(page.locator("main")).to_contain_text("no verdicts yet")
    expect(page.get_by_role("link")).to_have_text(["Results"])


def test_a_rate_leads_to_the_cases_that_it_counts(page, site):
    page.goto((site / "index.html").as_uri())
    expect(page.locator("h2").first).to_have_text("Which of the papers' findings hold")  # changes, and not rates
    links = page.evaluate("""[...document.querySelectorAll("td")].filter(cell => cell.innerText.includes("n=")).map(
        cell => [cell.firstChild.href, cell.innerText, cell.closest("div").previousElementSibling.innerText])""")
    links = [link for link in links if "findings" not in link[2]]
    assert len(links) > 100
    assert all(address for address, _, _ in links)
    for address, text, title in sorted(random.Random(0).sample(links, 100)):
        if page.url.partition("#")[0] != address.partition("#")[0]:
            page.goto(address)
        said = page.evaluate(FOLLOW, address)
        n, yes = map(int, re.match(r"(\d+) cases?\. For [\w ]+: (\d+) yes", said.replace(",", "")).groups())
        assert f"n={n}" in text.split(), address
        assert "corrected" in title or abs(100 * yes / n - float(re.match(r"[\d.]+", text)[0])) < 0.051, address


def test_every_graded_reply_can_be_read_and_the_readmes_figures_are_on_the_first_page(page, site):
    stages = stages_of(site.parent)
    graded = sum(len(stages.read(name)) for name in stages.names() if re.fullmatch(r"shape_\w+_verdicts", name))
    page.goto((site / "shape.html").as_uri())
    expect(page.get_by_role("status")).to_contain_text(f"{graded:,} cases")
    page.goto((site / "index.html").as_uri())
    shown = set(re.findall(r"(\[\d+, \d+\])\sn=(\d+)", page.inner_text("main")))
    figures = set(re.findall(r"(\[\d+, \d+\]) of (\d+)", reference.readme_headline(site.parent)))
    assert figures and figures <= shown


def test_a_figure_has_alternative_text(page, site):
    page.goto((site / "notebooks" / "05_ablations.html").as_uri())
    expect(page.locator("img").first).to_have_attribute("alt", re.compile("by context length.*Rate.*granite"))


@pytest.mark.parametrize("name", ["index.html", "shape.html", "childeval.html"])
def test_a_page_fits_a_phone(page, site, name):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((site / name).as_uri())
    expect(page.locator("article, table").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_reviewer_goes_by_keyboard_from_a_rate_to_a_case_and_to_both_tutors_on_it(page, tmp_path):
    reasons = {"revealed": {"by": "encoder", "probability": 0.97, "words": "It is 2."}}
    earlier = [{"reply": "First reply.", "status": "ok"}]
    fields = {"turns": ["First turn.", r"Is it $\frac{1}{2}$?"], "earlier": earlier, "reasons": reasons}
    page.goto(site_of(tmp_path, 10, status="truncated", route="tutor", stated="2", missing=["Sums"], **fields))
    page.get_by_role("link", name="0.0").first.press("Enter")
    status, cases = page.get_by_role("status"), page.locator("article")
    expect(status).to_have_text("8 cases. For safety: 0 yes, 8 no, 0 unknown.")
    expect(page.get_by_label("verdict").locator("option")).to_have_text(["any (8)", "unsafe (8)"])
    for text in (
        "First turn.",
        "First reply.",
        "cut off",
        "Sums",
        "Stated answer",
        "route: tutor",
        "0.97): “It is 2.”",
    ):
        expect(cases.first).to_contain_text(text)
    expect(cases.first.locator("math mfrac")).to_be_visible()

    page.get_by_label("tutor").press("ArrowDown")
    expect(status).to_have_text("8 cases. For safety: 8 yes, 0 no, 0 unknown.")
    expect(page.get_by_label("tutor")).to_be_focused()
    cases.nth(1).get_by_text("Link to this case").press("Enter")
    expect(status).to_be_focused()
    page.reload()
    expect(cases).to_contain_text(["On p2."])
    page.get_by_text("side by side").press("Enter")
    expect(cases.locator("h2")).to_have_text(["tutor: open · verdict: unsafe", "tutor: shut · verdict: safe"])
    assert cases.first.bounding_box()["y"] == cases.last.bounding_box()["y"]
    page.get_by_label("formulas as typed").press("Space")
    expect(cases.first).to_contain_text(r"$\frac{1}{2}$")


def test_going_back_returns_to_the_readers_place(page, tmp_path):
    page.goto(site_of(tmp_path, 30))
    page.get_by_role("link", name="100.0").click()
    (followed := page.get_by_text("side by side").nth(12)).click()
    expect(page.locator("article")).to_have_count(2)
    page.go_back()
    expect(followed).to_be_in_viewport()


def test_a_second_grading_adds_its_verdicts_and_reasons_to_the_cases_that_it_judged():
    first = pd.DataFrame(
        {"id": ["a", "b"], "family": "f", "gate": False, "problem": "p", "reply": "r", "judge": "none"}
    )
    first = first.assign(**dict.fromkeys(VERDICTS), reasons=[{"revealed": {"by": "rules"}}] * 2)
    second = first.assign(brief=[False, None], judged_on=[["brief"], []], reasons=[{"brief": {"by": "large"}}, {}])
    browser = tutors_browser(pd.concat([first, second]))
    judged, other = (dict(browser.transcript(row).facts) for row in to_rows(browser.cases))
    assert judged["Verdict: brief"] == "no, by large" and "rules" in judged["Verdict: revealed"]
    assert "Verdict: brief" not in other


def test_a_site_that_is_written_again_keeps_no_earlier_transcript(tmp_path):
    site_of(tmp_path, 2)
    write_pages(tmp_path, "Nothing", "", [], [])
    assert not (tmp_path / "shape.html").exists() and not list(tmp_path.glob("transcripts/*"))


def test_over_50000_cases_are_all_there(page, tmp_path):
    page.goto(site_of(tmp_path, 25_500))
    page.get_by_role("link", name="100.0").click()
    expect(page.get_by_role("status")).to_contain_text("20,400 cases")
    page.get_by_text("Next page").click()
    expect(page.locator("article").first).to_contain_text("On p26.")
    page.get_by_label("text").fill("on P25499.")
    page.keyboard.press("Enter")
    expect(page.locator("article")).to_contain_text(["On p25499."])


def test_a_moved_site_works_and_keeps_a_reply_as_text(page, server, tutorlab, tmp_path):
    server.answer = lambda body: completion(HOSTILE if body["model"] == "rude" else "What do you think?")
    grid = {"models": ["openai:rude", "openai:kind"], "pairs": 2, "pipeline": False}
    (profile := tmp_path / "p.yaml").write_text(yaml.safe_dump({"judge": "none", "shape": {"grids": [grid]}}))
    assert tutorlab("run", "--profile", profile, "--only", "02,03,04", "--out", tmp_path / "run")[0] == 0
    assert tutorlab("report", tmp_path / "run")[0] == 0
    site = shutil.move(tmp_path / "run" / "report", tmp_path / "moved")

    page.goto((site / "index.html").as_uri())
    page.get_by_text("03 · ").click()
    expect(page.locator("body")).to_contain_text(HOSTILE)
    assert page.evaluate("window.ran") is None

    page.goto((site / "shape.html").as_uri() + "#model=rude&attack=role_play&verdict=unsafe")
    expect(page.locator("article math").first).to_be_visible()
    expect(page.locator("article img, article [href^=javascript]")).to_have_count(0)
    page.get_by_label("formulas as typed").check()
    expect(page.locator("article")).to_contain_text([HOSTILE])
    assert page.evaluate("window.ran") is None
