"""Parses instructions and the regions that they own."""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.module import MAX_REGION_DEPTH, Inst, Region
from shadeloom.ir.op import BY_NAME
from shadeloom.ir.signatures import Mismatch, result_type
from shadeloom.ir.text.spelling import OPS_WITH_OPTIONS, OPTION_WORDS, REGION_WORDS
from shadeloom.ir.text.terms import Terms
from shadeloom.types.core import VOID, Space, Type, pointer
from shadeloom.types.foreign import MEMORY_ACCESS

_OPTION_BITS: Final = {word: bit for bit, word in OPTION_WORDS.items()}


@final
class BodyParser:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.scanner = terms.scanner

    def region(self, region: Region, depth: int) -> None:
        scanner = self.scanner
        if depth > MAX_REGION_DEPTH:
            scanner.report.limit(scanner.pos, f"regions nest deeper than the limit of {MAX_REGION_DEPTH}")
        scanner.open_braces()
        while not scanner.accept("}"):
            inst = self._instruction()
            region.insts.append(inst)
            if inst.op is ops.SWITCH:
                self._cases(inst, depth + 1)
            elif inst.op in REGION_WORDS:
                self._regions(inst, depth + 1)
            scanner.end_line()

    def _regions(self, inst: Inst, depth: int) -> None:
        words = REGION_WORDS[inst.op]
        inst.regions = tuple([Region() for _ in words])
        for word, region in zip(words, inst.regions, strict=True):
            if not word or self.scanner.accept(word):
                self.region(region, depth)

    def _cases(self, inst: Inst, depth: int) -> None:
        scanner = self.scanner
        regions: list[Region] = []
        scanner.open_braces()
        while not scanner.accept("}"):
            scanner.expect("case")
            region = Region()
            labels: list[int] = []
            while scanner.text != "{":
                if labels or region.is_default:
                    scanner.expect(",")
                if scanner.accept("default"):
                    region.is_default = True
                else:
                    labels.append(scanner.integer(-(1 << 63), (1 << 64) - 1))
            region.labels = tuple(labels)
            self.region(region, depth)
            regions.append(region)
            scanner.end_line()
        inst.regions = tuple(regions)

    def _instruction(self) -> Inst:
        scanner = self.scanner
        name, hint = "", ""
        stated: Type | None = None
        if scanner.at_name("%"):
            name, hint = self.terms.new_name("%")
            if scanner.accept(":"):
                stated = self.terms.type()
            scanner.expect("=")
        inst = self.operation(stated)
        inst.name = hint
        inst.flags, inst.foreign = self.terms.flags()
        if not inst.args and any(item.name == MEMORY_ACCESS for item in inst.foreign):
            scanner.fail("ir-invalid", inst.pos, f"'{inst.op.name}' cannot have the item '{MEMORY_ACCESS}'")
        if name:
            self.terms.locals[name] = inst
        return inst

    def operation(self, stated: Type | None) -> Inst:
        """An op with its operands and literals, checked against its signature."""
        scanner = self.scanner
        pos = scanner.pos
        op = BY_NAME[scanner.choice("an op", BY_NAME)]
        inst = Inst(op, VOID, [], (), pos)
        if op is ops.VAR and stated is None:
            stated = pointer(Space.FUNCTION, self.terms.type())
        elif op is ops.BREAK or op is ops.CONTINUE:
            inst.target = self._target()
        elif not (op is ops.LOOP or scanner.at_line_end() or scanner.text == "[" or scanner.text == "{"):
            self._operands(inst)
        try:
            inst.type = result_type(op, inst.args, inst.literals, stated)
        except Mismatch as mismatch:
            scanner.fail("ir-invalid", pos, str(mismatch))
        return inst

    def _target(self) -> Inst:
        pos = self.scanner.pos
        target = self.terms.value() if self.scanner.at_name("%") else None
        if not isinstance(target, Inst):
            self.scanner.fail("ir-syntax", pos, "expected the name of a loop, switch or block")
        return target

    def _operands(self, inst: Inst) -> None:
        scanner = self.scanner
        literals: list[int] = []
        while True:
            if literals or scanner.text == "#":
                scanner.expect("#")
                is_options = inst.op in OPS_WITH_OPTIONS and scanner.kind == "word"
                if scanner.kind == "string":
                    literals.extend(scanner.word("a string").encode("utf-8", "replace"))
                else:
                    literals.append(self._options() if is_options else scanner.integer())
            else:
                inst.args.append(self.terms.value())
            if not scanner.accept(","):
                break
            scanner.skip_blank_lines()
        inst.literals = tuple(literals)

    def _options(self) -> int:
        bits = 0
        while not bits or self.scanner.accept("|"):
            bits |= _OPTION_BITS[self.scanner.choice("a texture option", _OPTION_BITS)]
        return bits
