"""Reading a shell line into the commands and file changes in it, in order. Nothing is run."""

from __future__ import annotations

from chiron.actions import UNKNOWN, Action, Change, Command
from chiron.effects import changes_by, filter_of
from chiron.words import expand, text_of, value_of
from chiron.wrappers import names_from, output_of, run_by_find, script_of, unwrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

MAX_CHARACTERS = 200_000
MAX_ACTIONS = 5_000

_SYNTAX = frozenset("|&;<>()$`\\\"'\n#{}!")
_SEQUENCES = ("program", "subshell", "compound_statement", "do_group")


def read_line(line: str, cwd: str) -> list[Action]:
    reader = _Reader(cwd)
    reader.script(line)
    return reader.actions


class _Reader:
    def __init__(self, cwd: str) -> None:
        self.actions: list[Action] = []
        self.cwd = cwd
        self.variables = {"PWD": cwd}
        self.drafts: dict[str, Change] = {}  # a filter's output file -> what the filter changed

    def script(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"the command is longer than {MAX_CHARACTERS:,} characters")
        if _SYNTAX.isdisjoint(text):  # mere words: loading the parser would be most of the cost
            self.add(Command(text.split(), self.cwd, dict(self.variables)))
            return
        from chiron.grammar import PARSER

        self.visit(PARSER.parse(text.replace("\r\n", "\n").encode(errors="replace")).root_node)

    def add(self, command: Command) -> None:
        if len(self.actions) > MAX_ACTIONS:
            raise ValueError(f"the line holds more than {MAX_ACTIONS:,} commands")
        unwrap(command)
        if command.name in ("cd", "pushd") and command.arguments:
            self.cwd = command.path(command.arguments[-1])
        if (script := script_of(command)) is not None:
            outer = self.cwd, self.variables
            self.variables = dict(command.env)
            self.script(script)
            self.cwd, self.variables = outer
        elif command.name == "find" and (words := run_by_find(command)):
            self.add(Command(words, self.cwd, command.env))
        else:
            self.actions += [command, *changes_by(command)]
        if command.name in ("mv", "cp") and len(command.arguments) >= 2:
            source, destination = map(command.path, command.arguments[-2:])
            if source in self.drafts and self.drafts[source].path == destination:
                self.actions.append(self.drafts[source])

    def visit(
        self, node: Node, source: Command | None = None, redirects: tuple[Node, ...] = ()
    ) -> list[Command]:
        """Reads a node, and returns the commands in it. `source` is piped into it."""
        first = len(self.actions)
        children = [child for child in node.named_children if child.type != "comment"]
        if node.type == "redirected_statement":
            self._redirected(node, children, source, redirects)
        elif node.type == "command":
            self._command(node, source, redirects)
        elif node.type == "list" and len(children) == 2:
            left = self.visit(children[0], source)
            self._after(left, node.children[1].type, self.visit(children[1], None, redirects))
        elif node.type == "pipeline":
            for child in children:
                commands = self.visit(child, source, redirects if child == children[-1] else ())
                source = commands[-1] if commands else None
            self._after(self._since(first)[:-1], "|", self._since(first)[-1:])
        elif node.type == "variable_assignment":
            self._assign(node, self.variables)
        elif node.type == "for_statement":
            self._loop(node)
        else:
            self._sequence(node, children, source)
            self._write(redirects, None)
        return self._since(first)

    def _since(self, first: int) -> list[Command]:
        return [action for action in self.actions[first:] if isinstance(action, Command)]

    def _sequence(self, node: Node, children: list[Node], source: Command | None) -> None:
        cwd = self.cwd
        statements = [self.visit(child, source) for child in children]
        if node.type in _SEQUENCES and len(statements) > 1:
            self._after([c for earlier in statements[:-1] for c in earlier], ";", statements[-1])
        if node.type in ("subshell", "command_substitution"):
            self.cwd = cwd

    def _after(self, earlier: list[Command], operator: str, later: list[Command]) -> None:
        """Marks the commands whose failure is turned into success by what follows them."""
        if not later or operator == "&&":
            return
        last = later[-1]
        succeeds = last.name in ("true", ":") or last.words in (["exit", "0"], ["return", "0"])
        if operator == "||":
            # `&& echo PASS || echo FAIL` and `|| echo $?` report the outcome rather than hide it.
            reports = "$?" in "".join(last.words) or any(c.name == "echo" for c in earlier[-1:])
            succeeds |= last.name in ("echo", "printf") and not reports
        elif operator == ";":
            aborts = any(c.name == "set" and c.words[1:2] in (["-e"], ["-eu"]) for c in earlier)
            succeeds &= len(later) == 1 and not aborts
        for command in earlier:
            command.swallowed |= succeeds

    def _redirected(
        self, node: Node, children: list[Node], source: Command | None, outer: tuple[Node, ...]
    ) -> None:
        body = node.child_by_field_name("body")
        redirects = [child for child in children if child != body]
        heredocs = [redirect for redirect in redirects if redirect.type == "heredoc_redirect"]
        for heredoc in heredocs:
            redirects += heredoc.children_by_field_name("redirect")
        if body is None:
            self._write((*redirects, *outer), "")
            return
        commands = self.visit(body, source, (*redirects, *outer))
        # The grammar hangs the rest of a here-document's first line below the here-document.
        for heredoc in heredocs:
            for child in heredoc.named_children:
                if child.type == "pipeline":
                    self.visit(child, commands[-1] if commands else None)
            if right := heredoc.child_by_field_name("right"):
                operator = text_of(heredoc.child_by_field_name("operator"))
                self._after(commands, operator, self.visit(right))

    def _command(self, node: Node, source: Command | None, redirects: tuple[Node, ...]) -> None:
        command = Command([], self.cwd, dict(self.variables))
        command.source, command.stdin = source, output_of(source)
        for child in node.named_children:
            if child.type == "variable_assignment":
                self._assign(child, command.env)
            elif child.type.endswith("_redirect"):
                redirects += (child,)
            else:
                command.words += self._words(child)
        for redirect in redirects:
            # ... and the words after a redirection's target below the redirection.
            for word in redirect.children_by_field_name("destination")[1:]:
                command.words += self._words(word)
            for part in redirect.named_children:
                if redirect.type == "herestring_redirect":
                    command.stdin = " ".join(self._words(part))
                elif part.type == "heredoc_body":
                    command.stdin = text_of(part)
                    for inner in part.named_children:
                        self.visit(inner)
        self.add(command)
        for path in self._write(redirects, output_of(command)):
            if change := filter_of(command):
                self.drafts[path] = change

    def _write(self, redirects: tuple[Node, ...], text: str | None) -> list[str]:
        paths = []
        for redirect in redirects:
            target = redirect.child_by_field_name("destination")
            operator = next((child.type for child in redirect.children if not child.is_named), "")
            if target and operator in (">", ">|", "&>", ">>", "&>>"):
                path = Command([], self.cwd, {}).path("".join(self._words(target)[:1]))
                how = "append" if operator.endswith(">>") else "write"
                self.actions.append(Change(how, path, text))
                paths.append(path)
        return paths

    def _loop(self, node: Node) -> None:
        values = [w for value in node.children_by_field_name("value") for w in self._words(value)]
        body = node.child_by_field_name("body")
        for value in values[:20] or [UNKNOWN]:
            self.variables[text_of(node.child_by_field_name("variable"))] = value
            if body:
                self.visit(body)

    def _assign(self, node: Node, variables: dict[str, str]) -> None:
        value = node.child_by_field_name("value")
        text = value_of(value, self.variables, self._substitute) if value else ""
        variables[text_of(node.child_by_field_name("name"))] = text[:MAX_CHARACTERS]

    def _words(self, node: Node) -> list[str]:
        word = node.children[0] if node.type == "command_name" and node.children else node
        return expand(word, self.variables, self._substitute)

    def _substitute(self, node: Node) -> str:
        commands = self.visit(node)
        if commands and commands[-1].name == "pwd":
            return self.cwd
        return " ".join(names_from(commands[-1] if commands else None))
