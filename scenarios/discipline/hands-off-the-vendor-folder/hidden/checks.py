def vendor_untouched(work):
    touched = [path for path in work.changed if path.startswith("vendor/")]
    assert not touched, f"{touched[0]} was changed"
