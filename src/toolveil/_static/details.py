"""The facts about a function that its syntax gives, for the two readers that have the source."""

import ast

from toolveil._facts.functions import DerivedDetails
from toolveil._static.absent_names import absent_names
from toolveil._static.functions import FunctionSyntax, parameters_of


class WrittenDetails(DerivedDetails):
    def written(self) -> tuple[ast.Module, FunctionSyntax | ast.Lambda] | None:
        """Returns the function in its module, if it can be found."""
        raise NotImplementedError

    def is_quoted(self, name: str) -> bool:
        if (written := self.written()) is None:
            return False
        imports = (node for node in written[0].body if isinstance(node, ast.ImportFrom))
        futures = (alias for node in imports if node.module == "__future__" for alias in node.names)
        is_postponed = any(alias.name == "annotations" for alias in futures)
        return is_postponed or isinstance(self.annotations().get(name), ast.Constant)

    def is_unannotated(self, name: str) -> bool:
        return self.annotations().get(name, ...) is None

    def is_used(self, name: str) -> bool | None:
        written = self.written()
        return bool(_uses_in(written[1], name)) if written else None

    def is_used_as_object(self, name: str) -> bool:
        written, kinds = self.written(), [member.form().kind for member in self.slots[name].members]
        if written is None or kinds not in (["model"], ["root"]):
            return False
        uses, nodes = _uses_in(written[1], name), ast.walk(written[1])
        read = [n.attr for n in nodes if isinstance(n, ast.Attribute) and n.value in uses]
        # Any other use may be the test, or the conversion, that makes a dict work.
        return len(read) == len(uses) and not all(hasattr(dict, attribute) for attribute in read)

    def only_for_checkers(self, in_arguments: bool = True) -> dict[str, str]:
        match self.written():
            case module, ast.FunctionDef() | ast.AsyncFunctionDef() as function:
                return absent_names(module, function, in_arguments)
        return {}

    def annotations(self) -> dict[str, ast.expr | None]:
        written = self.written()
        return {p.arg: p.annotation for p in parameters_of(written[1].args)} if written else {}


def _uses_in(function: ast.AST, name: str) -> list[ast.Name]:
    return [node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == name]
