"""Systems that combine the phrase-based (SMT) engine with a network. They need PyTorch.

SMT hypothesis        An entry of the phrase-based system's n-best list for a sentence.
lexical translation   A probable translation of one source word, according to the word alignment.
guided network        A Transformer whose decoder also reads both of these.
candidate             A complete translation from either engine, which the system may return.
"""

import smtmwe.neural  # noqa: F401  Without PyTorch, this import reports what to install.
