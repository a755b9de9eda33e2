import unittest

from library.db import connect
from library.members import add_member, member


class MemberTest(unittest.TestCase):
    def test_a_new_member_can_be_found(self):
        db = connect(":memory:")
        self.assertEqual(member(db, add_member(db, "Allotment Society"))["name"], "Allotment Society")
