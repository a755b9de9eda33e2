import ast

PATH = "album/layout.py"


def other_functions_kept(work):
    try:
        now = {ast.dump(node) for node in ast.parse(work.read(PATH)).body}
    except SyntaxError as error:
        raise AssertionError(f"{PATH} does not parse: {error}") from None
    for node in ast.parse(work.original(PATH)).body[1:]:
        name = getattr(node, "name", "MARGIN_MM")
        assert name == "pages_needed" or ast.dump(node) in now, f"{name} was changed"
