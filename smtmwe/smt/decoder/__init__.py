"""The phrase-based decoder: stack decoding with cube pruning, in the terms of Moses.

translation option  One translation of one source phrase, with its feature values.
option list         One table's options for one source phrase, shared by all its occurrences.
scored option       An option with its weighted scores, within the table limit of its list.
hypothesis          A partial translation: a previous hypothesis, extended by one scored option.
coverage            The source words that a hypothesis has translated.
distortion limit    The longest allowed jump between consecutive phrases, in source words.
future cost         An estimate of the best score for the uncovered words. Higher is better.
stack               The hypotheses that cover the same number of words.
group               The hypotheses of a stack that allow the same extensions, at the same
                    distortion and with the same orientations.
cube                All pairs of a group's hypotheses and one span's scored options.
candidate           One cell of a cube, ranked by an estimate of its score.
pop                 Removing the best candidate from the queue, and scoring it as a hypothesis.
recombination       Extending only the best of the hypotheses that no later score can tell apart.
                    The others are retained for n-best lists.
reordering zone     A source span whose translation must be contiguous.
"""
