class LendingError(Exception):
    def __init__(self, code):
        super().__init__(f"error {code}")
        self.code = code
