"""Opens irfarm's pages in one headless Chromium, which can resolve no name."""

import json
import shutil

import pytest

CSS = "css selector"
# As WebDriver names them.
ENTER, HOME, LEFT = "\ue007", "\ue011", "\ue012"


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    driver = shutil.which("chromedriver") or pytest.skip("chromedriver is not installed")
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = webdriver.chrome.service.Service(driver)
    with webdriver.Chrome(service=service, options=options) as each:
        each.get("about:blank")
        each.get_log("performance")
        yield each


class Viewer:
    def __init__(self, browser, farm):
        self.browser = browser
        self.farm = farm
        self.opened = set()
        self.resize(1280)

    def resize(self, width):
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def open(self, path, scripts=True):
        self.browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        path.read_bytes().decode()
        self.opened.add(path.as_uri())
        self.browser.get(path.as_uri())
        assert len(self.all("body[data-drawn]")) == scripts, self.browser.get_log("browser")

    def show(self, *arguments, status=0, scripts=True):
        path = self.farm.root / f"page{len(self.opened)}.html"
        self.farm.cli(*arguments, "--format", "html", "-o", path, status=status)
        self.open(path, scripts)

    def all(self, selector):
        return self.browser.find_elements(CSS, selector)

    def text(self, selector):
        return self.browser.find_element(CSS, selector).text

    def section(self, title):
        return self.browser.find_element("xpath", f"//section[h2='{title}']")

    def titles(self):
        return [each.text for each in self.all("section > h2")]

    def cells(self, within, selector="tbody tr"):
        script = """return [...arguments[0].querySelectorAll(arguments[1])].map(
            (row) => [...row.cells].map((cell) => cell.innerText.trim()))"""
        return self.browser.execute_script(script, within, selector)

    def open_everything(self):
        """What is drawn only on demand must work too."""
        self.browser.execute_async_script("""
            document.querySelectorAll("details").forEach((each) => (each.open = true));
            document.querySelectorAll("button.open[aria-expanded=false]").forEach((b) => b.click());
            requestAnimationFrame(() => setTimeout(arguments[0]));""")
        drawn = self.browser.execute_script("return document.querySelector('main').innerHTML")
        assert not [word for word in ("NaN", "undefined", "null", "Infinity") if word in drawn]

    def links(self):
        return {each.get_attribute("href") for each in self.all("main a")}


@pytest.fixture
def viewer(browser, farm):
    """Fails a test whose pages wrote to the console, or asked for anything."""
    each = Viewer(browser, farm)
    yield each
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    assert browser.get_log("browser") == []
    sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
    assert {event["params"]["request"]["url"] for event in sent} - {"data:,"} == each.opened
