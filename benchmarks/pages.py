"""How long the HTML reports take to open in headless Chromium, and how large they are."""

import importlib
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

import history
from rig import Result, Rig, RigError, call

LIMIT_SECONDS = 2
LIMIT_MEGABYTES = 10

# The page draws before its load event. The second frame begins once the first has been painted.
UNTIL_PAINTED = """
const done = arguments[0];
requestAnimationFrame(() => requestAnimationFrame(() =>
  done(document.body.dataset.drawn ? performance.now() : null)));
"""


def seconds_to_open(page: Path) -> float:
    """From the start of navigation until it is painted, in a new browser with nothing cached."""
    driver = shutil.which("chromedriver")
    try:
        webdriver = importlib.import_module("selenium.webdriver")
    except ImportError:
        driver = None
    if not driver:
        raise RigError("this needs chromium-driver, and a Python that has selenium")
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1280,900"):
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    service = webdriver.chrome.service.Service(driver)
    with webdriver.Chrome(service=service, options=options) as browser:
        browser.get(page.as_uri())
        milliseconds = browser.execute_async_script(UNTIL_PAINTED)
    if milliseconds is None:
        raise RigError(f"the script of {page} failed")
    return float(milliseconds) / 1000


def measure(what: str, page: Path, runs: int) -> Result:
    seconds = statistics.median(seconds_to_open(page) for _ in range(runs))
    megabytes = page.stat().st_size / 1e6
    return Result(
        what,
        f"opens in {seconds:.2f} s, {megabytes:.1f} MB",
        f"{LIMIT_SECONDS} s, {LIMIT_MEGABYTES} MB",
        seconds < LIMIT_SECONDS and megabytes < LIMIT_MEGABYTES,
    )


def comparison(rig: Rig, runs: int) -> Iterator[Result]:
    """Opening a comparison of 10,000 rows, with their raw pairs, in Chromium."""
    store = rig.new_folder("html")
    rows = rig.scaled(10_000)
    call([rig.benchmark("html"), store, str(rows)])
    page = store / "compare.html"
    options = ["--store", str(store), "--format", "html", "-o", str(page)]
    call([rig.irfarm, "compare", "base", "head", *options], accept=(0, 1))
    yield measure(f"a comparison of {rows} rows", page, runs)


def year(rig: Rig, runs: int) -> Iterator[Result]:
    """Opening the history of 365 nights of 1,000 series in Chromium."""
    store, commits = history.copy_of_year(rig)
    page = store / "history.html"
    call([rig.irfarm, "history", "--store", store, "--format", "html", "-o", page])
    yield measure(f"a history of {len(commits)} nights", page, runs)
