"""Random statements. Every loop has a counter that nothing can hold back, and every variable starts with a value.

What a program computes is mixed into the global `digest` as it goes, so that a wrong value or a wrong path shows.
"""

from dataclasses import dataclass, replace

from tools.differential.datatypes import BOOL, FLOAT, INT, UINT, Type
from tools.differential.expressions import Expressions
from tools.differential.scope import Function, Scope
from tools.differential.tree import Guard, Node, Variable, fill, joined, removable

DIGEST = Variable("digest", UINT)
SAVE_DIGEST = "results.words[gl_LocalInvocationIndex] = digest;\n"

_MOST_TRIPS = 4
_MOST_DEPTH = 4
_LEAVES_OBSERVED = 4
_AS_UINT = {"bool": "uint({})", "int": "uint({})", "uint": "{}", "float": "uint(int({}))"}

# `$` is the counter, `LIMIT` is at most `_MOST_TRIPS`, and `TEST` and `STEP` may add a condition and a side effect.
# With each loop is the type of its counter, and whether that counts from 0 to below the limit within the body.
_LOOPS = {
    "for (int $ = 0; $ < LIMIT TEST; $++ STEP) {\nBODY}\n": (INT, True),
    "for (int $ = 0; LIMIT > $; ++$) {\nBODY}\n": (INT, True),
    "for (uint $ = 0u; $ < uint(LIMIT) TEST; $ += 1u STEP) {\nBODY}\n": (UINT, True),
    "for (int $ = LIMIT - 1; $ >= 0 TEST; $-- STEP) {\nBODY}\n": (INT, True),
    "for (int $ = -2; $ <= LIMIT; $ += 2 STEP) {\nBODY}\n": (INT, False),
    "for (uint $ = 0xfffffffeu; $ != 1u TEST; $++) {\nBODY}\n": (UINT, False),
    "for (float $ = 0.0; $ < float(LIMIT) TEST; $ += 1.0) {\nBODY}\n": (FLOAT, False),
    "for (int $ = 0; ; $++ STEP) {\nif ($ >= LIMIT) break;\nBODY}\n": (INT, True),
    "int $ = 0;\nwhile ($++ < LIMIT TEST) {\nBODY}\n": (INT, False),
    "int $ = 0;\nwhile ($ < LIMIT TEST) {\n$++;\nBODY}\n": (INT, False),
    "int $ = 0;\nwhile (bool more$ = $++ < LIMIT TEST) {\nBODY}\n": (INT, False),
    "int $ = 0;\nwhile (true) {\nif (++$ > LIMIT) break;\nBODY}\n": (INT, False),
    "int $ = 0;\ndo {\nBODY} while (++$ < LIMIT TEST);\n": (INT, False),
    "int $ = 0;\ndo {\n$++;\nBODY} while ($ < LIMIT TEST);\n": (INT, False),
    "int $ = 0;\ndo {\nBODY} while (false);\n": (INT, False),
}


@dataclass(frozen=True)
class Position:
    """Where a statement stands."""

    guard: Guard  # Keeps a function without side effects from the globals.
    result: Type | None = None
    is_main: bool = False
    depth: int = 0
    can_break: bool = False
    can_continue: bool = False
    in_case: bool = False  # A declaration here lasts into the next case, where it has no value, so it hides nothing.

    def inside(self) -> "Position":
        return replace(self, depth=self.depth + 1, in_case=False)


class Statements:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.random = scope.random
        self.expressions = Expressions(scope)
        self._left = 0

    def body(self, at: Position, size: int) -> Node:
        """About `size` statements, counting those that are nested."""
        self._left = size
        statements = [removable(self._declaration(at)) for _ in range(size // 4)]
        while self._left > 0:
            statements.append(self._statement(at))
        return Node(*statements)

    def call(self, function: Function, at: Position) -> Node | None:
        call = self.expressions.call(function, at.guard, 1)
        found = function.result and self.expressions.target(function.result, at.guard, 0)
        if call and found:
            return Node(found[0], " = ", call, ";\n", writes=[found[1]])
        return call and Node(call, ";\n")

    def call_with_new_variables(self, function: Function, at: Position) -> Node:
        """Declares a variable of each type that the call writes, and observes them afterwards."""
        types = [type for qualifier, type in function.parameters if qualifier.endswith("out")]
        with self.scope.nested():
            declarations = [removable(self._declare(type, at)) for type in [*types, function.result] if type]
            call = removable(self.call(function, at) or Node())
            return removable(fill("{\n@@@}\n", Node(*declarations), call, self.observe(self.scope.innermost(), at)))

    def value(self, type: Type, at: Position) -> Node:
        return self.expressions.any(type, at.guard, self.random.choice((type == BOOL, 1, 1, 2, 2, 3)))

    def observe(self, variables: list[Variable], at: Position) -> Node:
        if DIGEST in at.guard.unwritable:
            return Node()
        lines = []
        for variable in variables:
            leaves = list(variable.type.leaves())
            chosen = self.random.sample(leaves, min(len(leaves), _LEAVES_OBSERVED))
            terms = [_AS_UINT[kind].format(variable.name + path) for path, kind in chosen]
            total = " + ".join(f"{term} * {2 * index + 1}u" if index else term for index, term in enumerate(terms))
            lines.append(removable(Node(f"digest = digest * 31u + {total};\n", reads=[variable], writes=[DIGEST])))
        return Node(*lines)

    def _statement(self, at: Position) -> Node:
        self._left -= 1
        nests = at.depth < _MOST_DEPTH and self._left > 0
        weights = {
            self._declaration: 3,
            self._assignment: 5,
            self._float_update: 0.8,
            self._call: 3,
            self._observation: 1.5,
            self._guarded_jump: 3 if at.can_break else 0.6,
            self._if: 2.5 * nests,
            self._loop: 2.5 * (nests and self.scope.repeats < _MOST_TRIPS**3),
            self._switch: 1.5 * nests,
        }
        while (made := self.scope.pick(weights)(at)) is None:
            pass
        return removable(made)

    def _sequence(self, at: Position, jumps: float) -> Node:
        """Statements in the current scope, which end in a jump with the probability `jumps`."""
        count = self.random.randint(1, 3)
        statements = [self._statement(at) for index in range(count) if index == 0 or self._left > 0]
        statements.append(self.observe([each for each in self.scope.innermost() if self.scope.chance(0.7)], at))
        if self.scope.chance(jumps):
            statements.append(removable(self._jump(at)))
        return Node(*statements)

    def _block(self, at: Position, jumps: float) -> Node:
        with self.scope.nested():
            return self._sequence(at, jumps)

    def _declaration(self, at: Position) -> Node:
        return self._declare(self.scope.any_type(), at, is_constant=self.scope.chance(0.1))

    def _declare(self, type: Type, at: Position, *, is_constant: bool = False) -> Node:
        value = self.value(type, at)
        name = self.scope.fresh_name() if at.in_case else self.scope.local_name()
        self.scope.declare(Variable(name, type, not is_constant))
        return fill(f"{'const ' * is_constant}{type.name} {name} = @;\n", value)

    def _assignment(self, at: Position) -> Node | None:
        made = self.expressions.assignment(self.scope.any_type(), at.guard, self.random.randint(1, 2))
        return made and Node(made, ";\n")

    def _float_update(self, at: Position) -> Node | None:
        """A compound assignment can leave the exact range, so a second assignment brings the target back."""
        type = self.random.choice([self.scope.simple_type().of_kind("float"), *self.scope.aggregates[:1]])
        found = self.expressions.target(type, at.guard, 0) if type.kind == "float" else None
        if found is None:
            return None
        target, variable = found
        place = str(target)
        can_multiply = type.is_simple or type.width == type.parts[0].width
        operator = self.random.choice(["+= @", "-= @", "++", "--", *["*= @"] * 2 * can_multiply])
        value = self.expressions.any(type, at.guard.beside(target).keeping([variable]), 1)
        update = fill(f"{place} {operator};\n", *[value] * operator.count("@"))
        columns = [place] if type.is_simple else [f"{place}[{index}]" for index in range(type.width)]
        wraps = [fill(f"{column} = @;\n", self.expressions.wrapped(Node(column))) for column in columns]
        return Node(update, *wraps, reads=[variable, *target.reads], writes=[variable])

    def _call(self, at: Position) -> Node | None:
        functions = self.expressions.callable(at.guard)
        return self.call(self.random.choice(functions), at) if functions else None

    def _observation(self, at: Position) -> Node:
        return self.observe([self.random.choice(self.scope.variables()[-6:])], at)

    def _jump(self, at: Position) -> Node:
        word = self.scope.pick({"break": 3 * at.can_break, "continue": 3 * at.can_continue, "return": 1})
        if word != "return":
            return Node(f"{word};\n")
        if at.result:
            return fill("return @;\n", self.value(at.result, at))
        return Node(SAVE_DIGEST * at.is_main, "return;\n")

    def _guarded_jump(self, at: Position) -> Node | None:
        if at.is_main and at.depth == 0 and self._left > 3:
            return None
        return fill("if (@) {\n@}\n", self.value(BOOL, at), self._jump(at))

    def _if(self, at: Position) -> Node:
        jumps = 0.3 if at.can_break or not at.is_main else 0.05
        parts = [fill("if (@) {\n@}", self.value(BOOL, at), self._block(at.inside(), jumps))]
        if self.scope.chance(0.15):
            parts.append(fill(" else if (@) {\n@}", self.value(BOOL, at), self._block(at.inside(), jumps)))
        if self.scope.chance(0.5):
            parts.append(fill(" else {\n@}", self._block(at.inside(), jumps)))
        return Node(*parts, "\n")

    def _loop(self, at: Position) -> Node:
        template = self.random.choice(list(_LOOPS))
        type, is_index = _LOOPS[template]
        name, trips = self.scope.fresh_name(), self.random.randint(1, _MOST_TRIPS)
        with self.scope.nested(_MOST_TRIPS):
            limit = Node(str(trips))
            if self.scope.chance(0.35):
                limit, trips = fill("((@ & 3) + 1)", self.value(INT, at)), _MOST_TRIPS
            step = self.expressions.assignment(self.scope.simple_type(), at.guard, 1)
            counter = Variable(name, type, is_writable=False)
            self.scope.declare(counter)
            pieces = {
                "LIMIT": limit,
                " TEST": fill(" && @", self.value(BOOL, at)) if self.scope.chance(0.25) else Node(),
                " STEP": Node(", ", step) if step and self.scope.chance(0.3) else Node(),
            }
            self.scope.declare(replace(counter, below=trips * is_index))
            pieces["BODY"] = self._sequence(replace(at.inside(), can_break=True, can_continue=True), 0.12)
        used = sorted((key for key in pieces if key in template), key=template.index)
        for key in used:
            template = template.replace(key, "@")
        return fill(template.replace("$", name), *(pieces[key] for key in used))

    def _switch(self, at: Position) -> Node:
        template, type, labels = self.random.choice(
            [
                ("@ & 3", INT, ["0", "1", "2", "3"]),
                ("@ % 5u", UINT, ["0u", "1u", "2u", "3u", "4u"]),
                ("(@ & 3) - 2", INT, ["-2", "-1", "0", "1", "7"]),
                ("@", INT, ["0", "1", "2", "-1", "0x7fffffff"]),
            ]
        )
        selector = fill(template, self.value(type, at))
        heads = [f"case {label}:\n" for label in self.random.sample(labels, self.random.randint(1, 4))]
        if self.scope.chance(0.75):
            heads.insert(self.random.randint(0, len(heads)), "default:\n")
        inside = replace(at.inside(), can_break=True, in_case=True)
        cases = []
        for head in heads:
            is_bare = head != heads[-1] and self.scope.chance(0.2)
            body = Node() if is_bare else self._block(inside, 0.2)
            ending = "" if is_bare else "break;\n" if self.scope.chance(0.5) else "{}\n" * (head == heads[-1])
            cases.append(Node(head, body, ending))
        return fill("switch (@) {\n@}\n", selector, joined(cases, ""))
