"""Joining the fragments of streamed tool calls, whose indexes and ids cannot be trusted."""

import json
from dataclasses import dataclass, field

from amberfw.documents import Json
from amberfw.model.calls import DECODER, make_call
from amberfw.model.chat import Call


@dataclass
class _Draft:
    index: object
    id: str
    name: str = ""
    pieces: list[str] = field(default_factory=list)

    @property
    def arguments(self) -> str:
        return "".join(self.pieces)

    @property
    def closed(self) -> bool:
        """Whether the arguments are a whole object, so that more of them are another call's."""
        if not "".join(self.pieces[-3:]).rstrip().endswith("}"):
            return False
        try:
            DECODER.decode(self.arguments)
        except (ValueError, RecursionError):
            return False
        return True


class CallFragments:
    def __init__(self) -> None:
        self._drafts: list[_Draft] = []

    def __len__(self) -> int:
        return len(self._drafts)

    def add(self, fragment: Json) -> int:
        """Take one entry of `tool_calls`, and give the number of characters that it brought."""
        function = fragment.get("function") or fragment
        index, id = fragment.get("index"), str(fragment.get("id") or "")
        name, piece = str(function.get("name") or ""), function.get("arguments")
        if not isinstance(piece, str):
            piece = "" if piece is None else json.dumps(piece)
        if not (id or name or piece):
            return 0

        draft = self._continued(index, id, name)
        if draft is None:
            draft = self._open(index, id)
        elif piece.lstrip().startswith("{") and draft.closed:
            if piece == draft.arguments and (id or not name):
                return 0  # the whole call once more, which must not run twice
            if draft.arguments == "{}":
                draft.pieces.clear()  # a placeholder that came before the real arguments
            else:
                name, draft = name or draft.name, self._open(index, id)
        draft.id = draft.id or id
        if name and name != draft.name:
            draft.name = name if name.startswith(draft.name) else draft.name + name
        if piece:
            draft.pieces.append(piece)
        return len(name) + len(piece)

    def calls(self, *, cut: bool) -> list[Call]:
        return [
            make_call(draft.name, draft.arguments, id=draft.id, cut=cut and draft is last)
            for last in self._drafts[-1:]
            for draft in self._drafts
        ]

    def _open(self, index: object, id: str) -> _Draft:
        self._drafts.append(_Draft(index, id))
        return self._drafts[-1]

    def _continued(self, index: object, id: str, name: str) -> _Draft | None:
        """The call that this fragment belongs to, or None if it begins one."""
        near = [draft for draft in self._drafts if index is None or draft.index == index]
        if not near:  # some servers count fragments, not calls
            return self._drafts[-1] if self._drafts and not name and not id else None
        draft = next((draft for draft in reversed(near) if id and draft.id == id), near[-1])
        if not name or not draft.name:
            return draft
        if id and draft.id and id != draft.id:
            return None
        name_in_pieces = not draft.pieces and index is not None
        return draft if name == draft.name or name_in_pieces else None
