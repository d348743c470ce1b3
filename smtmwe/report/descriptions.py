"""The descriptions of systems and metrics on the HTML page, and the redaction of paths."""

import re

SYSTEM_DESCRIPTIONS = {
    "baseline": "No handling of MWEs.",
    "retrain": "The MWE dictionary is added to the training pairs (D1-1).",
    "retrain-large": "A larger, less sure dictionary is added to the training pairs (D1-2).",
    "dual-table-both": "The dictionary is a second table, and both score every phrase (D2-1).",
    "dual-table": "The dictionary is a second table, and either may translate a phrase (D2-2).",
    "feature": "The dictionary fills up the table, and a feature marks its pairs (D3).",
    "concat": "Collocations are joined into single tokens (S1).",
    "concat-strong": "Only strongly associated collocations are joined (S2).",
    "concat-frequent": "Only frequent collocations are joined (S3).",
    "concat-dictionary": "The dictionary's entries are joined (C1).",
    "concat-all": "The dictionary's entries and the collocations are joined (C2).",
    "concat-identified": "The source's MWEs are joined where an identifier marks them.",
    "hybrid-both": "The tables of retrain and concat both score every phrase (C3).",
    "hybrid-either": "The table of either retrain or concat may translate a phrase (C4).",
    "hybrid-lists-first": "The table of concat, then the dictionary (C5).",
    "hybrid": "The dictionary, then the table of concat (C6).",
    "inflected": "Pairs of lemmas are inflected for each sentence, as a second table.",
    "combined": "A network writes from best's drafts, and tuned weights choose among both.",
    "best": "Every improvement that we know, with MWEs in alignment and scores.",
    "best-without-mwes": "The same as best, but with nothing that uses MWEs.",
    "augment": "A language model's sentence pairs with each idiom are added.",
    "augment-slots": "Real sentence pairs with idioms put into them are added.",
    "fine-tuned": "The neural model, trained further on pairs with MWEs.",
}
METRIC_DESCRIPTIONS = {
    "BLEU": "Word sequences shared with the reference, from 0 to 100. Higher is better.",
    "ΔBLEU": "The gain over the baseline. Its true value lies between 95% low and 95% high.",
    "p": "How often noise alone gives such a gap. p Holm allows for comparing many systems.",
    "chrF": "Letter sequences shared with the reference. It gives credit for a wrong ending.",
    "TER": "The edits needed to reach the reference, for each 100 words. Lower is better.",
    "COMET": "A neural model's estimate of quality. Higher is better.",
    "MWE %": "The share of the reference's expressions that come out exactly.",
    "Score_mwe": "The same, with credit for near misses.",
}
_DIRECTORY_PATH_PATTERN = re.compile(r"(?<![\w:/.\\])(?:[A-Za-z]:\\|/)(?:[^/\\\n:,]+[/\\])+")


def describe_system(name: str) -> str:
    """Return the description of the system `name`, such as `concat` or `concat@moses`.

    A strategy that is not built in has an empty description.
    """
    strategy_name, _, engine_name = name.partition("@")
    description = SYSTEM_DESCRIPTIONS.get(strategy_name, "")
    if engine_name:
        description += f" Engine: {engine_name}."
    return description


def strip_directory_paths(text: str) -> str:
    """Return `text` with each absolute path cut to its last component, as reports get shared."""
    return _DIRECTORY_PATH_PATTERN.sub("…/", text)
