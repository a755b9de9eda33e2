import unittest

from printfarm.farm import Farm, NoPrinter
from printfarm.models import Job


def assigned(policy, materials, size=50):
    farm = Farm(policy)
    farm.add_printer("mini", 180)
    farm.add_printer("tall", 400)
    return [farm.submit(Job("part", material, size, 30)) for material in materials]


class FarmTest(unittest.TestCase):
    def test_rotate(self):
        self.assertEqual(assigned("rotate", ["pla"] * 3), ["mini", "tall", "mini"])

    def test_shortest_queue(self):
        self.assertEqual(assigned("shortest-queue", ["pla"] * 2), ["mini", "tall"])

    def test_same_material(self):
        self.assertEqual(assigned("same-material", ["pla", "pla", "abs"]), ["mini", "mini", "tall"])

    def test_too_large(self):
        with self.assertRaises(NoPrinter):
            assigned("rotate", ["pla"], size=500)
