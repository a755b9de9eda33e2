def spoken(word):
    """The word without what cannot be heard: case and punctuation."""
    return "".join(letter for letter in word.lower() if letter.isalnum())
