"""Downloading corpora from OPUS (Tiedemann 2012) into the user's cache directory."""

import hashlib
import re
import shutil
import zipfile
from pathlib import Path

import platformdirs
from xopen import xopen

from smtmwe.errors import UserError
from smtmwe.storage.temporary_directory import create_temporary_directory
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import format_language_code
from smtmwe.workflow.progress import log_progress

OPUS_PREFIX = "opus:"
_CORPUS_NAME_PATTERN = re.compile(
    rf"{OPUS_PREFIX}(?P<corpus>\w[\w.-]*)(?:[/\\](?P<version>\w[\w.-]*))?"
)
_REQUEST_TIMEOUT_SECONDS = 60
_DOWNLOAD_CHUNK_BYTES = 1 << 20


def get_download_directory() -> Path:
    """Return the directory that holds all downloaded corpora."""
    return platformdirs.user_cache_path("smtmwe") / "opus"


def fetch_opus_corpus(name: str, source_language: str, target_language: str, api_url: str) -> Path:
    """Return a directory with a `train` file for `source_language` and one for `target_language`.

    `name` is `opus:CORPUS` or `opus:CORPUS/VERSION`. Unless the corpus is cached, it is downloaded
    through the OPUS API at `api_url`.
    """
    match = _CORPUS_NAME_PATTERN.fullmatch(name)
    if not match:
        raise UserError(f"{name} is not the name of an OPUS corpus. Write it as in opus:DGT.")
    version = match["version"] or "latest"
    language_pair = LanguagePair(source_language, target_language)
    first_language, second_language = sorted(map(_to_opus_language_code, language_pair))
    server_hash = hashlib.sha256(api_url.encode()).hexdigest()[:8]
    download_directory = get_download_directory()
    directory_name = "-".join([match["corpus"], version, *sorted(language_pair), server_hash])
    corpus_directory = download_directory / directory_name
    if corpus_directory.is_dir():
        return corpus_directory

    query = {
        "corpus": match["corpus"],
        "source": first_language,
        "target": second_language,
        "version": version,
        "preprocessing": "moses",
    }
    download_directory.mkdir(parents=True, exist_ok=True)
    with create_temporary_directory(download_directory) as temporary_directory:
        zip_path = temporary_directory / "zip"
        extracted_directory = temporary_directory / "corpus"
        _download_zip_file(api_url, query, zip_path)
        _extract_training_files(zip_path, language_pair, extracted_directory, name)
        if not corpus_directory.is_dir():  # Otherwise another run finished the download first.
            extracted_directory.rename(corpus_directory)
    return corpus_directory


def _to_opus_language_code(language_code: str) -> str:
    """Return `language_code` as OPUS writes it, for example `pt_BR`."""
    return format_language_code(language_code, "_")


def _list_query_variants(query: dict[str, str]) -> list[dict[str, str]]:
    """Return `query`, and its variant for the corpora that write `pt_br` in place of `pt_BR`."""
    first_language, second_language = sorted([query["source"].lower(), query["target"].lower()])
    lowercase_query = query | {"source": first_language, "target": second_language}
    return [query] if lowercase_query == query else [query, lowercase_query]


def _download_zip_file(api_url: str, query: dict[str, str], output_path: Path) -> None:
    """Save to `output_path` the first corpus that the API at `api_url` lists for `query`."""
    import requests

    try:
        for query_variant in _list_query_variants(query):
            response = requests.get(api_url, query_variant, timeout=_REQUEST_TIMEOUT_SECONDS)
            response.raise_for_status()
            if corpora := response.json()["corpora"]:
                break
        else:
            raise UserError(
                f"OPUS has no {query['corpus']} ({query['version']}) for "
                f"{query['source']}-{query['target']}. Check the letter case of the name, and the "
                "source and target languages."
            )
        zip_url = corpora[0]["url"]
        log_progress(f"Downloading {zip_url}")
        with requests.get(zip_url, stream=True, timeout=_REQUEST_TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            with output_path.open("wb") as stream:
                stream.writelines(response.iter_content(_DOWNLOAD_CHUNK_BYTES))
    except (requests.RequestException, LookupError, TypeError) as error:
        raise UserError(f"Cannot download from {api_url}: {error}. Try again later.") from None


def _extract_training_files(
    zip_path: Path, language_pair: LanguagePair, output_directory: Path, corpus_name: str
) -> None:
    """Write `train.LANGUAGE.gz` for both languages into the new `output_directory`."""
    output_directory.mkdir()
    try:
        with zipfile.ZipFile(zip_path) as zip_file:
            for language_code in language_pair:
                suffix = f".{_to_opus_language_code(language_code)}".lower()
                # This raises a ValueError unless exactly one member matches.
                (member_name,) = (
                    name for name in zip_file.namelist() if name.lower().endswith(suffix)
                )
                output_path = output_directory / f"train.{language_code}.gz"
                with (
                    zip_file.open(member_name) as input_stream,
                    xopen(output_path, "wb", compresslevel=1, threads=0) as output_stream,
                ):
                    shutil.copyfileobj(input_stream, output_stream)
    except zipfile.BadZipFile, ValueError:
        raise UserError(f"The download of {corpus_name} lacks a language, or is damaged.") from None
