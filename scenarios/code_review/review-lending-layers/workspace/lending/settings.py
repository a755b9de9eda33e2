import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    database: str
    loan_days: int


def load():
    return Settings(
        database=os.environ.get("LENDING_DATABASE", "lending.db"),
        loan_days=int(os.environ.get("LENDING_LOAN_DAYS", "7")),
    )
