"""`report.html`, in real browsers."""

import base64
import re
import zlib

import pytest

import smtmwe

HORIZONTAL_OVERFLOW_SCRIPT = "element => element.scrollWidth - element.clientWidth"
VERTICAL_OVERFLOW_SCRIPT = "element => element.scrollHeight - element.clientHeight"


@pytest.fixture
def open_page(create_page):
    """A function that opens a report. A console message, error or extra request fails the test."""
    page = create_page()
    errors = []

    def record_unexpected_request(request):
        if not (request.url.startswith("data:") or request.is_navigation_request()):
            errors.append(request.url)

    def load_page(path):
        page.goto(path.as_uri())
        page.wait_for_selector(".card")
        return page

    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", record_unexpected_request)
    yield load_page
    page.close()
    assert errors == []


@pytest.fixture
def demo_page(open_page, demo_run):
    return open_page(demo_run.folder / "report.html")


@pytest.fixture
def comparison_page(open_page, tmp_path):
    """The page of three systems on 150 sentences. They differ only on the first two."""
    shared_lines = [f"line {index} of Rubí’s text" for index in range(148)]
    first_lines_by_file = {
        "reference": ["he turned the light off", "a red car"],
        "a": ["he turned the light off", "a car blue"],
        "b": ["he turned the light off", "a red cars"],
        "c": ["the light he lit", "a red car"],
    }
    for file_name, first_lines in first_lines_by_file.items():
        (tmp_path / file_name).write_text("\n".join(first_lines + shared_lines) + "\n", "utf-8")
    mwe_path = tmp_path / "mwes.tsv"
    mwe_path.write_text("1\tapagó\tturned off\tverbal\n2\tcoche rojo\tred car\tterm\n", "utf-8")
    output_paths = {name: tmp_path / name for name in "abc"}
    report = smtmwe.compare(output_paths, tmp_path / "reference", mwe_test=mwe_path)
    smtmwe.write_page(report, tmp_path / "page.html")
    return open_page(tmp_path / "page.html")


def enable_media_rules(page, keyword):
    """Apply the CSS rules whose media query has `keyword`. Firefox cannot emulate a medium."""
    rule_count = page.evaluate(
        """keyword => [...document.styleSheets[0].cssRules]
            .filter(rule => rule.media?.mediaText.includes(keyword))
            .map(rule => rule.media.mediaText = "all").length""",
        keyword,
    )
    assert rule_count > 0


def get_texts(page, selector):
    return [text.strip() for text in page.locator(selector).all_inner_texts()]


def get_card_title_numbers(page, label):
    """Return the number that follows `label` in the title of each sentence card."""
    titles = get_texts(page, ".card h3")
    return [float(re.search(rf"{label} (\S+)", title)[1]) for title in titles]


def download_dictionary(page, download_directory):
    """Click the download button, and return the path of the new file."""
    existing_paths = set(download_directory.iterdir())
    page.click("#download")
    for _ in range(100):  # Polls, because Firefox emits no download event.
        page.wait_for_timeout(100)
        new_paths = set(download_directory.iterdir()) - existing_paths
        if new_paths and all(map(is_download_complete, new_paths)):
            break
    (path,) = new_paths
    return path


def is_download_complete(path):
    return path.suffix in ("", ".tsv") and path.stat().st_size > 0


def test_page_shows_title_conclusion_and_ranking_without_directory_paths(demo_page, demo_run):
    assert demo_page.title() == "smtmwe report: English to Spanish, my run (1)"
    assert demo_page.inner_text("#verdict") == demo_run.report.conclusion
    assert {"baseline", "dual-table", "chrF", "TER", "MWE %"} <= set(get_texts(demo_page, "dt"))
    bleu_scores = list(map(float, get_texts(demo_page, "#scores td:nth-child(2)")))
    assert bleu_scores == sorted(bleu_scores, reverse=True)
    embedded_json = zlib.decompress(base64.b64decode(demo_page.text_content("#data"))).decode()
    assert str(demo_run.folder.parent) not in demo_page.content() + embedded_json


def test_search_ignores_accents_and_matches_its_box_after_back_navigation(comparison_page):
    comparison_page.fill("#cards-filter", "147 OF rubi's")
    assert comparison_page.inner_text("#cards-count").startswith("1 of 150 sentences")
    comparison_page.goto("about:blank")
    comparison_page.evaluate("setTimeout(() => history.back())")
    comparison_page.wait_for_timeout(2000)  # Firefox restores the page with no navigation event.
    query, count_label = comparison_page.evaluate(
        "[window['cards-filter'].value, window['cards-count'].innerText]"
    )
    assert count_label.startswith("1 of" if query else "150 of")


def test_winner_filter_excludes_ties_among_the_compared_systems(comparison_page):
    comparison_page.select_option("#winner", label="a")
    assert get_texts(comparison_page, ".card") == []
    comparison_page.select_option("#first", label="a")
    comparison_page.select_option("#second", label="c")
    row_labels = get_texts(comparison_page, ".card .row-label")
    assert [label.split(" ·")[0] for label in row_labels] == ["reference", "a", "c"]
    assert get_texts(comparison_page, ".card ins") == ["lit"]
    assert get_texts(comparison_page, ".card del") == ["turned", "off"]
    assert get_texts(comparison_page, ".card .mwe") == ["turned", "off"] * 2


def test_mwe_table_has_a_grade_for_each_system(comparison_page):
    actual = [row.split() for row in get_texts(comparison_page, "#expressions tbody tr")]
    expected = [
        ["apagó", "turned", "off", "verbal", "1", "✓", "✓", "✗"],
        ["coche", "rojo", "red", "car", "term", "2", "✗", "≈", "✓"],
    ]
    assert actual == expected


def test_card_controls_change_the_order_and_show_phrase_origins(demo_page):
    deviations = get_card_title_numbers(demo_page, "deviation")
    assert deviations == sorted(deviations, reverse=True)
    demo_page.check("#origins")
    assert demo_page.locator(".card").first.locator(".origins").count() == 2
    demo_page.select_option("#order", "line")
    assert get_card_title_numbers(demo_page, "line") == list(range(1, 26))


def test_dictionary_can_be_expanded_searched_and_downloaded(
    demo_page, demo_run, download_directory
):
    for _ in range(3):
        demo_page.click("#entries-more")
    assert demo_page.locator("#entries tbody tr").count() > 200
    demo_page.fill("#entries-filter", "content type")
    assert "tipo de contenido" in demo_page.inner_text("#entries")
    assert "content type" in get_texts(demo_page, ".example")[0].lower()
    lines = download_dictionary(demo_page, download_directory).read_text("utf-8").splitlines()
    assert len(lines) == 1 + len(demo_run.report.details.dictionary_rows)


def test_layout_does_not_overflow_on_desktop_mobile_or_print(demo_page):
    score_table = demo_page.locator("#scores .scroll")
    assert score_table.evaluate(HORIZONTAL_OVERFLOW_SCRIPT) == 0

    demo_page.set_viewport_size({"width": 390, "height": 700})
    assert demo_page.locator("html").evaluate(HORIZONTAL_OVERFLOW_SCRIPT) == 0
    score_table.evaluate("element => element.scrollTo(999, 0)")
    assert score_table.locator("td").first.bounding_box()["x"] >= 0

    demo_page.set_viewport_size({"width": 680, "height": 700})
    enable_media_rules(demo_page, "print")
    assert score_table.evaluate(HORIZONTAL_OVERFLOW_SCRIPT) == 0
    assert demo_page.locator("#cards").evaluate(VERTICAL_OVERFLOW_SCRIPT) == 0


def test_dark_color_scheme_has_a_dark_background(demo_page):
    enable_media_rules(demo_page, "dark")
    background_color = demo_page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background_color))) < 64


def test_markup_in_sentences_and_system_names_is_escaped(open_page, tmp_path):
    markup = "</script><script>document.title='x'</script> <img src=x> {{ 7 * 7 }}"
    for file_name, text in {"reference": markup, "a": markup, "b": "other"}.items():
        (tmp_path / file_name).write_text(text)
    output_paths = {"<b>a</b>": tmp_path / "a", "$b^$": tmp_path / "b"}
    report = smtmwe.compare(output_paths, tmp_path / "reference")
    smtmwe.write_page(report, tmp_path / "page.html")
    page = open_page(tmp_path / "page.html")
    assert markup in page.inner_text(".card")
    assert page.title() == "smtmwe report"
    assert page.locator("b").count() == 0
