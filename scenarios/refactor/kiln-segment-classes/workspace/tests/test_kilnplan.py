import unittest

from kilnplan import describe, energy_kwh, parse, problems, timeline


class KilnplanTest(unittest.TestCase):
    def test_timeline(self):
        self.assertEqual(timeline(parse("ramp 120 50\nhold 30")), [(120, 20, 120), (30, 120, 120)])

    def test_energy(self):
        self.assertEqual(energy_kwh(parse("ramp 120 50\nhold 30")), 2.0)

    def test_fast_ramp(self):
        self.assertIn("quartz", problems(parse("ramp 900 300"))[0])

    def test_description(self):
        self.assertEqual(describe(parse("cool 60"), start=400), [" 0:00  Cool to 60 C"])

    def test_unknown_segment(self):
        with self.assertRaises(ValueError):
            parse("bake 20")
