"""Random expressions of a given type, with side effects only where their order cannot matter or is specified.

GLSL fixes the order for `&&`, `||`, `?:`, the comma, the arguments of a call, and the two sides of an assignment.
Everywhere else, each operand is made under a `Guard` that keeps it from what the others read and write.
"""

import re
from collections.abc import Iterable

from tools.differential.datatypes import BOOL, INT, UINT, Type, matrix, vector
from tools.differential.operations import FLOAT_LIMIT, WRAPS, rows_for
from tools.differential.scope import Function, Scope
from tools.differential.tree import Guard, Node, Variable, fill, joined

_EDGES = (0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0xFFFF, 0x10000, 31, 32, 255, 0x9E3779B9)
_MOST_COST = 1500  # Keeps a run short, and far from the number of iterations at which llvmpipe gives up.
_OPERAND = re.compile(r"<(T|(?:bool|int|uint|float)[\dN]?|mat[\dNCR]x[\dNCR])>")
_COMPOUND = ("+= @", "-= @", "*= @", "^= @", "|= @", "&= @", "<<= (@ & 7U)", ">>= (@ & 7U)", "/= ((@ & 3U) + 1U)")


class Expressions:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.random = scope.random

    def any(self, type: Type, guard: Guard, depth: int) -> Node:
        self.scope.cost += self.scope.repeats
        made = None
        while made is None and depth > 0 and self.scope.chance(0.95 if type == BOOL else 0.85):
            weights = {
                self._operation: 9,
                self._read: 1 if type == BOOL else 3,
                self._constructor: 1.5,
                self._selection: 0.7,
                self._ternary: 1.2,
                self._comma: 0.4,
                self._call: 3,
                self.assignment: 1.2,
                self._increment: 1,
                self._atomic: 0.2,
                self._short_circuit: 4,
                self._comparison: 0.7,
            }
            made = self.scope.pick(weights)(type, guard, depth - 1)
        if made is None and self.scope.chance(0.85):
            made = self._read(type, guard, 0)
        made = made or self.literal(type)
        node = Node(made)
        node.role, node.simplest, node.is_place = type.name, type.zero(), made.is_place
        return node

    def literal(self, type: Type) -> Node:
        if type.parts:
            return fill(f"{type.name}(@)", joined(map(self.literal, type.parts)))
        if type.kind == "bool":
            return Node(self.random.choice(("true", "false")))
        suffix = {"int": "", "uint": "u", "float": ".0"}[type.kind]
        if type.kind != "float" and self.scope.chance(0.12):
            return Node(f"{self.random.choice(_EDGES):#x}{suffix}")
        number = self.random.choice((0, 1, 2, self.random.randint(0, 9), self.random.randint(0, FLOAT_LIMIT)))
        is_negative = type.kind != "uint" and self.scope.chance(0.25)
        return Node(f"(-{number}{suffix})" if is_negative else f"{number}{suffix}")

    def unordered(self, types: Iterable[Type], guard: Guard, depth: int) -> list[Node]:
        operands = []
        for type in types:
            operands.append(self.any(type, guard, depth))
            guard = guard.beside(operands[-1])
        return operands

    def wrapped(self, value: Node) -> Node:
        return fill(self.random.choice(WRAPS), value)

    def target(self, type: Type, guard: Guard, depth: int) -> tuple[Node, Variable] | None:
        """An l-value and the variable that it is in. The node's effects are those of its indices alone."""
        variable = self._choose([each for each in self._writable(guard) if each.type.holds(type)])
        if variable is None:
            return None
        return self._select(Node(variable.name), variable.type, type, guard.hiding(variable), depth), variable

    def assignment(self, type: Type, guard: Guard, depth: int) -> Node | None:
        found = self.target(type, guard, depth)
        if found is None:
            return None
        place, variable = found
        operator, operand = "= @", type
        if type.kind in ("int", "uint") and self.scope.chance(0.6):
            operator = _with_suffixes(self.random.choice(_COMPOUND), type)
            operand = type if self.scope.chance(0.7) else vector(type.kind)
        value = self.any(operand, guard.keeping([variable]), depth)
        return Node(fill(f"(@ {operator})", place, value), reads=[variable], writes=[variable])

    def callable(self, guard: Guard) -> list[Function]:
        room = (_MOST_COST - self.scope.cost) // self.scope.repeats
        return [each for each in self.scope.functions if each.cost <= room and guard.allows(each.reads, each.writes)]

    def call(self, function: Function, guard: Guard, depth: int) -> Node | None:
        """Arguments may alias each other and the globals, but no two are copied out to one variable.

        glslang reads a variable only after all arguments have run, so none changes one that was passed bare before it.
        """
        arguments, written = [], []
        for qualifier, type in function.parameters:
            if qualifier.endswith("out"):
                found = self.target(type, guard, depth)
                if found is None:
                    return None
                arguments.append(found[0])
                written.append(found[1])
                guard = guard.keeping([found[1]])
            else:
                arguments.append(self.any(type, guard, depth))
                if arguments[-1].is_place:
                    guard = guard.keeping(self._may_hold(arguments[-1], type))
        self.scope.cost += function.cost * self.scope.repeats
        text = fill(f"{function.name}(@)", joined(arguments))
        return Node(text, reads=[*function.reads, *written], writes=[*function.writes, *written])

    def _may_hold(self, value: Node, type: Type) -> list[Variable]:
        return [each for each in value.reads if not type.is_simple or each.type.holds(vector(type.kind))]

    def _writable(self, guard: Guard) -> list[Variable]:
        return [each for each in self.scope.variables() if each.is_writable and each not in guard.unwritable]

    def _choose(self, variables: list[Variable]) -> Variable | None:
        """Later declarations are likelier, so that values flow from one statement to the next."""
        return self.random.choices(variables, range(2, len(variables) + 2))[0] if variables else None

    def _read(self, type: Type, guard: Guard, depth: int) -> Node | None:
        readable = [each for each in self.scope.variables() if each not in guard.unreadable]
        variable = self._choose([each for each in readable if each.type.holds(type)])
        if variable is None:
            return None
        return self._select_value(Node(variable.name, reads=[variable]), variable.type, type, guard, depth)

    def _selection(self, type: Type, guard: Guard, depth: int) -> Node | None:
        wholes = [each for each in self.scope.aggregates if each.holds(type) and each != type]
        if type.is_simple and (not wholes or self.scope.chance(0.6)):
            whole = vector(type.kind, self.random.randint(2, 4))
            letters = "".join(self.random.choices("xyzw"[: whole.width], k=type.width))
            return _place(fill(f"@.{letters}", self.any(whole, guard, depth)))
        if not wholes:
            return None
        whole = self.random.choice(wholes)
        return self._select_value(self.any(whole, guard, depth), whole, type, guard, depth)

    def _select_value(self, base: Node, whole: Type, wanted: Type, guard: Guard, depth: int) -> Node:
        return _place(self._select(base, whole, wanted, guard, depth))

    def _select(self, base: Node, whole: Type, wanted: Type, guard: Guard, depth: int) -> Node:
        while whole != wanted or (whole.form == "vector" and self.scope.chance(0.25)):
            if whole.form == "struct":
                index = self.random.choice([at for at, part in enumerate(whole.parts) if part.holds(wanted)])
                base, whole = Node(base, whole.selector(index)), whole.parts[index]
            elif whole.form == "vector" and (wanted.parts or self.scope.chance(0.7)):
                width = wanted.width if self.scope.chance(0.85) else self.random.randint(wanted.width, whole.width)
                letters = self.random.sample(self.random.choice(("xyzw", "rgba", "stpq"))[: whole.width], width)
                base, whole = Node(base, ".", *letters), vector(whole.kind, width)
            else:
                base, whole = fill("@[@]", base, self._index(whole.width, guard.beside(base), depth)), whole.parts[0]
        return base

    def _index(self, length: int, guard: Guard, depth: int) -> Node:
        counters = [each for each in self.scope.variables() if 0 < each.below <= length]
        if counters and self.scope.chance(0.6):
            return Node(self.random.choice(counters).name)
        if self.scope.chance(0.4 if depth else 0.7):
            return Node(str(self.random.randrange(length)))
        forms = [(f"@ % {length}u", UINT), (f"clamp(@, 0, {length - 1})", INT), (f"@ ? {length - 1} : 0", BOOL)]
        if length in (2, 4):
            forms += [(f"@ & {length - 1}", INT)] * 3
        template, type = self.random.choice(forms)
        return fill(template, self.any(type, guard, depth))

    def _operation(self, type: Type, guard: Guard, depth: int) -> Node | None:
        if not type.kind:
            return None
        row = _with_suffixes(self.random.choice(rows_for(type.form, type.kind)), type).replace("#T", type.name)
        sizes = {"N": self.random.randint(2, 4), "C": type.width, "R": type.parts[0].width if type.parts else 1}
        operands = self.unordered([_operand_type(name, type, sizes) for name in _OPERAND.findall(row)], guard, depth)
        node = fill(_OPERAND.sub("@", row.removeprefix("WRAP")), *operands)
        node.is_place = not row.startswith("(")  # A conversion to the same type is no operation to glslang.
        return self.wrapped(node) if row.startswith("WRAP") else node

    def _constructor(self, type: Type, guard: Guard, depth: int) -> Node | None:
        if not type.parts:
            return None
        parts = list(type.parts)
        if type.form == "vector" and type.width > 2 and self.scope.chance(0.6):
            parts = self.random.sample([vector(type.kind, type.width - 1), vector(type.kind)], 2)
        return fill(f"{type.name}(@)", joined(self.unordered(parts, guard, depth if len(parts) < 3 else depth // 2)))

    def _ternary(self, type: Type, guard: Guard, depth: int) -> Node:
        return fill("(@ ? @ : @)", *(self.any(each, guard, depth) for each in (BOOL, type, type)))

    def _comma(self, type: Type, guard: Guard, depth: int) -> Node | None:
        effect = self.assignment(self.scope.simple_type(), guard, depth)
        return effect and _place(fill("(@, @)", effect, self.any(type, guard, depth)))

    def _short_circuit(self, type: Type, guard: Guard, depth: int) -> Node | None:
        if type != BOOL:
            return None
        template = self.random.choice(("(@ && @)", "(@ || @)"))
        return _place(fill(template, self.any(BOOL, guard, depth), self.any(BOOL, guard, depth)))

    def _comparison(self, type: Type, guard: Guard, depth: int) -> Node | None:
        if type != BOOL:
            return None
        operands = self.unordered([self.scope.any_type()] * 2, guard, depth)
        return fill(self.random.choice(("(@ == @)", "(@ != @)")), *operands)

    def _call(self, type: Type, guard: Guard, depth: int) -> Node | None:
        functions = [each for each in self.callable(guard) if each.result and each.result.holds(type)]
        if not functions:
            return None
        function = self.random.choice(functions)
        assert function.result
        value = self.call(function, guard, depth)
        return value and self._select(value, function.result, type, guard, 0)

    def _increment(self, type: Type, guard: Guard, depth: int) -> Node | None:
        found = self.target(type, guard, depth) if type.kind in ("int", "uint") else None
        if found is None:
            return None
        template = self.random.choice(("(@++)", "(@--)", "(++@)", "(--@)"))
        return Node(fill(template, found[0]), reads=[found[1]], writes=[found[1]])

    def _atomic(self, type: Type, guard: Guard, depth: int) -> Node | None:
        variable = self._choose([each for each in self._writable(guard) if each.in_memory and each.type == type])
        if variable is None or type not in (INT, UINT):
            return None
        name = self.random.choice(("Add", "Min", "Max", "Xor", "Exchange"))
        value = self.any(type, guard.keeping([variable]), depth)
        return Node(fill(f"atomic{name}({variable.name}, @)", value), reads=[variable], writes=[variable])


def _place(node: Node) -> Node:
    node.is_place = True
    return node


def _with_suffixes(template: str, type: Type) -> str:
    return re.sub(r"(?<=[\df])U\b", "u" if type.kind == "uint" else "", template)


def _operand_type(name: str, result: Type, sizes: dict[str, int]) -> Type:
    if name == "T":
        return result
    numbers = [sizes.get(letter) or int(letter) for letter in re.findall(r"[\dNCR]", name)]
    if name.startswith("mat"):
        return matrix(*numbers)
    return vector(name.rstrip("1234N"), numbers[0] if numbers else result.width)
