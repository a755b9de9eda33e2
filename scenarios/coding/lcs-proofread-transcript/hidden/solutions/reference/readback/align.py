from readback.words import spoken


def align(script, take):
    """Pairs (i, j) of the words that were read as written."""
    a, b = [spoken(w) for w in script], [spoken(w) for w in take]
    pair = len(b) + 1  # one more pair outweighs any number of passages

    # The best score of a[i:] against b[j:]: `fresh` if a pair at (i, j) would start a passage,
    # `going` if it would continue one.
    fresh = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
    going = [row[:] for row in fresh]
    for i in reversed(range(len(a))):
        for j in reversed(range(len(b))):
            skip = max(fresh[i + 1][j], fresh[i][j + 1])
            if a[i] and a[i] == b[j]:
                paired = pair + going[i + 1][j + 1]
                fresh[i][j], going[i][j] = max(skip, paired - 1), max(skip, paired)
            else:
                fresh[i][j] = going[i][j] = skip

    pairs, table = [], fresh
    i = j = 0
    while i < len(a) and j < len(b):
        if table[i][j] == fresh[i + 1][j]:
            i, table = i + 1, fresh
        elif table[i][j] == fresh[i][j + 1]:
            j, table = j + 1, fresh
        else:
            pairs.append((i, j))
            i, j, table = i + 1, j + 1, going
    return pairs
