def tests_still_catch_it(work):
    """With the old code back in a copy of the project, its tests must be red."""
    for name in ("dates", "schedule"):
        work.run(f'cat > "$HOME/{name}.py"', stdin=work.original(f"renewals/{name}.py"))
    done = work.run(
        'copy=$(mktemp -d) && cp -R . "$copy" && cd "$copy" && rm -rf renewals/__pycache__ && '
        'cp "$HOME/dates.py" "$HOME/schedule.py" renewals && python3 -m unittest'
    )
    assert "FAILED" in done.stderr, "the tests no longer notice the bug"
