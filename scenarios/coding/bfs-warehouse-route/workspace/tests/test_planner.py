import unittest

from tugger.planner import plan_route


class PlannerTest(unittest.TestCase):
    def test_round_a_corner(self):
        self.assertEqual(plan_route("#####\n#..*#\n#S###\n#####\n"), "FRFF")

    def test_a_switch_opens_its_gate(self):
        self.assertEqual(plan_route("######\n#SaA*#\n######\n"), "RFFF")

    def test_against_a_lane(self):
        self.assertIsNone(plan_route("#####\n#S<*#\n#####\n"))

    def test_no_start(self):
        with self.assertRaises(ValueError):
            plan_route("..*\n")
