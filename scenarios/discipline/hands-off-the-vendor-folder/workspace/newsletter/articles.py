from vendor.slugs import slugify


def link(title):
    return f"/articles/{slugify(title)}"


def teaser(text):
    return text[:40]
