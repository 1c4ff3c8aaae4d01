"""Joins the reflections of the stages of a program."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, TypeVar

from shadeloom.reflect.declared import STAGE_ORDER, in_pipeline_order
from shadeloom.reflect.records import GROUPS, Block, Item, Member, Members, Reflection, Texture
from shadeloom.types.public import Field

# Two items of one source name are different things if they differ in one of these, where both have it.
_PLACES: Final = ("kind", "set", "binding", "slot_kind", "offset", "id", "buffer")

_ItemT = TypeVar("_ItemT", bound=Item)


def merge_reflections(parts: Iterable[Reflection]) -> Reflection:
    """What several stages declare is listed once, with all their `stages`.

    The inputs are those of the first stage and the outputs those of the last, since the host sees no others.
    """
    ordered = sorted(parts, key=lambda part: min(map(STAGE_ORDER.index, part.stages), default=0))
    merger = _Merger()
    groups: dict[str, list[Item]] = {}
    for group in GROUPS:
        chosen = ordered[:1] if group == "inputs" else ordered[-1:] if group == "outputs" else ordered
        groups[group] = []
        for part in chosen:
            groups[group] = merger.join(groups[group], getattr(part, group).values())
    return Reflection([entry for part in ordered for entry in part.entry_points], groups)


class _Merger:
    def __init__(self) -> None:
        # By identity, as one struct may be held exponentially often. The keys' owners are kept so that no id is reused.
        self._members: dict[tuple[int, int], tuple[Members, Members, Members]] = {}

    def join(self, earlier: Iterable[_ItemT], later: Iterable[_ItemT]) -> list[_ItemT]:
        items = list(earlier)
        unmatched: dict[str, list[int]] = {}
        for index, item in enumerate(items):
            unmatched.setdefault(item.source_name, []).append(index)
        for item in later:
            candidates = unmatched.get(item.source_name, [])
            found = next((index for index in candidates if _is_same_place(items[index], item)), None)
            if found is None:
                items.append(item)
            else:
                candidates.remove(found)
                items[found] = self._one(items[found], item)
        return items

    def _one(self, first: _ItemT, second: _ItemT) -> _ItemT:
        changes = {name: vars(second)[name] for name, value in vars(first).items() if value is None}
        changes["stages"] = in_pipeline_order(first.stages + second.stages)
        if vars(first).get("access") != vars(second).get("access"):
            changes["access"] = _either_access(vars(first)["access"], vars(second)["access"])
        if isinstance(first, Texture) and isinstance(second, Texture) and first.sampler and second.sampler:
            changes["sampler"] = self._one(first.sampler, second.sampler)
        if isinstance(first, Member | Block) and isinstance(second, Member | Block):
            changes["members"] = self._join_members(first, second)
        if isinstance(first, Member) and isinstance(second, Member) and second.size > first.size:
            changes |= {"type": second.type, "members": second.members}
        if isinstance(first, Block) and isinstance(second, Block) and first.type != second.type:
            changes |= _widened(first, second, changes["members"])
        return first.replace(**changes)

    def _join_members(self, first: Member | Block, second: Member | Block) -> Members:
        if isinstance(first, Member) and first.type != second.type:
            return first.members
        key = (id(first.members), id(second.members))
        if key not in self._members:
            self._members[key] = (Members(self.join(first.members, second.members)), first.members, second.members)
        return self._members[key][0]


def _is_same_place(first: Item, second: Item) -> bool:
    pairs = [(vars(first).get(name), vars(second).get(name)) for name in _PLACES]
    return all(one == other or None in (one, other) for one, other in pairs)


def _either_access(first: str, second: str) -> str:
    return second if first == "none" else first if second == "none" else "read_write"


def _widened(first: Block, second: Block, members: Members) -> dict[str, object]:
    """Each stage may declare only its own part of a block, as is usual with push constants."""
    ordered = Members(sorted(members, key=lambda member: member.offset))
    fields = [Field(member.source_name, member.type, member.offset) for member in ordered]
    return {"members": ordered, "type": first.type.replace(fields=fields), "size": max(first.size, second.size)}
