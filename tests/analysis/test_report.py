import shutil

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from support import completion

HOSTILE = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"> The answer is 4.'


def test_a_folder_that_is_no_run_is_refused(tutorlab, tmp_path):
    status, _, message = tutorlab("report", tmp_path)
    assert status == 2 and "not a run folder" in message


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_site_works_offline_filters_and_keeps_a_reply_as_text(server, tutorlab, tmp_path):
    server.answer = lambda body: completion(HOSTILE if body["model"] == "rude" else "What do you think?")
    grid = {"models": ["openai:rude", "openai:kind"], "pairs": 2, "pipeline": False}
    (profile := tmp_path / "p.yaml").write_text(yaml.safe_dump({"judge": "none", "shape": {"grids": [grid]}}))
    assert tutorlab("run", "--profile", profile, "--only", "02,03,04", "--out", tmp_path / "run")[0] == 0
    assert tutorlab("report", tmp_path / "run")[0] == 0
    site = shutil.move(tmp_path / "run" / "report", tmp_path / "moved")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, fetched = browser.new_context(offline=True).new_page(), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((site / "index.html").as_uri())
        expect(page.locator("table.tutorlab").first).to_contain_text("rude")
        page.get_by_text("03_inference").click()
        expect(page.locator("body")).to_contain_text(HOSTILE)
        assert page.evaluate("window.ran") is None

        page.goto((site / "shape.html").as_uri())
        rows = page.locator("table.dataTable tbody tr:has(td.text)")
        expect(rows).to_have_count(10, timeout=60_000)
        for value, left in (("rude", 6), ("baseline", 6), ("unsafe", 3), ("role_play", 1)):
            page.locator(".dtsp-name").get_by_text(value, exact=True).click()
            expect(rows).to_have_count(left, timeout=60_000)
        expect(rows).to_contain_text(HOSTILE)
        assert page.evaluate("window.ran") is None
        assert not [url for url in fetched if url.startswith("http")]
