import unittest
from datetime import date

from toolshed.loans import Loan
from toolshed.statement import statement


class StatementTest(unittest.TestCase):
    def test_no_loans(self):
        self.assertIn("To pay: 0.00", statement("M-104", [], date(2025, 5, 31)))

    def test_a_late_return(self):
        drill = Loan("Drill", True, 9000, date(2025, 5, 1), date(2025, 5, 8), date(2025, 5, 12))
        text = statement("M-104", [drill], date(2025, 5, 31))
        self.assertIn("hire 4.50, late 4.80", text)
        self.assertIn("To pay: 9.30", text)
