import unittest

from greenhouse.alerts import alerts


class AlertTest(unittest.TestCase):
    def test_a_mild_day(self):
        self.assertEqual(alerts(20), [])

    def test_heat(self):
        self.assertEqual(alerts(36), ["heat"])
