class UnknownRoom(Exception):
    pass


class SourceUnavailable(Exception):
    pass
