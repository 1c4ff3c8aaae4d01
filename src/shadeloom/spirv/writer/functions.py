"""Writes functions, turning their regions into blocks.

Each `if`, `loop`, `switch` and `block` becomes a header that declares a merge block. A loop's header holds nothing
else, so that its test is free to branch. A `block` is a switch with only a default. Where nothing branches to a merge
block, it is written as OpUnreachable, and the rest of its region is left out. In a continuing region the rest stays,
since every loop needs its back edge.

In an optimised module, `phis` takes over the local variables, and a loop's header also holds a test without branches.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from shadeloom.ir import ops
from shadeloom.ir.module import DONT_FLATTEN, DONT_UNROLL, FLATTEN, UNROLL, Function, Inst, Parameter, Region
from shadeloom.spirv.tables import enums, opcodes
from shadeloom.spirv.writer import spellings
from shadeloom.spirv.writer.annotations import WHOLE, annotate_flags, memory_flags_of
from shadeloom.spirv.writer.code import Code
from shadeloom.spirv.writer.declarations import number_words
from shadeloom.spirv.writer.foreign import write_foreign
from shadeloom.spirv.writer.images import combination_of
from shadeloom.spirv.writer.instructions import annotate_result, write_instruction
from shadeloom.spirv.writer.source import Lines
from shadeloom.spirv.writer.spellings import SPELLINGS, Spelling
from shadeloom.types.core import VOID, Pointer, Space
from shadeloom.types.decorations import RELAXED
from shadeloom.types.foreign import FUNCTION_CONTROL, LOOP_CONTROL

if TYPE_CHECKING:
    from shadeloom.spirv.writer.phis import Phis

_MAX_PARAMETERS: Final = 255
_MAX_LOCALS: Final = 524_287
_MAX_CASES: Final = 16_383
_WORDS_OF_A_LOCAL: Final = 4
_NO_FUNCTION_CONTROL: Final = 0


@final
class FunctionWriter:
    """While a loop, switch or block is written, its `mark` is its merge block. The continue target is the next id."""

    def __init__(self, code: Code, lines: Lines | None) -> None:
        self.code = code
        self.binary = code.binary
        self.lines = lines
        self.block = 0  # the label of the open block; 0 once it has ended
        self.reached: set[int] = set()  # the labels that something branches to
        self.continuing_depth = 0
        self.phis: Phis | None = None

    def write(self, function: Function) -> None:
        binary = self.binary
        code = self.code
        binary.pos = function.pos
        self._signature(function)
        self.block = binary.new_id()
        binary.put(binary.functions, opcodes.LABEL, [self.block])
        code.words = []
        code.variables = []
        if code.is_optimized:
            from shadeloom.spirv.writer.phis import Phis

            self.phis = Phis(code, function)
        self._region(function.body)
        if self.block and function.type is VOID:
            self._end(opcodes.RETURN, [])
        elif self.block:
            self._end(opcodes.RETURN_VALUE, [code.begin(opcodes.UNDEF, function.type, 0)])
        code.put(opcodes.FUNCTION_END, [])
        if self.phis is not None:
            self.phis.finish()
        binary.pos = function.pos
        binary.check_limit(len(code.variables) // _WORDS_OF_A_LOCAL, _MAX_LOCALS, "variables in a function")
        binary.functions.extend(code.variables)
        binary.functions.extend(code.words)

    def _signature(self, function: Function) -> None:
        binary = self.binary
        declarations = self.code.declarations
        binary.check_limit(len(function.parameters), _MAX_PARAMETERS, "parameters")
        result = declarations.type_id(function.type)
        types = [result]
        for parameter in function.parameters:
            types.append(declarations.type_id(parameter.type))
        signature = declarations.unique_type(opcodes.TYPE_FUNCTION, types)
        if self.lines is not None:
            self.lines.forget()
            self.lines.put(binary.functions, function.pos)
        control = declarations.optional_operands(function.foreign, FUNCTION_CONTROL) or [_NO_FUNCTION_CONTROL]
        binary.put(binary.functions, opcodes.FUNCTION, [result, function.mark, *control, signature])
        declarations.annotate_items(function.mark, WHOLE, function.foreign)
        binary.name(function.mark, function.name)
        annotate_flags(binary, function.mark, WHOLE, function.flags & RELAXED)
        for parameter in function.parameters:
            self._parameter(parameter)

    def _parameter(self, parameter: Parameter) -> None:
        binary = self.binary
        id = parameter.mark = binary.new_id()
        binary.put(binary.functions, opcodes.FUNCTION_PARAMETER, [self.code.declarations.type_id(parameter.type), id])
        binary.name(id, parameter.name)
        self.code.declarations.annotate_items(id, WHOLE, parameter.foreign)
        annotate_flags(binary, id, WHOLE, parameter.flags & (RELAXED | memory_flags_of(parameter.type)))

    def _region(self, region: Region) -> None:
        binary = self.binary
        for inst in region.insts:
            if not self.block:
                return
            binary.pos = inst.pos
            if self.lines is not None:
                self.lines.put(self.code.words, inst.pos)
            if self.phis is not None and self.phis.absorb(inst):
                continue
            spelling = SPELLINGS[inst.op.number]
            if spelling.form == spellings.CONTROL:
                result = self._control(inst)
            else:
                result = write_instruction(self.code, inst, spelling)
            inst.mark = result
            if result and inst.flags:
                annotate_result(binary, inst)
            if result and inst.foreign:
                own = 1 if inst.op is ops.FOREIGN else 0
                self.code.declarations.annotate_items(result, WHOLE, inst.foreign[own:])
            if result and inst.name:
                binary.name(result, inst.name)

    def _control(self, inst: Inst) -> int:
        """Gives the result's id, or 0. A `yield` or a `while` is left to the owner of its region."""
        op = inst.op
        if op is ops.IF:
            return self._if(inst)
        if op is ops.CALL:
            return self._call(inst)
        if op is ops.LOOP:
            self._loop(inst)
        elif op is ops.SWITCH or op is ops.BLOCK:
            self._switch(inst)
        elif inst.target is not None:
            self._branch(inst.target.mark + (1 if op is ops.CONTINUE else 0))
        elif op is ops.RETURN:
            self._end(opcodes.RETURN_VALUE if inst.args else opcodes.RETURN, [self.code.id(arg) for arg in inst.args])
        elif op is ops.DISCARD:
            terminates = self.binary.version >= 6 or self.binary.has_extension("SPV_KHR_terminate_invocation")
            self._end(opcodes.TERMINATE_INVOCATION if terminates else opcodes.KILL, [])
        elif op is ops.FOREIGN_END:
            write_foreign(self.code, inst)
            self.block = 0
        elif op.feature:
            write_instruction(self.code, inst, Spelling(spellings.FEATURE))
            self.block = 0
        elif op is ops.UNREACHABLE:
            self._end(opcodes.UNREACHABLE, [])
        return 0

    def _call(self, inst: Inst) -> int:
        for arg in inst.args:
            type = arg.type
            if isinstance(type, Pointer):
                if isinstance(arg, Inst) and arg.op is not ops.VAR and type.space is not Space.LOOSE:
                    self.binary.refuse(f"SPIR-V cannot pass a pointer to part of a {type.space} variable")
            elif combination_of(arg) is not None:
                self.binary.refuse("SPIR-V cannot pass a texture that was just combined with a sampler")
        return self.code.apply(opcodes.FUNCTION_CALL, inst.type, inst.args)

    def _if(self, inst: Inst) -> int:
        code = self.code
        merge = self.binary.new_id()
        then_label = self.binary.new_id()
        else_label = self.binary.new_id() if inst.regions[1].insts else merge
        self._expect(inst, [merge, else_label])
        code.put(opcodes.SELECTION_MERGE, [merge, _selection_control(inst.flags)])
        self._branch_if(code.id(inst.args[0]), then_label, else_label)
        incoming: list[int] = []
        self._arm(inst.regions[0], then_label, merge, incoming)
        if else_label != merge:
            self._arm(inst.regions[1], else_label, merge, incoming)
        self._merge(merge)
        return code.compute(opcodes.PHI, inst.type, incoming) if incoming else 0

    def _arm(self, region: Region, label: int, merge: int, incoming: list[int]) -> None:
        self._label(label)
        self._region(region)
        if self.block and region.insts and region.insts[-1].op is ops.YIELD:
            incoming.append(self.code.id(region.insts[-1].args[0]))
            incoming.append(self.block)
        self._branch(merge)

    def _loop(self, inst: Inst) -> None:
        binary = self.binary
        header = binary.new_id()
        merge = inst.mark = binary.new_id()
        continue_target = binary.new_id()
        test = inst.regions[0]
        self._expect(inst, [header, merge, continue_target])
        self._branch(header)
        self._label(header, is_header=True)
        tests_in_header = self.phis is not None and test.is_ended and not [each for each in test.insts if each.regions]
        if tests_in_header:
            self._region(test)
        control = self.code.declarations.optional_operands(inst.foreign, LOOP_CONTROL) or [_loop_control(inst.flags)]
        self.code.put(opcodes.LOOP_MERGE, [merge, continue_target, *control])
        if not tests_in_header:
            start = binary.new_id()
            self._branch(start)
            self._label(start)
            self._region(test)
        condition = self._condition(test)
        if condition:
            body = binary.new_id()
            self._branch_if(condition, body, merge)
            self._label(body)
        self._region(inst.regions[1])
        self._branch(continue_target)
        self._label(continue_target)
        if continue_target in self.reached:
            self._continuing(inst.regions[2], header, merge)
        self._branch(header)
        self._merge(merge)

    def _continuing(self, region: Region, header: int, merge: int) -> None:
        self.continuing_depth += 1
        self._region(region)
        self.continuing_depth -= 1
        condition = self._condition(region)
        if condition:
            self._branch_if(condition, header, merge)

    def _condition(self, region: Region) -> int:
        """The id of what the `while` at the end of a region tests, or 0."""
        if self.block and region.insts and region.insts[-1].op is ops.WHILE:
            return self.code.id(region.insts[-1].args[0])
        return 0

    def _switch(self, inst: Inst) -> None:
        merge = inst.mark = self.binary.new_id()
        labels = self._switch_header(inst, merge)
        for index, region in enumerate(inst.regions):
            if labels[index]:
                self._branch(labels[index])
                self._label(labels[index])
            self._region(region)
        self._branch(merge)
        self._merge(merge)

    def _switch_header(self, inst: Inst, merge: int) -> list[int]:
        """Gives each region's label: 0 for one that only the region before it leads to."""
        code = self.code
        is_block = inst.op is ops.BLOCK
        operands = [code.uint_id(0) if is_block else code.id(inst.args[0]), merge]
        labels: list[int] = []
        case_count = 0
        for region in inst.regions:
            is_default = region.is_default or is_block
            label = self.binary.new_id() if is_default or region.labels else 0
            labels.append(label)
            if is_default:
                operands[1] = label
            for value in region.labels:
                operands += number_words(inst.args[0].type, value)
                operands.append(label)
            case_count += len(region.labels)
        self.binary.check_limit(case_count, _MAX_CASES, "cases in a switch")
        self._expect(inst, [merge, *[label for label in labels if label]])
        for label in [operands[1], *labels]:
            self._reach(label)
        code.put(opcodes.SELECTION_MERGE, [merge, _selection_control(inst.flags)])
        self._end(opcodes.SWITCH, operands)
        return labels

    def _expect(self, owner: Inst, labels: list[int]) -> None:
        if self.phis is not None:
            self.phis.expect(owner, labels)

    def _reach(self, label: int) -> None:
        """The open block is about to branch there."""
        self.reached.add(label)
        if self.phis is not None:
            self.phis.branch(self.block, label)

    def _label(self, label: int, is_header: bool = False) -> None:
        self.code.words.append(2 << 16 | opcodes.LABEL)
        self.code.words.append(label)
        self.block = label
        if self.phis is not None:
            self.phis.arrive(label, is_header)
        if self.lines is not None:
            self.lines.forget()

    def _merge(self, label: int) -> None:
        self._label(label)
        if label not in self.reached and not self.continuing_depth:
            self._end(opcodes.UNREACHABLE, [])

    def _branch(self, label: int) -> None:
        """Does nothing if the block has ended."""
        if self.block:
            self._reach(label)
            self._end(opcodes.BRANCH, [label])

    def _branch_if(self, condition: int, if_true: int, if_false: int) -> None:
        self._reach(if_true)
        self._reach(if_false)
        self._end(opcodes.BRANCH_CONDITIONAL, [condition, if_true, if_false])

    def _end(self, opcode: int, operands: list[int]) -> None:
        self.code.put(opcode, operands)
        self.block = 0


def _selection_control(flags: int) -> int:
    if flags & FLATTEN:
        return enums.SELECTION_CONTROL_FLATTEN
    return enums.SELECTION_CONTROL_DONT_FLATTEN if flags & DONT_FLATTEN else enums.SELECTION_CONTROL_NONE


def _loop_control(flags: int) -> int:
    if flags & UNROLL:
        return enums.LOOP_CONTROL_UNROLL
    return enums.LOOP_CONTROL_DONT_UNROLL if flags & DONT_UNROLL else enums.LOOP_CONTROL_NONE
