"""Parses the small parts of a line: types, values and attributes."""

from __future__ import annotations

import math
import re
from typing import Final, final

from shadeloom.diagnostics.limits import MAX_NESTING
from shadeloom.ir.module import SpecOp, default_of
from shadeloom.ir.text.scanner import Scanner
from shadeloom.ir.text.spelling import FLAG_WORDS, decoration_numbers, decoration_words
from shadeloom.types import foreign
from shadeloom.types.constants import Constant, ForeignConstant, Number, fit, from_bits
from shadeloom.types.core import (
    ACCELERATION_STRUCTURE,
    ATOMIC_UINT,
    BOOL,
    ENCODED_FLOATS,
    F32,
    I32,
    LONGEST_VECTOR,
    RAY_QUERY,
    SCALARS,
    U32,
    UNSIZED,
    VOID,
    Kind,
    Matrix,
    Space,
    Specialized,
    Struct,
    Type,
    Value,
    array,
    cooperative_matrix,
    matrix,
    pointer,
    vector,
)
from shadeloom.types.decorations import Decorations
from shadeloom.types.foreign import Foreign, Items
from shadeloom.types.opaque import ATTACHMENTS, SAMPLER, SHADOW_SAMPLER, Dim, Texture, texture

_FLAG_BITS: Final = {word: bit for bit, word in FLAG_WORDS.items()}
_TEXTURE_KINDS: Final = {
    "sampler": Kind.SAMPLED_TEXTURE,
    "texture": Kind.TEXTURE,
    "image": Kind.IMAGE,
    "subpass": Kind.IMAGE,
}
_IMAGE_FORMAT: Final = r"(r|rg|rgba)((8|16)(_snorm)?|(16|32)f|(8|16|32|64)u?i)|r11f_g11f_b10f|rgb10_a2(ui)?"

# Passes and writers look into these items, so their first operands must be there, and be what SPIR-V has.
_LEADING_OPERANDS: Final[dict[str, tuple[type, ...]]] = {
    **dict.fromkeys([foreign.CAPABILITY, foreign.EXTENSION, "OpExtInstImport"], (str,)),
    **dict.fromkeys([foreign.MEMORY_ACCESS, foreign.IMAGE_OPERANDS, foreign.EXECUTION_MODEL], (int,)),
    **dict.fromkeys([foreign.LOOP_CONTROL, foreign.FUNCTION_CONTROL], (int,)),
    foreign.MEMORY_MODEL: (int, int),
    "OpacityMicromapIdKHR": (Value,),
    "OpExtInst": (ForeignConstant, int),
}
_OPERAND_KINDS: Final = {str: "a string", int: "a word", Value: "a value", ForeignConstant: "a foreign constant"}


def _basic_types() -> dict[str, Type]:
    types = [VOID, ATOMIC_UINT, SAMPLER, SHADOW_SAMPLER, ACCELERATION_STRUCTURE, RAY_QUERY, *ATTACHMENTS]
    for scalar in (*SCALARS, *ENCODED_FLOATS):
        types.extend(scalar.vectors)
        if scalar.kind is Kind.FLOAT:
            types.extend([matrix(scalar, columns, rows) for columns in (2, 3, 4) for rows in (2, 3, 4)])
    return {type.name: type for type in types}


def _long_vector_named(name: str) -> Type | None:
    prefix, _, size = name.partition("vec")
    if size.isascii() and size.isdigit() and len(size) < 5 and 4 < int(size) <= LONGEST_VECTOR:
        for scalar in (*SCALARS, *ENCODED_FLOATS):
            if scalar.prefix == prefix:
                return vector(scalar, int(size))
    return None


def _texture_named(name: str) -> Texture | None:
    shadow = name.endswith("Shadow")
    arrayed = name.removesuffix("Shadow").endswith("Array")
    for stem, kind in _TEXTURE_KINDS.items():
        prefix, _, shape = name.removesuffix("Shadow").removesuffix("Array").partition(stem)
        for result in SCALARS:
            if result.prefix == prefix and shape in list(Dim):
                found = texture(kind, Dim(shape), result, arrayed, shadow)
                return found if found.name == name else None
    return None


@final
class Terms:
    """Holds what has been declared so far, by its name as written."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.types = _basic_types()
        self.globals: dict[str, Value] = {}
        self.locals: dict[str, Value] = {}

    def new_name(self, sigil: str) -> tuple[str, str]:
        """A name that is being declared, and the hint in it."""
        scanner = self.scanner
        if not scanner.at_name(sigil):
            scanner.expected(f"a name that starts with '{sigil}'")
        name = scanner.text
        if name in self.locals or name in self.globals or name in self.types:
            scanner.fail("ir-name", scanner.pos, f"{scanner.quoted()} is declared twice")
        hint = scanner.hint()
        scanner.advance()
        return name, hint

    def type(self, depth: int = 0) -> Type:
        scanner = self.scanner
        if depth > MAX_NESTING:
            self._refuse_nesting(scanner.pos)
        if scanner.text == "array":
            return self._array(depth)
        if scanner.accept("coopmat"):
            return self._cooperative_matrix()
        if scanner.accept("ptr"):
            scanner.expect("<")
            space = Space(scanner.choice("an address space", [str(space) for space in Space]))
            scanner.expect(",")
            pointee = self.type(depth + 1)
            scanner.expect(">")
            return pointer(space, pointee)
        type = self._named_type()
        if isinstance(type, Matrix) and scanner.accept("<"):
            stride = self._stride()
            row_major = scanner.accept(",")
            if row_major:
                scanner.expect("row_major")
            scanner.expect(">")
            return matrix(type.scalar, type.columns, type.rows, stride, row_major)
        if isinstance(type, Texture) and scanner.accept("<"):
            if not re.fullmatch(_IMAGE_FORMAT, scanner.text):
                scanner.expected("an image format")
            type = type.with_format(scanner.advance())
            scanner.expect(">")
        return type

    def struct(self) -> Struct:
        pos = self.scanner.pos
        type = self.type()
        if not isinstance(type, Struct):
            self.scanner.fail("ir-syntax", pos, "expected a struct")
        return type

    def check_nesting(self, type: Type, pos: int) -> None:
        if type.depth > MAX_NESTING:
            self._refuse_nesting(pos)

    def _refuse_nesting(self, pos: int) -> None:
        self.scanner.report.limit(pos, f"types nest deeper than the limit of {MAX_NESTING}")

    def _named_type(self) -> Type:
        scanner = self.scanner
        if scanner.kind != "word" and not scanner.at_name("$"):
            scanner.expected("a type")
        type = self.types.get(scanner.text) or _texture_named(scanner.text) or _long_vector_named(scanner.text)
        if type is None:
            scanner.unknown("a type", self.types)
        self.types[scanner.advance()] = type
        return type

    def _array(self, depth: int) -> Type:
        scanner = self.scanner
        pos = scanner.pos
        scanner.advance()
        scanner.expect("<")
        element = self.type(depth + 1)
        length = UNSIZED
        specialized: Specialized | None = None
        more = scanner.accept(",")
        if more and scanner.text != "stride":
            if scanner.at_name("@"):
                specialized, length = self._specialized_length()
            else:
                length = scanner.integer(1)
            more = scanner.accept(",")
        type = array(element, length, self._stride() if more else 0, specialized)
        scanner.expect(">")
        self.check_nesting(type, pos)
        return type

    def _cooperative_matrix(self) -> Type:
        scanner = self.scanner
        scanner.expect("<")
        pos = scanner.pos
        element = self._named_type()
        if not (element.is_scalar and element.is_numeric):
            scanner.fail("ir-invalid", pos, "the elements of a cooperative matrix are numbers")
        shape: list[int | Specialized] = []
        for _ in range(4):
            scanner.expect(",")
            shape.append(self._specialized_length(0)[0] if scanner.at_name("@") else scanner.integer())
        scanner.expect(">")
        return cooperative_matrix(element, tuple(shape))

    def _specialized_length(self, least: int = 1) -> tuple[Specialized, int]:
        pos = self.scanner.pos
        value = self.value()
        default = default_of(value)
        is_integer = value.type.is_scalar and value.type.is_integer
        is_usable = default is not None and is_integer and (isinstance(value, SpecOp) or default.integer >= least)
        if not isinstance(value, Specialized) or default is None or not is_usable:
            self.scanner.fail("ir-invalid", pos, "a named length must be a specialised integer, positive by default")
        return value, default.integer

    def _stride(self) -> int:
        self.scanner.expect("stride")
        self.scanner.expect("=")
        return self.scanner.integer()

    def values(self) -> list[Value]:
        values = [self.value()]
        while self.scanner.accept(","):
            self.scanner.skip_blank_lines()
            values.append(self.value())
        return values

    def value(self) -> Value:
        scanner = self.scanner
        if scanner.at_name("%") or scanner.at_name("@"):
            declared = self.locals if scanner.text[0] == "%" else self.globals
            if scanner.text not in declared:
                scanner.unknown("declared before this use", declared)
            return declared[scanner.advance()]
        return self.constant()

    def constant(self) -> Constant:
        """A scalar, vector or matrix."""
        scanner = self.scanner
        scalar = self._type_of_literal()
        if scalar is not None:
            return Constant(scalar, [self._number(scalar)])
        pos = scanner.pos
        type = self.types.get(scanner.text) or _long_vector_named(scanner.text)
        if type is None or not type.components:
            scanner.expected("a value")
        scanner.advance()
        scanner.expect("(")
        numbers = [self._number(type.scalar)]
        while scanner.accept(","):
            numbers.append(self._number(type.scalar))
        scanner.expect(")")
        if type.is_vector and len(numbers) == 1:
            numbers *= type.components
        if len(numbers) != type.components:
            scanner.fail("ir-invalid", pos, f"{type.name} has {type.components} components, not {len(numbers)}")
        return Constant(type, numbers)

    def _type_of_literal(self) -> Type | None:
        text = self.scanner.text
        if text == "true" or text == "false":
            return BOOL
        if text in ("inf", "-inf", "nan"):
            return F32
        if self.scanner.kind != "number":
            return None
        if text.endswith("u"):
            return U32
        return I32 if "x" in text or text.removeprefix("-").isdigit() else F32

    def _number(self, scalar: Type) -> Number:
        scanner = self.scanner
        if scalar is BOOL:
            return 1 if scanner.choice("'true' or 'false'", ["true", "false"]) == "true" else 0
        span = 1 << scalar.bit_size
        if scalar.kind is Kind.UINT:
            return scanner.integer(0, span - 1, "u")
        if scalar.kind is Kind.INT:
            return scanner.integer(-span // 2, span // 2 - 1)
        if scanner.accept("nan"):
            return self._nan_with_bits(scalar) if scanner.accept("(") else math.nan
        try:
            number = float(scanner.text if scanner.kind == "number" or scanner.text == "inf" else "")
        except ValueError:
            scanner.expected("a number")
        scanner.advance()
        return fit(number, scalar)

    def _nan_with_bits(self, scalar: Type) -> Number:
        pos = self.scanner.pos
        number = from_bits(self.scanner.integer(0, (1 << scalar.bit_size) - 1), scalar)
        if not math.isnan(number):
            self.scanner.fail("ir-invalid", pos, f"these are not the bits of a {scalar.name} NaN")
        self.scanner.expect(")")
        return number

    def flags(self) -> tuple[int, Items]:
        """What is in brackets, where that may be only flags and foreign items."""
        flags = 0
        items: list[Foreign] = []
        more = self.scanner.accept("[")
        while more:
            if self._at_item():
                items.append(self.item())
            else:
                flags |= _FLAG_BITS[self.scanner.choice("a flag", _FLAG_BITS)]
            more = self.scanner.accept(",")
            if not more:
                self.scanner.expect("]")
        return flags, tuple(items)

    def _at_item(self) -> bool:
        """The names of SPIR-V start with a capital, and those of the IR do not."""
        return self.scanner.kind == "word" and self.scanner.text[0].isupper()

    def item(self) -> Foreign:
        scanner = self.scanner
        pos = scanner.pos
        item = Foreign(scanner.word("the name of a foreign item"), [])
        scanner.expect("(")
        while not scanner.accept(")"):
            if item.operands:
                scanner.expect(",")
            item.operands.append(self._item_operand())
        for index, kind in enumerate(_LEADING_OPERANDS.get(item.name, ())):
            if index >= len(item.operands) or not isinstance(item.operands[index], kind):
                scanner.fail("ir-invalid", pos, f"operand {index + 1} of '{item.name}' must be {_OPERAND_KINDS[kind]}")
        return item

    def _item_operand(self) -> object:
        scanner = self.scanner
        if scanner.accept("#"):
            return scanner.integer()
        if scanner.accept("type"):
            return self.type()
        if scanner.kind == "string":
            return scanner.word("a string")
        return None if scanner.accept("_") else self.value()

    def decorations(self) -> Decorations:
        decorations = Decorations()
        if self.scanner.accept("["):
            self._decoration(decorations)
            while self.scanner.accept(","):
                self._decoration(decorations)
            self.scanner.expect("]")
        return decorations

    def _decoration(self, decorations: Decorations) -> None:
        scanner = self.scanner
        if self._at_item():
            decorations.foreign += (self.item(),)
            return
        words = decoration_words(decorations)
        word = scanner.choice("a decoration", [*words, "subroutine", *decoration_numbers(decorations), *_FLAG_BITS])
        if word in _FLAG_BITS:
            decorations.flags |= _FLAG_BITS[word]
            return
        scanner.expect("=")
        if word in words:
            setattr(decorations, word, scanner.word("the name of a built-in" if word == "builtin" else f"a {word}"))
        elif word == "subroutine":
            name = scanner.word("the name of a function")
            scanner.expect("(")
            decorations.subroutines += ((name, scanner.integer()),)
            scanner.expect(")")
        else:
            setattr(decorations, word, scanner.integer())
