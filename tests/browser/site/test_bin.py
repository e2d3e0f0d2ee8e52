from playwright.sync_api import expect

from labelpond_web.reviews.comments import add_comment


def test_a_run_goes_to_the_bin_and_comes_back(page, photos, project, owner, finished):
    run = finished(photos, "patsi-cedd")
    add_comment(run, owner, "Worth keeping.")
    page.goto(run.get_absolute_url())
    page.get_by_text("More", exact=True).click()
    page.get_by_role("link", name="Delete run").click()
    expect(page.get_by_role("listitem").last).to_have_text("1 comment")
    page.get_by_role("button", name="Move to the bin").dblclick()
    expect(page.get_by_text("is in the project’s bin")).to_be_visible()

    page.goto(project.get_absolute_url())
    page.get_by_role("link", name="Bin", exact=True).click()
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("Worth keeping.")).to_be_visible()
