import pytest

from support import browser


@pytest.fixture(scope="session")
def driver(tmp_path_factory):
    with browser.start(tmp_path_factory.mktemp("chromium")) as started:
        yield started


@pytest.fixture
def page(driver):
    """Makes a report and opens it. The test fails if a script does."""
    yield lambda *arguments, **options: browser.Page(driver, *arguments, **options)
    assert driver.get_log("browser") == []
