"""Loading and packing Hugging Face models, given by hub name or by directory.

Weights are read only from safetensors files, and code that comes with a model is never run.
"""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers
from transformers.utils import cached_file

from smtmwe.errors import UserError
from smtmwe.neural.device import get_device
from smtmwe.neural.networks.base import PooledMaskDropout
from smtmwe.storage.archive import FileAttachment, compute_directory_digest
from smtmwe.storage.temporary_directory import create_temporary_directory

_DATA_FILE_SUFFIXES = (".json", ".safetensors", ".model", ".spm", ".txt", ".jinja")
"""Only these files are packed and unpacked, which excludes pickles and Python modules."""
_SAFETENSORS_FILE_NAMES = ("model.safetensors", "model.safetensors.index.json")
_CONVERSION_SCRIPT = (
    "import sys, transformers as t; _, name, out = sys.argv; "
    "t.{auto_class}.from_pretrained(name, use_safetensors=False).save_pretrained(out); "
    "t.AutoTokenizer.from_pretrained(name).save_pretrained(out)"
)

# Otherwise Transformers asks a service on the hub to convert a model that has no safetensors.
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass(frozen=True)
class PretrainedModelReference:
    """Identifies one version of a Hugging Face model."""

    name: str
    version: str
    """The hub's commit or the directory's digest. A change invalidates the cached steps."""

    @classmethod
    def from_name(cls, name: str) -> PretrainedModelReference:
        """Return a reference to the current version of `name`, a hub name or a directory."""
        if Path(name).is_dir():
            return cls(name, compute_directory_digest(Path(name)))
        with _report_load_errors(name):
            config_path = Path(huggingface_hub.hf_hub_download(name, "config.json"))
        return cls(name, version=config_path.parent.name)


@contextmanager
def _report_load_errors(name_or_path: str | Path) -> Iterator[None]:
    """Convert a failure to load the model `name_or_path` into a `UserError`."""
    try:
        yield
    except (OSError, ValueError, huggingface_hub.errors.HfHubHTTPError) as error:
        reason = str(error).strip().splitlines()[0]
        raise UserError(
            f"Cannot load {name_or_path}. Give the name or directory of a Hugging Face model that "
            f"has the required architecture and safetensors weights. ({reason})"
        ) from None


def load_config(name_or_path: str | Path) -> Any:
    """Return the Transformers configuration of the model `name_or_path`."""
    with _report_load_errors(name_or_path):
        return transformers.AutoConfig.from_pretrained(name_or_path, trust_remote_code=False)


def load_tokenizer(name_or_path: str | Path) -> Any:
    """Return the Transformers tokenizer of the model `name_or_path`."""
    with _report_load_errors(name_or_path):
        return transformers.AutoTokenizer.from_pretrained(name_or_path, trust_remote_code=False)


def require_safetensors_weights(auto_class: Any, name_or_path: str | Path) -> None:
    """Raise `UserError` if the model `name_or_path` has no safetensors weights.

    The message ends with a command that converts pickled weights through `auto_class`.
    """
    with _report_load_errors(name_or_path):
        has_safetensors = any(
            cached_file(name_or_path, file_name, _raise_exceptions_for_missing_entries=False)
            for file_name in _SAFETENSORS_FILE_NAMES
        )
    if not has_safetensors:
        script = _CONVERSION_SCRIPT.format(auto_class=auto_class.__name__)
        command = shlex.join(["python", "-c", script, str(name_or_path), "converted"])
        raise UserError(
            f"{name_or_path} has no safetensors weights, and pickled weights are never loaded. If "
            "you trust the model, convert it, and give the directory `converted` instead:\n"
            f"  DISABLE_SAFETENSORS_CONVERSION=1 {command}"
        )


def load_network(auto_class: Any, name_or_path: str | Path) -> Any:
    """Return the model `name_or_path` in float32 and evaluation mode, on the current device.

    `auto_class` is one of Transformers' Auto classes, such as `AutoModel`.
    """
    require_safetensors_weights(auto_class, name_or_path)
    with _report_load_errors(name_or_path):
        # On a CPU, eager attention trains faster than the default implementation.
        attention_implementation = "eager" if get_device().type == "cpu" else None
        network = auto_class.from_pretrained(
            name_or_path,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            attn_implementation=attention_implementation,
        )
    for module in list(network.modules()):
        for child_name, child in module.named_children():
            if type(child) is torch.nn.Dropout:
                setattr(module, child_name, PooledMaskDropout(child.p))
    return network.to(get_device()).eval()


def pack_model_files(network: Any, tokenizer: Any) -> list[FileAttachment]:
    """Return the data files that Transformers saves for `network` and `tokenizer`."""
    with create_temporary_directory() as directory:
        network.save_pretrained(directory)
        tokenizer.save_pretrained(directory)
        return [
            FileAttachment.from_bytes(path.name, path.read_bytes())
            for path in sorted(directory.iterdir())
            if path.suffix in _DATA_FILE_SUFFIXES
        ]


def unpack_model_files(files: Sequence[FileAttachment], directory: Path) -> Path:
    """Write the data files among `files` to `directory`, and return `directory`."""
    directory.mkdir(parents=True, exist_ok=True)
    for file in files:
        if file.name.endswith(_DATA_FILE_SUFFIXES):
            (directory / file.name).write_bytes(file.data.data)
    return directory
