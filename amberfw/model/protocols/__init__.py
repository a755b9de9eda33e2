"""The three protocols in which agents talk to models, each read into the terms of OpenAI chat."""

from amberfw.model.protocols.base import Wire
from amberfw.model.protocols.chat import Chat
from amberfw.model.protocols.messages import Messages
from amberfw.model.protocols.responses import Responses

WIRES: dict[str, Wire] = {"chat": Chat(), "messages": Messages(), "responses": Responses()}
BY_PATH = {wire.path: wire for wire in WIRES.values()}
