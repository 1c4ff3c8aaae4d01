"""Makes a program's one table of bindings.

The table has Vulkan's form, with one series for each set, since every other API can follow that. The user's overrides
come first, then what the sources state, and the rest take the lowest free numbers in order. An array reserves a number
for each element, so that it keeps its binding in the APIs that count so.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple, final

from shadeloom.diagnostics import NO_POS, Report, suggest
from shadeloom.ir.module import Variable
from shadeloom.passes.link.compare import link_name, type_difference
from shadeloom.passes.link.stages import stage_of
from shadeloom.passes.link.uniforms import Resource, is_stage_local
from shadeloom.passes.resources.bindings import is_bound, resource_kind
from shadeloom.passes.resources.gather import DEFAULT_BLOCK_NAME
from shadeloom.passes.resources.numbers import LeafCounter, Numbers
from shadeloom.passes.resources.split import parts_of
from shadeloom.types.core import Space, Struct, flat_length, without_arrays
from shadeloom.types.decorations import READONLY, UNSET, Decorations

# A set and a binding.
Place = tuple[int, int]


class Reservation(NamedTuple):
    """A resource's place in a table for several programs. `stated` is the place that its source gave it."""

    place: Place
    stated: Place | None
    is_overridden: bool
    space: str
    kind: str
    length: int
    is_readonly: bool
    instance: str


@final
class _Row:
    """Something to bind. Only a later pass makes the variables for the default block or a sampler in a struct."""

    def __init__(self, name: str, variable: Variable, resource: Resource, declarations: list[Variable]) -> None:
        self.name = name
        self.variable = variable
        self.resource = resource
        self.declarations = declarations
        self.kind = resource_kind(variable)
        self.set = max(variable.decorations.set, 0)
        self.count = max(flat_length(variable.pointee), 1)
        binding = variable.decorations.binding
        self.place: Place | None = None if binding == UNSET else (self.set, binding)


def assign_bindings(
    resources: list[Resource], overrides: Mapping[str, Place], inherited: Mapping[str, Reservation], report: Report
) -> dict[str, Place]:
    """Returns the table, by name. Of two resources with one name, the later has its stage before it: "frag:Params"."""
    _check_uniform_locations(resources, report)
    rows = _rows(resources, report)
    # An override may be for a resource that only another variant has.
    elsewhere = {name for key, each in inherited.items() for name in (key, each.instance)} - _names(rows).keys()
    own = {name: place for name, place in overrides.items() if name not in elsewhere}
    table = _choose(rows, _override(rows, own, report), inherited, report)
    for name, row in rows.items():
        for variable in row.declarations:
            variable.decorations.set, variable.decorations.binding = table[name]
    return table


def reserve_bindings(
    resources: list[Resource], overrides: Mapping[str, Place], report: Report
) -> dict[str, Reservation]:
    """The table that `assign_bindings` would make, for other programs to inherit."""
    rows = _rows(resources, report)
    stated = {name: row.place for name, row in rows.items()}
    chosen = _override(rows, overrides, report)
    reservations: dict[str, Reservation] = {}
    for name, place in _choose(rows, chosen, {}, report).items():
        variable = rows[name].variable
        shape = (str(variable.space), str(without_arrays(variable.pointee).kind), flat_length(variable.pointee))
        is_readonly = variable.decorations.flags & READONLY != 0
        reservations[name] = Reservation(place, stated[name], rows[name] in chosen, *shape, is_readonly, variable.name)
    return reservations


def _choose(
    rows: dict[str, _Row], chosen: dict[_Row, None], inherited: Mapping[str, Reservation], report: Report
) -> dict[str, Place]:
    """The rows that the user has `chosen` a place for come first."""
    others = [row for row in rows.values() if row not in chosen]
    heirs = {row for row in others if row.name in inherited and row.place in (None, inherited[row.name].stated)}
    firm = {row.place for row in rows.values() if row not in heirs}
    for row in heirs:
        if inherited[row.name].place not in firm:
            row.place = inherited[row.name].place
    owners: dict[Place, _Row] = {}
    displaced: dict[_Row, _Row] = {}
    for row in [*chosen, *others]:
        owner = row if row.place is None else owners.setdefault(row.place, row)
        if owner is not row and _must_move(row, owner, owner in chosen, report):
            displaced[row], row.place = owner, None
    table = _fill(rows, inherited, report)
    for row, owner in displaced.items():
        if not is_stage_local(row.variable):
            _warn_of_move(row, table[row.name], owner, report)
    return table


def _rows(resources: list[Resource], report: Report) -> dict[str, _Row]:
    rows: dict[str, _Row] = {}
    for resource in resources:
        for part in parts_of(resource.variable, report):
            if is_bound(part):
                is_whole = part is resource.variable
                name = resource.name if is_whole else part.name
                stage = stage_of(resource.module)
                name = name if name and name not in rows else f"{stage}:{name or len(rows)}"
                name = name if name not in rows else f"{name}#{len(rows)}"
                rows[name] = _Row(name, part, resource, list(resource.declarations.values()) if is_whole else [])
            elif part.space is Space.LOOSE and DEFAULT_BLOCK_NAME not in rows:
                block = Variable("", Space.UNIFORM, Struct(DEFAULT_BLOCK_NAME, [], True), Decorations(), part.pos)
                rows[DEFAULT_BLOCK_NAME] = _Row(DEFAULT_BLOCK_NAME, block, resource, [])
    return rows


def _names(rows: dict[str, _Row]) -> dict[str, _Row]:
    """A block can also be named by its instance."""
    return {each.name: row for row in reversed(rows.values()) for each in row.declarations if each.name} | rows


def _override(rows: dict[str, _Row], overrides: Mapping[str, Place], report: Report) -> dict[_Row, None]:
    """Returns an ordered set. A set of UNSET keeps the resource's own."""
    names = _names(rows)
    chosen: dict[_Row, None] = {}
    for name, (set, binding) in overrides.items():
        row = names.get(name)
        if row is None:
            error = report.error("link-binding", NO_POS, f"the program has no block, texture or image '{name}' to bind")
            similar = suggest(name, list(names))
            error.hint(f"did you mean '{similar}'?" if similar else f"it has {', '.join(rows) or 'none'}")
        elif row in chosen:
            report.error("link-binding", row.variable.pos, f"'{row.name}' is given a binding twice")
        else:
            row.place = (row.set if set == UNSET else set, binding)
            chosen[row] = None
            for variable in row.declarations:
                variable.decorations.slot = variable.decorations.sampler_slot = UNSET
    return chosen


def _must_move(row: _Row, owner: _Row, is_overridden: bool, report: Report) -> bool:
    """Of two in one place. Resources of one kind may share it, if that is what the sources say."""
    assert row.place is not None
    shares_stage = not row.resource.declarations.keys().isdisjoint(owner.resource.declarations)
    if not is_overridden:
        if is_stage_local(row.variable) and not shares_stage:
            return True
        if row.kind == owner.kind:
            if not shares_stage:
                _warn_of_sharing(row, owner, report)
            return False
        if row.resource.module.opengl_bindings or owner.resource.module.opengl_bindings:
            return True
        if shares_stage:
            return False
    message = f"'{row.name}' and '{owner.name}' are both at set {row.place[0]}, binding {row.place[1]}"
    error = report.error("link-binding", row.variable.pos, message)
    error.note(owner.variable.pos, f"the {owner.kind} '{owner.name}' is declared here")
    return False


def _warn_of_sharing(row: _Row, owner: _Row, report: Report) -> None:
    """Stages that were written for an API in which each has its own slots often start from the same number."""
    mine, theirs = row.variable, owner.variable
    is_other = mine.space is not Space.COUNTER and link_name(mine) != link_name(theirs)
    if is_other and type_difference(mine.pointee, theirs.pointee, by_name=False):
        message = f"'{row.name}' and '{owner.name}' differ, but have one binding, so the host binds one object to both"
        warning = report.warning("binding-shared", mine.pos, message)
        warning.note(theirs.pos, f"'{owner.name}' is declared here").hint("if they are two, override a binding")


def _fill(rows: dict[str, _Row], inherited: Mapping[str, Reservation], report: Report) -> dict[str, Place]:
    sets = {row.set: Numbers(report) for row in rows.values()}
    taken = [(row.place, row.count) for row in rows.values() if row.place is not None]
    for (set, binding), count in taken + [(each.place, max(each.length, 1)) for each in inherited.values()]:
        if set in sets:
            sets[set].reserve(binding, count)
    return {name: row.place or (row.set, sets[row.set].take(row.count, row.variable)) for name, row in rows.items()}


def _warn_of_move(row: _Row, place: Place, owner: _Row, report: Report) -> None:
    old = row.variable.decorations.binding
    message = f"the {row.kind} '{row.name}' moves from binding {old} to binding {place[1]}"
    warning = report.warning("binding-moved", row.variable.pos, message)
    warning.note(owner.variable.pos, f"the {owner.kind} '{owner.name}' keeps binding {old}")
    warning.hint("a linked program has one series of bindings for all kinds of resource: give each a number of its own")


def _check_uniform_locations(resources: list[Resource], report: Report) -> None:
    """OpenGL's locations of uniforms are the program's, and not a stage's."""
    leaves = LeafCounter(only_opaque=False)
    located = [each.variable for each in resources if each.variable.decorations.location != UNSET]
    located = [each for each in located if each.space is Space.LOOSE and not is_stage_local(each)]
    located.sort(key=lambda each: each.decorations.location)
    for first, second in pairwise(located):
        location = second.decorations.location
        if first.name != second.name and location < first.decorations.location + leaves.count(first.pointee):
            error = report.error(
                "link-uniform", second.pos, f"'{second.name}' and '{first.name}' share location {location}"
            )
            error.note(first.pos, f"'{first.name}' is declared here")
