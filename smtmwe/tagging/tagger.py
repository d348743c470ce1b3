"""Tagger lookup by name, and the annotation of a corpus with tags and lemmas."""

import importlib.metadata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from smtmwe.errors import UserError
from smtmwe.storage import archive
from smtmwe.tagging.lemmatization import lemmatize_corpus
from smtmwe.tagging.perceptron import AveragedPerceptronTagger
from smtmwe.tagging.tagged_corpus import TaggedCorpus
from smtmwe.tagging.word_classes import infer_word_classes
from smtmwe.text.escaping import unescape_token
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_NLTK_TAGGER_NAME = "nltk"
_SPACY_PREFIX = "spacy:"


@dataclass(frozen=True)
class TaggerReference:
    """A reference to a tagger, which is loaded on each call."""

    name: str
    """`nltk`, `spacy:MODEL`, or the path of a directory from `smtmwe tagger train`."""
    version: str
    """Changes whenever the model does, which invalidates cached tags."""

    @classmethod
    def from_name(cls, name: str) -> TaggerReference:
        """Return a reference to the tagger `name`.

        A missing or damaged tagger raises `UserError` here, before any expensive work starts.
        """
        if name == _NLTK_TAGGER_NAME:
            AveragedPerceptronTagger.load_pretrained()
            return cls(name, importlib.metadata.version("nltk"))
        is_spacy = name.startswith(_SPACY_PREFIX)
        model_name = name.removeprefix(_SPACY_PREFIX)
        model_directory = Path(model_name)
        if model_directory.is_dir():
            if not is_spacy:
                archive.verify_checksums(model_directory)
            return cls(name, archive.compute_directory_digest(model_directory))
        if is_spacy:
            with suppress(importlib.metadata.PackageNotFoundError, ValueError):
                return cls(name, importlib.metadata.version(model_name))
        raise UserError(
            f"There is no tagger {name}. Give a directory from `smtmwe tagger train`, `nltk`, "
            "or `spacy:MODEL` for an installed model."
        )

    def predict_tags(self, corpus: TokenizedCorpus) -> TokenizedCorpus:
        """Return the tag of each token of the unescaped `corpus`."""
        if self.name.startswith(_SPACY_PREFIX):
            return _tag_with_spacy(self.name.removeprefix(_SPACY_PREFIX), corpus)
        if self.name == _NLTK_TAGGER_NAME:
            tagger = AveragedPerceptronTagger.load_pretrained()
        else:
            tagger = archive.load_verified_value(AveragedPerceptronTagger, Path(self.name))
        return tagger.predict_tags(corpus)


def tag_corpus(
    corpus: TokenizedCorpus,
    language: str,
    tagger: TaggerReference | None,
    include_lemmas: bool = True,
) -> TaggedCorpus:
    """Return the unescaped tokens of `corpus` with their tags and lemmas.

    Args:
        corpus: Escaped tokens. They are tagged without retokenization.
        language: The language code of `corpus`.
        tagger: With None, the tags are the coarse classes of `infer_word_classes`.
        include_lemmas: With False, the surface forms are used as lemmas, which is faster.
    """
    surface = corpus.map_words(unescape_token)
    tags = tagger.predict_tags(surface) if tagger else infer_word_classes(surface, language)
    lemmas = lemmatize_corpus(surface, language) if include_lemmas else surface
    return TaggedCorpus.from_unparsed(surface, lemmas, tags)


def _tag_with_spacy(model_name: str, corpus: TokenizedCorpus) -> TokenizedCorpus:
    """Return each token's UPOS tag, or else its fine-grained tag, or else `X`."""
    try:
        import spacy
        from spacy.tokens import Doc
    except ImportError:
        raise UserError("A spacy: tagger needs spaCy. Run: pip install spacy") from None
    try:
        pipeline = spacy.load(model_name, exclude=["parser", "ner", "lemmatizer"])
    except OSError as error:
        raise UserError(f"spaCy cannot load {model_name}: {error}") from None
    documents = pipeline.pipe(Doc(pipeline.vocab, words=words) for words in corpus.to_token_lists())
    return TokenizedCorpus.from_lines(
        " ".join(token.pos_ or token.tag_ or "X" for token in document) for document in documents
    )
