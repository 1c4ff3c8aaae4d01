"""A header for C and C++ that embeds a build's outputs, with a table to find them by."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterator
from typing import Final

from shadeloom.diagnostics.saving import write_if_changed
from shadeloom.project.outputs import OutputFolder
from shadeloom.project.variants import Variant

_OPENING: Final = """\
/* Made by shadeloom build. Do not edit. */
#ifndef {guard}
#define {guard}

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {prefix}_output {{
    const char *source;  /* a shader's path, or a program's name */
    const char *variant; /* such as "FOG=1 LIGHTS=2" */
    const char *target;
    const char *stage;
    const char *entry;
    const void *code; /* text is followed by a null character, which size does not count */
    size_t size;
}} {prefix}_output;
"""
_CLOSING: Final = """\
    {{NULL, NULL, NULL, NULL, NULL, NULL, 0}}
}};

/* NULL if there is no such output. The stage may be NULL where there is only one. */
static inline const {prefix}_output *{prefix}_find(
    const char *source, const char *variant, const char *target, const char *stage)
{{
    const {prefix}_output *each;
    for (each = {prefix}_outputs; each->source; each++) {{
        if (!strcmp(each->source, source) && !strcmp(each->variant, variant) && !strcmp(each->target, target)
            && (!stage || !strcmp(each->stage, stage))) {{
            return each;
        }}
    }}
    return NULL;
}}

#endif
"""
_TEXT_FIELDS: Final = ("source", "variant", "target", "stage", "entry")


def write_header(path: str, folder: OutputFolder) -> None:
    write_if_changed(path, lambda: _header_text(path, folder))


def _header_text(path: str, folder: OutputFolder) -> Iterator[bytes]:
    """Every name in it starts with that of the header's own file."""
    prefix = re.sub(r"[^A-Za-z0-9]+", "_", os.path.splitext(os.path.basename(path))[0]).strip("_")
    prefix = prefix if prefix[:1].isalpha() else f"shaders{prefix}"
    yield _OPENING.format(prefix=prefix, guard=f"SHADELOOM_{prefix.upper()}_H").encode()
    sizes: dict[str, int] = {}
    for entry in folder.entries():
        if entry["file"] not in sizes:
            code = folder.read(entry["file"]) or b""
            sizes[entry["file"]] = len(code)
            yield _array(_array_name(prefix, entry["file"]), code, entry["file"].endswith(".spv")).encode()
    yield f"\nstatic const {prefix}_output {prefix}_outputs[] = {{\n".encode()
    for entry in folder.entries():
        entry["variant"] = str(Variant(entry["variant"], entry["constants"]))
        texts = ", ".join(_string(entry[field]) for field in _TEXT_FIELDS)
        yield f"    {{{texts}, {_array_name(prefix, entry['file'])}, {sizes[entry['file']]}}},\n".encode()
    yield _CLOSING.format(prefix=prefix).encode()


def _array_name(prefix: str, file: str) -> str:
    return f"{prefix}_{file.split('.')[-2]}"


def _array(name: str, code: bytes, is_spirv: bool) -> str:
    """SPIR-V is words, since Vulkan needs it aligned. Text is numbers too: compilers limit the length of a string."""
    numbers = [f"{word:#010x}," for (word,) in struct.iter_unpack("<I", code)] if is_spirv else []
    numbers = numbers or [f"{byte}," for byte in code + b"\0"]
    per_line = 10 if is_spirv else 28
    lines = "".join(f"    {''.join(numbers[at : at + per_line])}\n" for at in range(0, len(numbers), per_line))
    return f"\nstatic const {'uint32_t' if is_spirv else 'unsigned char'} {name}[] = {{\n{lines}}};\n"


def _string(text: str) -> str:
    """A question mark could start a trigraph."""
    data = text.encode("utf-8", "surrogateescape")
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\?' else f"\\{b:03o}" for b in data) + '"'
