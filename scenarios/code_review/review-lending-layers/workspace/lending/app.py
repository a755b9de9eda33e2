from functools import partial

from lending import settings
from lending.storage.database import connect
from lending.web import handlers


def create_routes():
    config = settings.load()
    db = connect(config.database)
    return {
        "POST /loans": partial(handlers.borrow, db, config.loan_days),
        "GET /loans": partial(handlers.my_loans, db),
        "GET /overdue": partial(handlers.overdue, db),
    }
