import unittest
from pathlib import Path

from rota.sheet import totals


class SheetTest(unittest.TestCase):
    def test_sheets_agree_with_payroll(self):
        for path in sorted((Path(__file__).parent / "sheets").glob("*.txt")):
            *shifts, recorded = path.read_text().splitlines()
            worked, night = totals(shifts)
            with self.subTest(sheet=path.stem):
                self.assertEqual(f"worked={worked} night={night}", recorded)
