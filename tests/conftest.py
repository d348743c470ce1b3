"""Fixtures that several test packages share."""

import shutil

import pytest
from click.testing import CliRunner
from playwright.sync_api import sync_playwright

import smtmwe
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.cli.main import main
from smtmwe.corpus.sources import RawCorpus, find_demo_files, read_corpora
from smtmwe.storage.files import InputFile
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

BROWSER_EXECUTABLE_NAMES = {
    "chromium": ("chromium", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
CHROMIUM_OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]
FIREFOX_CUSTOM_DOWNLOAD_DIRECTORY = 2
"""The value of `browser.download.folderList` that enables `browser.download.dir`."""


@pytest.fixture(scope="session")
def shared_directory(pytestconfig):
    """The directory `../shared`, with corpora and reference outputs. Skips the test without it."""
    directory = pytestconfig.invocation_params.dir.parent / "shared"
    if not (directory / "reference").is_dir():
        pytest.skip("needs the corpora and reference outputs in ../shared")
    return directory


@pytest.fixture(scope="session")
def moses_reference_directory(shared_directory):
    """The output of each training stage of a small English-German Moses model."""
    return shared_directory / "reference/moses/small"


@pytest.fixture(scope="session")
def moses_reference_bitext(moses_reference_directory):
    """The tokenized training corpus of the reference model."""
    source_lines = InputFile.from_path(moses_reference_directory / "train.en").read_lines()
    target_lines = InputFile.from_path(moses_reference_directory / "train.de").read_lines()
    return Bitext(
        TokenizedCorpus.from_lines(source_lines), TokenizedCorpus.from_lines(target_lines)
    )


@pytest.fixture(scope="session")
def moses_reference_alignment(moses_reference_directory):
    """The symmetrized word alignment of `moses_reference_bitext`."""
    file = InputFile.from_path(moses_reference_directory / "train.grow-diag-final-and")
    return WordAlignment.from_lines(file.read_lines())


@pytest.fixture
def create_input_file():
    """A function that returns an in-memory `InputFile` with a `name` and `text` (str or bytes)."""

    def create_file(name, text):
        return InputFile(name, text if isinstance(text, bytes) else text.encode())

    return create_file


@pytest.fixture(scope="session")
def invoke_cli():
    """A function that runs `smtmwe` in this process, and asserts that it exits with `status`.

    It returns standard output if `status` is 0, and standard error otherwise.
    """

    def invoke_command(*arguments, stdin=None, status=0):
        command_line = [str(argument) for argument in arguments]
        result = CliRunner().invoke(main, command_line, input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    return invoke_command


@pytest.fixture(scope="session")
def demo_pairs():
    """The demo corpus's non-empty English-Spanish sentence pairs, which need no `../shared`."""
    corpus = RawCorpus.concatenate_corpora(read_corpora(find_demo_files("es"), "en", "es"))
    pairs = zip(corpus.source, corpus.target, strict=True)
    return [(source, target) for source, target in pairs if source and target]


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """A finished run on the demo corpus, in a directory whose name needs shell quoting."""
    return smtmwe.run(out=tmp_path_factory.mktemp("runs") / "my run (1)", runs=2, jobs=2)


@pytest.fixture(scope="session")
def download_directory(tmp_path_factory):
    """The directory in which the browsers of `create_page` save downloads."""
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def create_page(request, download_directory):
    """A function that opens a page, for each browser. Firefox is driven through WebDriver BiDi."""
    browser_name = request.param
    executable_paths = (shutil.which(name) for name in BROWSER_EXECUTABLE_NAMES[browser_name])
    executable_path = next((path for path in executable_paths if path), None)
    if executable_path is None:
        pytest.skip(f"needs {browser_name} on PATH")
    firefox_preferences = {
        "browser.download.folderList": FIREFOX_CUSTOM_DOWNLOAD_DIRECTORY,
        "browser.download.dir": str(download_directory),
    }
    launch_options = {
        "chromium": {"args": CHROMIUM_OFFLINE_FLAGS},
        "firefox": {"channel": "moz-firefox", "firefox_user_prefs": firefox_preferences},
    }
    with sync_playwright() as playwright:
        browser = getattr(playwright, browser_name).launch(
            executable_path=executable_path,
            downloads_path=download_directory,
            **launch_options[browser_name],
        )
        yield lambda: browser.new_page(viewport={"width": 1280, "height": 800})
        browser.close()
