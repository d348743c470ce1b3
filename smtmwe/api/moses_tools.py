"""The word aligner and the decoder as standalone tools for tokenized text."""

from collections.abc import Iterable, Iterator

from smtmwe.alignment.aligner import align_bitext
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.errors import UserError
from smtmwe.kernels.arrays import get_segment_ids
from smtmwe.moses.formats.ini import MosesIni
from smtmwe.moses.formats.xml_input import XML_INPUT_MODES, parse_xml_input
from smtmwe.smt.decoder.batch_decoding import DecoderOutput, SearchConfig, decode_batch
from smtmwe.smt.decoder.translation_options import collect_translation_options
from smtmwe.storage.files import AnyPath, InputFile, check_equal_line_counts, normalize_lines
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

_POPS_PER_STACK_ENTRY = 5
"""The search is always cube pruning, which needs about this many pops to fill one stack entry."""
_UNLIMITED_DISTORTION = -1
"""The default of Moses."""


def align_files(source: AnyPath, target: AnyPath) -> WordAlignment:
    """Return the word alignment of the tokenized parallel files `source` and `target`."""
    source_corpus = TokenizedCorpus.from_string(InputFile.from_path(source).read_text())
    target_corpus = TokenizedCorpus.from_string(InputFile.from_path(target).read_text())
    bitext = Bitext(source_corpus, target_corpus)
    check_equal_line_counts(str(target), len(target_corpus), str(source), len(source_corpus))
    return align_bitext(bitext)


class MosesDecoder:
    """A decoder for a phrase-based Moses model. Call it with tokenized lines.

    A setting that is None is read from the `moses.ini`.

    Args:
        ini: The model's `moses.ini`.
        pops: The cube pruning pop limit; by default, 1000.
        stack: A stack size. If no pop limit is set, the limit is five times this size.
        distortion_limit: The maximum reordering distance in words; by default -1, for no limit.
        beam_threshold: Prune hypotheses below this fraction of the best one's probability.
        xml_input: How XML markup in the input is used, as in Moses; by default, `pass-through`.
        nbest: The number of translations for each sentence.
        nbest_factor: The number of paths to examine for each distinct translation.
    """

    def __init__(
        self,
        ini: AnyPath,
        *,
        pops: int | None = None,
        stack: int | None = None,
        distortion_limit: int | None = None,
        beam_threshold: float | None = None,
        xml_input: str | None = None,
        nbest: int = 1,
        nbest_factor: int = 20,
    ) -> None:
        moses_ini = MosesIni(ini)
        stack_size = stack or moses_ini.get_setting("stack", int)
        pop_limit = pops or moses_ini.get_setting("cube-pruning-pop-limit", int)
        if not pop_limit:
            pop_limit = None if stack_size is None else _POPS_PER_STACK_ENTRY * stack_size
        if distortion_limit is None:
            distortion_limit = moses_ini.get_setting("distortion-limit", int)
        if beam_threshold is None:
            beam_threshold = moses_ini.get_setting("beam-threshold", float)
        defaults = SearchConfig(distortion_limit=_UNLIMITED_DISTORTION)
        self.search_config = SearchConfig(
            pop_limit=defaults.pop_limit if pop_limit is None else pop_limit,
            distortion_limit=(
                defaults.distortion_limit if distortion_limit is None else distortion_limit
            ),
            beam_threshold=defaults.beam_threshold if beam_threshold is None else beam_threshold,
            nbest_size=nbest,
            nbest_factor=nbest_factor,
        )
        self.xml_input = xml_input or moses_ini.get_setting("xml-input", str) or "pass-through"
        if self.xml_input not in XML_INPUT_MODES:
            raise UserError(
                f"xml-input {self.xml_input} is not supported. Use {', '.join(XML_INPUT_MODES)}."
            )
        self.moses_model = moses_ini.load_model()

    def __call__(self, lines: Iterable[str], first_line: int = 1) -> DecoderOutput:
        """Decode the tokenized `lines`, which error messages number from `first_line`.

        Return their n-best lists. `best().lines()` has each line's best translation, and `scores`
        and `features` have a row for every translation.
        """
        sentences = []
        input_options = []
        for sentence_index, line in enumerate(normalize_lines(lines)):
            try:
                sentence, sentence_options = parse_xml_input(line, sentence_index, self.xml_input)
            except UserError as error:
                raise UserError(f"Input line {first_line + sentence_index}: {error}") from None
            sentences.append(sentence)
            input_options += sentence_options
        model = self.moses_model.model
        corpus = TokenizedCorpus.from_lines(sentences)
        options = collect_translation_options(model, corpus, input_options)
        return decode_batch(model, options, self.moses_model.weights, self.search_config)

    def format_nbest_lines(
        self, output: DecoderOutput, first_sentence_index: int = 0
    ) -> Iterator[str]:
        """Yield `output` as a Moses n-best list, with sentence IDs from `first_sentence_index`."""
        columns_by_feature = {
            name: columns
            for name, columns in self.moses_model.feature_columns.items()
            if not name.startswith("UnknownWordPenalty")
        }
        sentence_indices = get_segment_ids(output.offsets) + first_sentence_index
        for sentence_index, text, features, score in zip(
            sentence_indices, output.text.lines(), output.features, output.scores, strict=True
        ):
            feature_text = " ".join(
                _format_feature(name, features[columns])
                for name, columns in columns_by_feature.items()
            )
            yield f"{sentence_index} ||| {text}  ||| {feature_text} ||| {score:g}"


def _format_feature(name: str, values: Iterable[float]) -> str:
    formatted_values = " ".join(f"{value:g}" for value in values)
    return f"{name}= {formatted_values}"
