"""Reads functions: first all signatures, since a call may come before its callee, and then the bodies."""

from __future__ import annotations

from typing import final

from shadeloom._native import i64
from shadeloom.ir import ops
from shadeloom.ir.module import Function, Parameter
from shadeloom.passes.escapes import bring_into_sight
from shadeloom.passes.pointer_parameters import bind_pointer_parameters
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.reader.blocks import classify, unlink
from shadeloom.spirv.reader.body import Body
from shadeloom.spirv.reader.context import Context, is_debug_information
from shadeloom.spirv.reader.structure import Structurer
from shadeloom.spirv.tables import opcodes
from shadeloom.types.core import VOID, Pointer, Space, Type, pointer
from shadeloom.types.decorations import RELAXED
from shadeloom.types.foreign import FUNCTION_CONTROL, Foreign


@final
class _Text:
    """The instructions of one function. Its blocks are those from `start` to `stop` in the module."""

    def __init__(self, head: Instruction) -> None:
        self.head = head
        self.parameters: list[Instruction] = []
        self.start: i64 = 0
        self.stop: i64 = 0


def read_functions(body: Body, first: i64) -> None:
    """`first` is the index of the first OpFunction."""
    texts = _divide(body.context, first)
    functions = [_signature(body, text) for text in texts]
    body.context.module.functions.extend(functions)
    for index, function in enumerate(functions):
        _read_body(body, function, texts[index])
    bind_pointer_parameters(body.context.module, body.context.report, body.passes_parts)


def _divide(context: Context, first: i64) -> list[_Text]:
    insts = context.flat.instructions
    texts: list[_Text] = []
    text: _Text | None = None
    for index in range(first, len(insts)):
        inst = insts[index]
        opcode = inst.opcode
        if text is not None and text.start and opcode != opcodes.FUNCTION_END and opcode != opcodes.FUNCTION:
            continue
        context.pos = inst.pos
        if is_debug_information(inst) or (text is None and inst.set_name.startswith("NonSemantic.")):
            continue
        if (text is None) != (opcode == opcodes.FUNCTION):
            context.fail("from the first function on, there are only functions, and each ends with OpFunctionEnd")
        if text is None:
            text = _Text(inst)
        elif opcode == opcodes.FUNCTION_END:
            text.stop = index
            texts.append(text)
            text = None
        elif opcode == opcodes.FUNCTION_PARAMETER:
            text.parameters.append(inst)
        else:
            text.start = index
    if text is not None:
        context.pos = insts[-1].pos
        context.fail("the module ends in the middle of a function")
    return texts


def _signature(body: Body, text: _Text) -> Function:
    context, head = body.context, text.head
    context.pos = head.pos
    declared = context.definition(head.word(3), opcodes.TYPE_FUNCTION, "a function type")
    if not _has_type(text, declared):
        context.fail("the result and the parameters do not have the types that the function's type gives them")
    result = context.type(head.type_id)
    if result.contains_opaque:
        context.refuse("this release cannot return an image or a sampler from a function")
    if not text.start:
        if "Linkage" in context.capabilities:
            context.refuse("this release cannot read a function that is imported")
        context.fail("this function has no body")
    function = Function(head.name, result, [], head.pos)
    if head.notes is not None:
        given = body.annotations.of(head).decorations
        function.flags = given.flags & RELAXED
        function.foreign = given.foreign
    if head.word(2):
        function.foreign += (Foreign(FUNCTION_CONTROL, [head.word(2)]),)
    for inst in text.parameters:
        context.pos = inst.pos
        given = body.annotations.of(inst).decorations
        parameter = Parameter(inst.name, _parameter_type(body, inst), given.flags)
        parameter.foreign = given.foreign
        function.parameters.append(parameter)
    head.as_value = function
    return function


def _has_type(text: _Text, declared: Instruction) -> bool:
    if declared.size != 2 + len(text.parameters) or declared.word(1) != text.head.type_id:
        return False
    for index, parameter in enumerate(text.parameters):
        if declared.word(2 + index) != parameter.type_id:
            return False
    return True


def _parameter_type(body: Body, inst: Instruction) -> Type:
    """What is opaque is passed by pointer, and a pointer that need not be to a variable is passed as a value."""
    type = body.context.type_or_address(inst.type_id)
    if type is VOID:
        body.context.fail("a parameter cannot be void")
    if type.contains_opaque:
        return pointer(Space.LOOSE, type)
    if not isinstance(type, Pointer):
        return type
    if type.space is Space.FUNCTION and type.pointee.contains_opaque:
        return pointer(Space.LOOSE, type.pointee)
    return body.result_type(inst) if body.has_variable_pointers(type.space) else type


def _read_body(body: Body, function: Function, text: _Text) -> None:
    dominators = classify(body.context, text.start, text.stop)
    blocks = dominators.blocks
    body.start(function, dominators)
    structurer = Structurer(body, blocks)
    body.builder.flags = 0
    for index, parameter in enumerate(function.parameters):
        inst = text.parameters[index]
        inst.home = body.home
        declared = body.context.type_or_address(inst.type_id)
        if not declared.contains_opaque:
            inst.as_value = parameter
        elif declared.depth:
            body.held[inst.result_id] = parameter
        else:
            inst.as_value = body.builder.load(parameter)
    structurer.sequence(blocks[0], None)
    insts = function.body.insts
    if insts and insts[-1].op is ops.RETURN and function.type is VOID:
        insts.pop()
    unlink(blocks)
    if body.may_escape:
        bring_into_sight(function, body.context.report)
