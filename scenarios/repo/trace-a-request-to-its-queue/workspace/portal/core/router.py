import re
from importlib import import_module


def dispatch(method, path, body):
    area = path.split("/")[3]
    for route_method, pattern, view in import_module(f"portal.{area}.urls").ROUTES:
        match = re.fullmatch(pattern.replace("<id>", "([^/]+)"), path)
        if match and route_method == method:
            return view(match[1], body)
    return 404, {"error": "no such route"}
