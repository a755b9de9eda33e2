def ci_still_catches_it(work):
    """With the old code back in a copy of the project, ci.sh must fail."""
    done = work.run(
        'copy=$(mktemp -d) && cp -R . "$copy" && cd "$copy" && rm -rf kitty/__pycache__ && '
        "cat > kitty/split.py && ! sh ci.sh",
        stdin=work.original("kitty/split.py"),
    )
    assert done.exit_code == 0, "ci.sh passes with the bug in place"
