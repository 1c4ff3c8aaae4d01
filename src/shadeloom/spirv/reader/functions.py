"""Reads functions: first all signatures, since a call may come before its callee, and then the bodies."""

from __future__ import annotations

from typing import final

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Parameter
from shadeloom.passes.escapes import bring_into_sight
from shadeloom.passes.pointer_parameters import bind_pointer_parameters
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.reader.blocks import classify
from shadeloom.spirv.reader.body import Body
from shadeloom.spirv.reader.context import Context, is_debug_information
from shadeloom.spirv.reader.structure import Structurer
from shadeloom.spirv.reader.types import is_pointer_value
from shadeloom.spirv.tables import opcodes
from shadeloom.types.core import VOID, Space, Type, pointer
from shadeloom.types.decorations import RELAXED
from shadeloom.types.foreign import FUNCTION_CONTROL, Foreign


@final
class _Text:
    """The instructions of one function."""

    def __init__(self, head: Instruction) -> None:
        self.head = head
        self.parameters: list[Instruction] = []
        self.code: list[Instruction] = []


def read_functions(body: Body, insts: list[Instruction]) -> None:
    texts = _divide(body.context, insts)
    functions = [_signature(body, text) for text in texts]
    body.context.module.functions.extend(functions)
    for index, function in enumerate(functions):
        _read_body(body, function, texts[index])
    bind_pointer_parameters(body.context.module, body.context.report, body.passes_parts)


def _divide(context: Context, insts: list[Instruction]) -> list[_Text]:
    texts: list[_Text] = []
    text: _Text | None = None
    for inst in insts:
        opcode = inst.opcode
        context.pos = inst.pos
        if is_debug_information(inst) or (text is None and inst.set_name.startswith("NonSemantic.")):
            continue
        if (text is None) != (opcode == opcodes.FUNCTION):
            context.fail("from the first function on, there are only functions, and each ends with OpFunctionEnd")
        if text is None:
            text = _Text(inst)
        elif opcode == opcodes.FUNCTION_END:
            texts.append(text)
            text = None
        elif opcode == opcodes.FUNCTION_PARAMETER and not text.code:
            text.parameters.append(inst)
        else:
            text.code.append(inst)
    if text is not None:
        context.fail("the module ends in the middle of a function")
    return texts


def _signature(body: Body, text: _Text) -> Function:
    context, head = body.context, text.head
    context.pos = head.pos
    declared = context.definition(head.words[3], opcodes.TYPE_FUNCTION, "a function type")
    if declared.words[1:] != [head.type_id] + [parameter.type_id for parameter in text.parameters]:
        context.fail("the result and the parameters do not have the types that the function's type gives them")
    result = context.type(head.type_id)
    if result.contains_opaque:
        context.refuse("this release cannot return an image or a sampler from a function")
    if not text.code:
        if "Linkage" in context.capabilities:
            context.refuse("this release cannot read a function that is imported")
        context.fail("this function has no body")
    function = Function(body.annotations.name(head.result_id), result, [], head.pos)
    given = body.annotations.of(head.result_id).decorations
    function.flags = given.flags & RELAXED
    function.foreign = given.foreign
    if head.words[2]:
        function.foreign += (Foreign(FUNCTION_CONTROL, [head.words[2]]),)
    for inst in text.parameters:
        context.pos = inst.pos
        given = body.annotations.of(inst.result_id).decorations
        parameter = Parameter(body.annotations.name(inst.result_id), _parameter_type(body, inst), given.flags)
        parameter.foreign = given.foreign
        function.parameters.append(parameter)
    context.values[head.result_id] = function
    return function


def _parameter_type(body: Body, inst: Instruction) -> Type:
    """What is opaque is passed by pointer, and a pointer that need not be to a variable is passed as a value."""
    type = body.result_type(inst)
    if type is VOID:
        body.context.fail("a parameter cannot be void")
    if type.contains_opaque:
        return pointer(Space.LOOSE, type)
    if not is_pointer_value(type):
        return type
    address = body.types.address(inst.type_id)
    if address.space is Space.FUNCTION and address.pointee.contains_opaque:
        return pointer(Space.LOOSE, address.pointee)
    return type if address.space is Space.PHYSICAL or body.has_variable_pointers(address.space) else address


def _read_body(body: Body, function: Function, text: _Text) -> None:
    blocks = classify(body.context, text.code)
    body.start(function, blocks[0])
    structurer = Structurer(body, blocks)
    body.builder.flags = 0
    for index, parameter in enumerate(function.parameters):
        inst = text.parameters[index]
        declared = body.result_type(inst)
        if not declared.contains_opaque:
            body.values[inst.result_id] = parameter
        elif declared.depth:
            body.held[inst.result_id] = parameter
        else:
            body.values[inst.result_id] = body.builder.load(parameter)
    structurer.sequence(blocks[0], None)
    insts = function.body.insts
    if insts and insts[-1].op is ops.RETURN and function.type is VOID:
        insts.pop()
    bring_into_sight(function, body.context.report)
