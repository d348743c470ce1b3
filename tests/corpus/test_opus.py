"""The language codes of OPUS requests."""

import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from xopen import xopen

from smtmwe.corpus import opus


@pytest.fixture(params=["pt_BR", "pt_br"])
def api_url(request, tmp_path, monkeypatch):
    """A loopback OPUS API whose only corpus has Brazilian Portuguese under one spelling."""
    monkeypatch.setattr(opus, "get_download_directory", lambda: tmp_path)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    opus_code = request.param
    zip_buffer = io.BytesIO()
    with zipfile.ZipFile(zip_buffer, "w") as archive:
        archive.writestr(f"TED.en-{opus_code}.en", "Yes\n")
        archive.writestr(f"TED.en-{opus_code}.{opus_code}", "Sim\n")

    class OpusHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            corpora = [{"url": f"{base_url}/zip"}] if f"target={opus_code}" in self.path else []
            api_response = json.dumps({"corpora": corpora}).encode()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(zip_buffer.getvalue() if self.path == "/zip" else api_response)

    with ThreadingHTTPServer(("127.0.0.1", 0), OpusHandler) as server:
        base_url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield f"{base_url}/api"
        server.shutdown()


def test_region_is_found_in_either_letter_case(api_url):
    corpus_directory = opus.fetch_opus_corpus("opus:TED", "en", "pt-BR", api_url)
    with xopen(corpus_directory / "train.pt-BR.gz") as stream:
        assert stream.read() == "Sim\n"
