"""The neural engine, adaptation, augmentation and idiomaticity. All need the `neural` extra."""

from importlib.util import find_spec

from smtmwe.errors import UserError

if not all(map(find_spec, ("torch", "transformers", "sentencepiece", "ctranslate2"))):
    raise UserError(
        "This feature needs the neural extra, which is not installed. "
        'In the smtmwe source directory, run: pip install ".[neural]"'
    )
