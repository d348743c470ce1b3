"""The typographic conventions of a corpus's targets, and their inference."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from smtmwe.corpus.sources import RawCorpus
from smtmwe.text.preprocessing.text_processor import TextProcessor, TextProcessorPair
from smtmwe.text.preprocessing.truecaser import Truecaser
from smtmwe.translation.inverted_marks import (
    INVERTED_MARKS,
    has_inverted_mark,
    has_marks,
    requires_inverted_marks,
)
from smtmwe.translation.masking.accelerators import (
    has_appended_accelerator,
)
from smtmwe.translation.masking.character_references import decode_references
from smtmwe.translation.masking.line_masking import mask_pair
from smtmwe.translation.masking.markup import (
    QUOTE_KIND,
    has_markup_characters,
)
from smtmwe.translation.masking.sentence_masking import MaskedSentence

_MAX_SAMPLE_PAIRS = 20_000
_MIN_QUOTATION_COUNT = 3
"""How many quotations of one source style the sample needs for a convention."""
_MIN_TITLE_COUNT = 10
_MIN_INVERTED_MARK_COUNT = 5
_SPACED_PUNCTUATION_PATTERN = re.compile(r"\w([ \xa0\u202f])([?!:;%])")
_ANY_QUOTATION_MARKS = ""


@dataclass(frozen=True)
class TypographyConventions:
    """How the target side of a corpus writes the details that are masked for engines."""

    quotation_marks: dict[str, list[str]] = field(
        default_factory=dict, metadata={"stored_as": "quotes"}
    )
    """The target's opening and closing mark, by the source's two marks, or by "" for any others."""
    no_break_spaces: dict[str, str] = field(default_factory=dict, metadata={"stored_as": "spaces"})
    """For a punctuation mark such as `?`: the no-break space to use if a space precedes it."""
    uses_title_case: bool = field(default=False, metadata={"stored_as": "title_case"})
    """Whether a source in Title Case gets a translation in Title Case."""
    appends_accelerator_keys: bool = field(default=False, metadata={"stored_as": "appends_keys"})
    """Whether an accelerator is appended in brackets, as in `開く(_O)`."""
    inverted_marks: str | None = None
    """Which of `¿` and `¡` a question or an exclamation needs. None if the run has no record."""

    def get_inverted_marks(self, target: TextProcessor) -> str:
        """Return `inverted_marks` or, if it is None, those that `target` has seen in training."""
        if self.inverted_marks is not None:
            return self.inverted_marks
        if not requires_inverted_marks(target.language_code):
            return ""
        return "".join(filter(target.spacing_model.has_seen_before_word, INVERTED_MARKS))

    def get_quotation_marks(self, opening: str, closing: str) -> tuple[str, str]:
        """Return the target's marks for the source's `opening` and `closing`, or else those."""
        source_marks = opening.strip() + closing.strip()
        default_marks = self.quotation_marks.get(_ANY_QUOTATION_MARKS, [opening, closing])
        target_opening, target_closing = self.quotation_marks.get(source_marks, default_marks)
        return target_opening, target_closing


def infer_typography(
    corpus: RawCorpus, text_processors: TextProcessorPair
) -> TypographyConventions:
    """Return the most frequent conventions of the targets in an evenly spaced sample of `corpus`.

    `text_processors` gives the source language and the target's truecaser.
    """
    sample = corpus.select_pairs(range(0, len(corpus), 1 + len(corpus) // _MAX_SAMPLE_PAIRS))
    source_language = text_processors.source.language_code
    quote_counts: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    appended_key_counts = Counter[bool]()
    for source_line, target_line in zip(sample.source, sample.target, strict=True):
        if not has_markup_characters(target_line):
            continue
        source, target = mask_pair(source_line, target_line, source_language)
        target_quotes = _list_quotation_marks(target)
        quote_counts[_ANY_QUOTATION_MARKS].update(target_quotes)
        for (opening, closing), target_marks in zip(
            _list_quotation_marks(source), target_quotes, strict=False
        ):
            quote_counts[opening.strip() + closing.strip()][target_marks] += 1
        has_accelerator = source.message.text != decode_references(source_line)
        if has_accelerator:
            appended_key_counts[has_appended_accelerator(target_line)] += 1
    return TypographyConventions(
        quotation_marks={
            source_marks: list(max(counts, key=counts.__getitem__))
            for source_marks, counts in quote_counts.items()
            if counts.total() >= _MIN_QUOTATION_COUNT
        },
        no_break_spaces=_infer_no_break_spaces(sample.target),
        uses_title_case=_infer_title_case(sample, text_processors.target.truecaser),
        appends_accelerator_keys=appended_key_counts[True] > appended_key_counts[False],
        inverted_marks=_infer_inverted_marks(sample.target, text_processors.target.language_code),
    )


def _list_quotation_marks(sentence: MaskedSentence) -> list[tuple[str, str]]:
    return [
        (pair.opening, pair.closing) for pair in sentence.markup_pairs if pair.kind == QUOTE_KIND
    ]


def _infer_no_break_spaces(target_lines: list[str]) -> dict[str, str]:
    """Return the punctuation marks whose most frequent preceding space is a no-break space."""
    counts = Counter(_SPACED_PUNCTUATION_PATTERN.findall("\n".join(target_lines)))
    # The most frequent space of each mark comes last, and so replaces the others.
    spaces_by_mark = {mark: space for (space, mark), _ in reversed(counts.most_common())}
    return {mark: space for mark, space in spaces_by_mark.items() if space != " "}


def _infer_inverted_marks(target_lines: list[str], language: str) -> str:
    """Return both marks if `language` requires them, or most `target_lines` with marks have one."""
    flags = [has_inverted_mark(line) for line in target_lines if has_marks(line)]
    is_convention = sum(flags) >= _MIN_INVERTED_MARK_COUNT and 2 * sum(flags) > len(flags)
    return INVERTED_MARKS if is_convention or requires_inverted_marks(language) else ""


def _infer_title_case(sample: RawCorpus, truecaser: Truecaser | None) -> bool:
    """Whether over two in three Title Case sources have a target that capitalizes a common word."""
    if not (truecaser and truecaser.should_normalize_title_case):
        return False
    title_count = 0
    capitalized_count = 0
    for source, target in zip(sample.source, sample.target, strict=True):
        if not (" " in source and source.istitle()):
            continue
        common_words = [
            word for word in target.split()[1:] if truecaser.get_most_frequent_form(word).islower()
        ]
        if common_words:
            title_count += 1
            capitalized_count += any(map(str.istitle, common_words))
    return title_count >= _MIN_TITLE_COUNT and 3 * capitalized_count > 2 * title_count
