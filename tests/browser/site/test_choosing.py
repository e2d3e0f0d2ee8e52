"""Choices that must outlast going back, sorting and filtering; and pages on a phone."""

from django.urls import reverse
from playwright.sync_api import expect

from labelpond_web.projects.models import Role


def test_the_launch_form_is_the_same_after_going_back(page, photos):
    page.goto(reverse("launch", args=[photos.pk]))
    page.locator("[name=preset][value=patsi-cedd]").check()
    for k in ("3", "4"):
        expect(page.locator("[name=settings-of]")).to_have_value("patsi-cedd")
        page.locator("main details").evaluate("(fold) => { fold.open = true }")
        page.get_by_label("k", exact=True).fill(k)
        page.get_by_role("button", name="Launch", exact=True).dblclick()
        expect(page.get_by_role("heading", level=1)).to_contain_text(f"patsi-cedd k={k}")
        page.go_back()
    assert photos.runs.count() == 2


def test_ticks_outlast_sorting_and_filtering_and_menus_fit_a_phone(page, photos, finished):
    runs = [finished(photos, preset) for preset in ("frequency", "patsi-cedd")]
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(photos.get_absolute_url())
    for menu in page.locator("details.menu").all():
        menu.locator("summary").click()
        expect(menu.locator("> div > *").first).to_be_in_viewport(ratio=1)
        menu.locator("summary").click()
    crumb = page.get_by_role("navigation", name="Breadcrumb").get_by_role("link").last
    assert crumb.evaluate("(link) => link.scrollWidth <= link.clientWidth")

    page.get_by_label("Compare frequency").check()
    page.get_by_role("link", name="mAP", exact=True).click()
    expect(page.get_by_label("Compare frequency")).to_be_checked()
    page.get_by_label("Filter runs").fill("patsi")
    expect(page.get_by_label("Compare frequency")).to_have_count(0)
    page.get_by_label("Compare patsi-cedd").check()
    page.get_by_role("button", name="Compare selected").click()
    page.wait_for_url(f"**/compare/?run={runs[0].pk}&run={runs[1].pk}")


def test_a_member_is_removed_only_after_a_question(page, project, member):
    membership = member(Role.REVIEWER).memberships.get()
    page.goto(reverse("members", args=[project.pk]))
    row = page.get_by_role("row").filter(has=page.get_by_label("Role of reviewer"))
    page.evaluate("() => { window.confirm = (text) => { window.asked = text; return false; }; }")
    row.get_by_role("button", name="Remove").click()
    assert page.evaluate("window.asked").startswith("Remove reviewer")
    page.reload()
    page.expected += ["Remove reviewer"]
    row.get_by_role("button", name="Remove").click()
    expect(row).to_have_count(0)
    assert membership not in project.memberships.all()
