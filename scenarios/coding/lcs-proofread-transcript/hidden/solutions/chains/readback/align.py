from readback.words import spoken


def align(script, take):
    heard = [spoken(word) for word in take]
    nothing = (0, 0, None)  # pairs, minus passages, linked list of pairs
    best, ending = [nothing] * (len(take) + 1), {}
    for i, word in enumerate(map(spoken, script)):
        row, ends = [nothing], {}
        for j, other in enumerate(heard):
            options = [row[j], best[j + 1]]
            if word and word == other:
                count, breaks, chain = best[j]
                breaks -= 1
                if j - 1 in ending and ending[j - 1][:2] > (count, breaks):
                    count, breaks, chain = ending[j - 1]
                ends[j] = (count + 1, breaks, ((i, j), chain))
                options.append(ends[j])
            row.append(max(options, key=lambda option: option[:2]))
        best, ending = row, ends
    pairs, chain = [], best[-1][2]
    while chain:
        pair, chain = chain
        pairs.append(pair)
    return pairs[::-1]
