"""An English-Spanish engine stub, and builders for pipeline objects that need no trained run."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.formats.messages import Message
from smtmwe.kernels.arrays import compute_offsets
from smtmwe.terms.constraints import TermConstraintBuilder
from smtmwe.terms.glossary import Glossary
from smtmwe.terms.termbase import Term
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.text_processor import train_text_processor
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.masking.markup import parse_markup
from smtmwe.translation.masking.sentence_masking import mask_sentence
from smtmwe.translation.masking.token_markup import TargetToken
from smtmwe.translation.memory.exact_match import ExactMatchIndex
from smtmwe.translation.memory.fuzzy_match import build_fuzzy_match_index
from smtmwe.translation.memory.translation_memory import MemoryIndex, TranslationMemory
from smtmwe.translation.pipeline import TranslationPipeline
from smtmwe.translation.sentence_translator import SentenceTranslator
from smtmwe.translation.stages.tokenization import tokenize_sentences
from smtmwe.translation.state import MessageRequest, MessageState, SentenceState
from smtmwe.translation.types import MEMORY_PHRASE_ORIGIN, NbestBatch
from smtmwe.translation.typography import TypographyConventions

ENGLISH_SPANISH = LanguagePair("en", "es")
DICTIONARY = {
    "open": "abrir",
    "delete": "eliminar",
    "the": "el",
    "red": "rojo",
    "file": "archivo",
    "files": "archivos",
    "page": "página",
    "of": "de",
    "not": "no",
    "now": "ahora",
}


@dataclass
class DictionaryEngineStub:
    """Translates word by word with `DICTIONARY`, and copies unknown words.

    Terms, and then the longest memory options, take precedence over the dictionary. The score of a
    hypothesis is -1 minus its rank.
    """

    scripted_nbest_lists: dict[str, list[str]] = field(default_factory=dict)
    """For a source line as the engine reads it: its hypotheses, each as one phrase."""
    provides_alignment: bool = True
    batches: list = field(default_factory=list)
    """Each `SourceBatch` that it has received."""

    @property
    def requests(self):
        """The source lines and the n-best size of each call."""
        return [(batch.text.lines(), batch.nbest_size) for batch in self.batches]

    def translate_batch(self, source):
        self.batches.append(source)
        nbest_lists = [
            self._build_nbest_list(source, index, tokens)[: source.nbest_size]
            for index, tokens in enumerate(source.text.to_token_lists())
        ]
        hypotheses = [hypothesis for nbest_list in nbest_lists for hypothesis in nbest_list]
        spans = [[(text, start, end) for _, text, start, end in row] for row in hypotheses]
        ranks = [rank for nbest_list in nbest_lists for rank in range(len(nbest_list))]
        return replace(
            NbestBatch.from_phrases(spans, origin=None),
            hypothesis_offsets=compute_offsets(np.array(list(map(len, nbest_lists)))),
            scores=-1.0 - np.array(ranks),
            phrase_origins=[origin for row in hypotheses for origin, *_ in row],
        )

    def _build_nbest_list(self, source, sentence_index, tokens):
        if scripted_lines := self.scripted_nbest_lists.get(" ".join(tokens)):
            return [[("script", line, 0, len(tokens))] for line in scripted_lines]
        overrides_by_start = {
            option.start: (MEMORY_PHRASE_ORIGIN, option.translation, option.end)
            for option in sorted(source.memory_options, key=lambda option: option.end)
            if option.sentence_index == sentence_index
        }
        overrides_by_start |= {
            term.start: ("glossary", term.target_forms[0].tokens, term.end)
            for term in source.term_constraints
            if term.sentence_index == sentence_index
        }
        phrases = []
        start = 0
        while start < len(tokens):
            word = DICTIONARY.get(tokens[start], tokens[start])
            origin, text, end = overrides_by_start.get(start, ("table", word, start + 1))
            phrases.append((origin, text, start, end))
            start = end
        return [phrases]


@cache
def get_text_processors():
    """Return processors whose truecasers know the words of `DICTIONARY` in lowercase."""

    def train_processor(words, language_code):
        lines = [" ".join(["a", *words])] * 3
        tokenizer = Tokenizer.from_language(language_code)
        return train_text_processor(lines, tokenizer, lowercase=False).text_processor

    return LanguagePair(
        train_processor(DICTIONARY.keys(), "en"), train_processor(DICTIONARY.values(), "es")
    )


def create_pipeline(translator=None, **fields):
    return TranslationPipeline(
        get_text_processors(), translator or DictionaryEngineStub(), **fields
    )


def create_sentence_translator(translator, **fields):
    return SentenceTranslator(
        text_processors=get_text_processors(),
        translator=translator,
        typography=TypographyConventions(),
        term_constraint_builder=TermConstraintBuilder(get_text_processors()),
        **fields,
    )


def create_glossary(targets_by_source, mode="force"):
    terms = [Term(source, target, mode=mode) for source, target in targets_by_source.items()]
    return Glossary(terms, "en")


def to_message(message):
    return Message(message) if isinstance(message, str) else message


def mask_whole_message(message):
    """Mask the text or `Message` as one sentence."""
    message = to_message(message)
    tokens = parse_markup(message.text, message.format_flag).tokens
    return mask_sentence(message, 0, len(message.text), tokens)


def create_message_state(message, **request_fields):
    return MessageState(MessageRequest(to_message(message), **request_fields))


def create_sentence_state(message, **request_fields):
    request = MessageRequest(to_message(message), **request_fields)
    return SentenceState(request, mask_whole_message(message))


def create_tokenized_sentence(message, **request_fields):
    sentence = create_sentence_state(message, **request_fields)
    tokenize_sentences([sentence], get_text_processors().source)
    return sentence


def create_target_tokens(*phrases):
    """Return the tokens of `phrases`, each given as its text and its source start and end."""
    return [TargetToken(word, start, end) for text, start, end in phrases for word in text.split()]


def create_aligned_pairs(pairs):
    """Return the tokenized `pairs` as a bitext, with each word aligned to the same position."""
    sources = [source for source, _ in pairs]
    targets = [target for _, target in pairs]
    link_lines = [
        " ".join(f"{index}-{index}" for index in range(len(source.split()))) for source in sources
    ]
    bitext = Bitext(TokenizedCorpus.from_lines(sources), TokenizedCorpus.from_lines(targets))
    return bitext, WordAlignment.from_lines(link_lines)


def create_memory(entries=(), fuzzy_pairs=()):
    """Return a memory with `entries` for exact lookup, and `fuzzy_pairs` for repair."""
    fuzzy_index = (
        build_fuzzy_match_index(*create_aligned_pairs(fuzzy_pairs)) if fuzzy_pairs else None
    )
    training_index = MemoryIndex(ExactMatchIndex.from_entries(entries), fuzzy_index)
    return TranslationMemory(training_index, additions_index=MemoryIndex())
