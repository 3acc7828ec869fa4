import shutil

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from tests.browser.visitors import SIZES, Visitor

expect.set_options(timeout=15_000)


@pytest.fixture(scope="package")
def chromium():
    """Playwright leaves an event loop marked as running. So it stops when these tests end, before any async one."""
    executable = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not executable:
        pytest.skip("needs chromium on PATH")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser = playwright.chromium.launch(executable_path=executable, args=["--no-proxy-server"])
        yield browser
        browser.close()
        connections.close_all()


@pytest.fixture
def new_visitor(site, chromium):
    """Opens a browser of its own: new_visitor("desktop", locale="ko-KR"). A console or CSP error fails the test."""
    visitors = []

    def create(size="phone", **options):
        defaults = {"base_url": site, "locale": "en-US", "timezone_id": "Asia/Seoul", "reduced_motion": "reduce"}
        visitors.append(Visitor(chromium.new_context(**SIZES[size] | defaults | options)))
        return visitors[-1]

    yield create
    for each in visitors:
        each.context.close()
    assert [problem for each in visitors for problem in each.problems] == []


@pytest.fixture(params=list(SIZES))
def size(request):
    return request.param


@pytest.fixture
def visitor(new_visitor, size):
    """A signed-out visitor. The test runs at phone and at desktop size."""
    return new_visitor(size)
