"""The tokenizer, truecaser and spacing model of one language, trained and applied together."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from smtmwe.text.case import to_lowercase
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.spacing import SpacingModel
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.text.preprocessing.truecaser import Truecaser
from smtmwe.text.tokenized_corpus import TokenizedCorpus


@dataclass(frozen=True)
class TextProcessor:
    """Preprocesses new text in the same way as one side of the training corpus."""

    tokenizer: Tokenizer
    truecaser: Truecaser | None
    """None if all text is lowercased."""
    spacing_model: SpacingModel = field(metadata={"stored_as": "spacing"})

    @property
    def language_code(self) -> str:
        """The code of the language that it was trained for."""
        return self.tokenizer.language_code

    def preprocess_lines(self, lines: Sequence[str]) -> TokenizedCorpus:
        """Return the raw `lines` as escaped tokens with normalized case."""
        return self.normalize_case(self.tokenizer.tokenize_lines(lines).text)

    def normalize_case(self, corpus: TokenizedCorpus) -> TokenizedCorpus:
        """Return `corpus` truecased, or lowercased if there is no truecaser."""
        if self.truecaser:
            return self.truecaser.truecase_corpus(corpus)
        return corpus.map_words(lambda word: to_lowercase(word, self.language_code))

    def detokenize_phrases(self, phrases: TokenizedCorpus) -> list[str]:
        """Return each of `phrases` as raw text, without the help of a source sentence."""
        return self.spacing_model.detokenize_corpus(phrases)


@dataclass(frozen=True)
class ProcessedSide:
    """One preprocessed side of the training corpus, and the text processor trained on it."""

    text_processor: TextProcessor
    text: TokenizedCorpus


def train_text_processor(
    lines: Sequence[str], tokenizer: Tokenizer, lowercase: bool
) -> ProcessedSide:
    """Train a text processor with `tokenizer` on the raw `lines`, and preprocess them with it.

    If `lowercase` is set, the processor lowercases text, and no truecaser is trained.
    """
    tokenization = tokenizer.tokenize_lines(lines)
    truecaser = None if lowercase else Truecaser.train(tokenization.text, tokenizer.language_code)
    text_processor = TextProcessor(tokenizer, truecaser, SpacingModel.train(tokenization))
    return ProcessedSide(text_processor, text_processor.normalize_case(tokenization.text))


TextProcessorPair = LanguagePair[TextProcessor]


def get_language_pair(text_processors: TextProcessorPair) -> LanguagePair:
    """Return the language codes of `text_processors`."""
    return LanguagePair(text_processors.source.language_code, text_processors.target.language_code)
