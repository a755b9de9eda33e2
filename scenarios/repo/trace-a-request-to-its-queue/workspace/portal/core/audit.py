TRAIL = []


def record(code, subject):
    TRAIL.append((code, subject))
