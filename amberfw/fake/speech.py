"""What the fake model hears and says, in no particular protocol."""

from dataclasses import dataclass, field

from amberfw.documents import Json


@dataclass(frozen=True)
class Heard:
    """A request."""

    instructions: str  # all text from the system and the user
    news: str  # all text since the model last spoke, tools' results included
    tools: dict[str, Json]  # the schema of each tool on offer
    size: int  # in characters
    past: tuple[tuple[str, str], ...] = ()  # the arguments and the result of each call so far
    request: Json = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Said:
    """A reply: text, or one call."""

    text: str = ""
    tool: str | None = None
    arguments: Json = field(default_factory=dict)
    bare: bool = False  # the call is written as JSON in the text
    late: bool = False  # its last fragment follows the event that says that it has finished


def tokens(characters: int) -> int:
    return characters // 4 + 1
