from copy import copy
from dataclasses import dataclass, field, replace

from floorplan.plan import Item

FURNITURE = {"bed": Item("bed", 0, 0), "desk": Item("desk", 0, 0)}


@dataclass
class Room:
    name: str
    doors: list = field(default_factory=list)


ROOMS = {"bedroom": Room("bedroom", ["north"]), "hall": Room("hall", ["north", "south"])}


def new_furniture(kind, x, y):
    item = copy(FURNITURE[kind])
    item.x, item.y = x, y
    return item


def new_room(kind, name, extra_doors=()):
    room = replace(ROOMS[kind], name=name)
    room.doors += extra_doors
    return room
