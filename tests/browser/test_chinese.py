"""The app as a Chinese reader meets it."""

from playwright.sync_api import expect

from tests.browser.harness import PATIENCE_SECONDS
from tests.browser.steps import button, download, go_to, sees, settle, visit

pytest_plugins = ["tests.browser.shared_app"]


def test_a_chinese_browser_gets_chinese_until_its_reader_chooses_english(browser, site):
    with browser.new_context(locale="zh-CN", viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        page = context.new_page()
        title = page.get_by_role("heading", level=1)
        visit(page, site)
        expect(title).to_have_text("这些标签对吗？")
        expect(page.locator("html")).to_have_attribute("lang", "zh")

        # Callbacks and downloads run outside the page's script.
        go_to(page, "标签")
        button(page, "添加").click()
        button(page, "添加标签").click()
        sees(page, "请填写标签名称。")

        visit(page, site, "runs")
        button(page, "试用演示").click()
        sees(page, "行数占比的变化趋势")
        button(page, "分享").click()
        report = download(page, "下载报告").decode()
        assert '<html lang="zh">' in report
        assert "<h2>标签正确率为" in report and "<h2>下一步做什么</h2>" in report

        page.keyboard.press("Escape")
        page.get_by_text("English", exact=True).click()
        expect(title).to_have_text("What are the true counts?")
        settle(page)
        page.reload()
        expect(title).to_have_text("What are the true counts?")
        expect(page.locator("html")).to_have_attribute("lang", "en")
