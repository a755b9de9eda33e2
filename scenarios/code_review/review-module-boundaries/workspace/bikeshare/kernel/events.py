from collections import defaultdict

_subscribers = defaultdict(list)


def subscribe(name, handler):
    _subscribers[name].append(handler)


def publish(name, **payload):
    for handler in _subscribers[name]:
        handler(**payload)
