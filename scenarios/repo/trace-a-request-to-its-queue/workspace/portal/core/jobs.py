from portal.core import settings

OUTBOX = []


def enqueue(job, **payload):
    """Each job travels in a lane, and each environment has its own queue for a lane."""
    config = settings.load()
    lane = config["lanes"][job]
    OUTBOX.append((config["queues"][lane], job, payload))
