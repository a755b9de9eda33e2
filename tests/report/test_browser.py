import pytest
from playwright.sync_api import expect

from amberfw.report.write import write_report
from tests.support.browser import CHROMIUM, chromium
from tests.support.reports import MARKUP, run_with_trials

pytestmark = [pytest.mark.live, pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")]
expect.set_options(timeout=60_000)
SHOWN = MARKUP.replace("\u202e", r"\u202e")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home = tmp_path_factory.mktemp("runs")
    same = {"model": "fake", "suites": {"a&b #1": "loop_live"}}
    scores = {"fizz": [100, 20, 100], "a&b #1": [None, 100, 100]}
    hostile = {"name": f"=1+1{MARKUP}" * 3, "harness": MARKUP, "outputs": ["x" * 400_000]}
    runs = [
        run_with_trials(home / "hostile", scores, MARKUP, **hostile, **same),
        run_with_trials(home / "off", scores, "Said without.", **same),
        run_with_trials(home / "on", scores, "Said with.", kit="chiron", **same),
    ]
    return write_report(runs, home).as_uri()


@pytest.fixture
def page(browser, address):
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: r.url.startswith((address, "data:")) or faults.append(r.url))
    page.goto(address)
    yield page
    page.close()
    assert not faults


def cell(page, scenario, run):
    headings = page.locator(".matrix thead th").all_text_contents()[1:]
    column = next(place for place, heading in enumerate(headings) if heading.endswith(run))
    return page.locator(".matrix tr", has_text=scenario).locator("a").nth(column)


def test_a_models_markup_is_shown_and_never_run(page):
    cell(page, "fizz", "evil").click()
    for part, holder in [("Trajectory", ".answer"), ("Checks", ".event"), ("Diff", ".diff")]:
        page.get_by_role("button", name=part).click()
        expect(page.get_by_role("button", name=part)).to_have_attribute("aria-pressed", "true")
        expect(page.locator(f".pane {holder}")).to_contain_text(SHOWN)
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_what_is_cut_is_said(page):
    cell(page, "fizz", "evil").click()
    expect(page.locator(".pane .notice")).to_contain_text("hostile/trials/fizz/1")
    page.get_by_text("partly cut").click()
    expect(page.locator(".cut")).to_contain_text("characters cut from this page")


def test_the_keyboard_opens_a_trial_and_comes_back(page):
    link = cell(page, "fizz", "v4")
    link.focus()
    page.keyboard.press("Enter")
    expect(page.locator(".pane h3")).to_contain_text("20 of 100 failed")  # the first failure
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".pane")).to_contain_text("did not hold")
    page.keyboard.press("Escape")
    expect(link).to_be_focused()
    expect(page.locator("#viewer")).to_be_hidden()


def test_two_runs_stand_side_by_side_and_the_address_keeps_them(page):
    cell(page, "a&b #1", "v4").click()
    expect(page.locator(".pane article")).to_contain_text("The server is unreachable")
    page.get_by_label("Side by side with").select_option(label="fake / v4 + chiron")
    page.locator("#pane-1").get_by_label("Trial 2, passed").click()
    for _ in range(2):
        expect(page.locator(".pane .answer pre")).to_have_text(
            ["Said without. (0)", "Said with. (2)"]
        )
        page.reload()
    left, right = (page.locator(f"#pane-{side}").bounding_box() for side in (0, 1))
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"] + 1


@pytest.mark.parametrize("width", [340, 1400])
def test_nothing_spills_over_the_side(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    cell(page, "fizz", "evil").click()
    assert page.locator(".pane").evaluate("pane => pane.scrollWidth <= pane.clientWidth")


def test_it_follows_the_dark_scheme(page):
    def brightness(scheme):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0])

    assert brightness("dark") < 50 < 200 < brightness("light")
