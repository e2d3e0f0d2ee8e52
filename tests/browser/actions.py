"""What a user does, in terms of what they see."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PASSWORD = "lily pad 42"


def sign_up(page, link, name):
    """Ends on the project's page."""
    page.goto(link)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    expect(page.get_by_role("navigation", name="Project")).to_be_visible()


def upload(page, archive, kind):
    """Ends on the new dataset's page, once it is imported."""
    page.get_by_role("navigation", name="Breadcrumb").get_by_role("link").first.click()
    page.get_by_role("link", name="Upload a dataset").click()
    expect(page.get_by_role("heading", name="Drop files")).to_be_visible()
    page.get_by_label("Choose files").set_input_files(archive)
    expect(page.get_by_label("It holds")).to_have_value(kind)
    confirm_preview(page)


def confirm_preview(page):
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("No runs yet")).to_be_visible()


def open_dataset(page):
    page.get_by_role("navigation", name="Breadcrumb").get_by_role("link").nth(1).click()


def launch(page, preset, **settings):
    """From any page within a dataset. Ends on the run's page, once it is done."""
    open_dataset(page)
    page.get_by_role("link", name="New run").click()
    page.locator(f"input[name=preset][value={preset}]").check()
    expect(page.locator("input[name=settings-of]")).to_have_value(preset)
    page.get_by_text("Parameters", exact=True).click()
    for key, value in settings.items():
        page.get_by_label(key, exact=True).fill(str(value))
    page.get_by_role("button", name="Launch", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Done")


def compare_all(page):
    open_dataset(page)
    expect(page.get_by_role("button", name="Compare selected")).to_be_visible()
    for box in page.get_by_role("checkbox", name="Compare").all():
        box.check()
    page.get_by_role("button", name="Compare selected").click()


def expect_charts(page):
    expect(page.locator(".chart .main-svg").first).to_be_visible()
    expect(page.locator(".chart .js-plotly-plot")).to_have_count(page.locator(".chart").count())


def check(page):
    """No serious accessibility fault, and no sideways scrolling at a tablet's width."""
    page.wait_for_load_state("networkidle")
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert not [(each["id"], each["nodes"][0]["html"]) for each in serious], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def click(page, name, role="link"):
    page.get_by_role(role, name=name).first.click()
    page.wait_for_load_state()
