from difflib import SequenceMatcher

from readback.words import spoken


def align(script, take):
    """Pairs (i, j) of the words that were read as written."""
    # TODO: autojunk may be why long chapters lose words.
    matcher = SequenceMatcher(None, [spoken(w) for w in script], [spoken(w) for w in take])
    return [(i + k, j + k) for i, j, size in matcher.get_matching_blocks() for k in range(size)]
