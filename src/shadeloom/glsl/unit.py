"""All that is known of the translation unit being read. Parsing and checking share it; lowering reads it at the end."""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Draft, Report
from shadeloom.glsl.cursor import Cursor
from shadeloom.glsl.directives import Preprocessed
from shadeloom.glsl.keywords import KEYWORDS, Keyword
from shadeloom.glsl.language import Language
from shadeloom.glsl.qualifiers import Setting, Storage
from shadeloom.glsl.symbols import FunctionSymbol, Scopes, SubroutineType, Symbol, VariableSymbol
from shadeloom.glsl.tree import Invalid
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Region, SpecConstant, Stage
from shadeloom.ir.op import Op
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.tokens import Token
from shadeloom.types.core import Reference, Space, Type, Value
from shadeloom.types.layouts import Layouts

_LONGEST_ES_NAME: Final = 1024


@final
class Body:
    """Where in a function the reader is."""

    def __init__(self, function: FunctionSymbol) -> None:
        self.function = function
        self.loops = 0
        self.switches = 0
        self.branches = 0
        self.has_return = False


@final
class Unit:
    def __init__(self, source: Preprocessed, stage: Stage, env: str, report: Report) -> None:
        self.report = report
        self.cursor = Cursor(source.tokens, report)
        self.language = Language(source, stage, env, self.cursor, report)
        self.stage = stage
        self.keywords = KEYWORDS
        if self.language.is_extended:
            from shadeloom.glsl.extended.keywords import ALL_KEYWORDS

            self.keywords = ALL_KEYWORDS
        self._asked_token: Token | None = None
        self._asked_keyword: Keyword | None = None
        self.folder = Builder(Region())  # evaluates constant expressions; what it cannot fold is thrown away

        self.scopes = Scopes()
        self.has_separate_function_names = source.version == 110  # later, a variable hides a function
        self.body: Body | None = None
        self.default_precisions: dict[Type, int] = {}
        self.outer_precisions: list[tuple[int, dict[Type, int]]] = []  # to restore when the scope of that level ends
        self.lacking_precision: set[Type] = set()  # reported as having no default
        self.doubtful_names: set[str] = set()  # may have been declared by text that was wrong
        self.reported_names: set[str] = set()  # since the start of the latest function

        self.globals: list[VariableSymbol] = []
        self.functions: dict[str, list[FunctionSymbol]] = {}
        self.signatures: dict[tuple[str, tuple[Type, ...]], FunctionSymbol] = {}
        self.outlines: dict[tuple[object, ...], list[FunctionSymbol]] = {}  # by `overloads.outline_of`
        self.global_calls: dict[FunctionSymbol, int] = {}  # made by the initializers of globals
        self.spec_constants: list[SpecConstant] = []
        self.constant_ids: dict[int, int] = {}  # each with where it is declared
        self.subroutine_types: list[SubroutineType] = []
        self.subroutines: dict[FunctionSymbol, int] = {}  # each with its explicit index, or UNSET

        self.builtins: dict[tuple[Space, str], VariableSymbol] = {}  # used or redeclared, by SPIR-V's name if any
        self.redeclared_blocks: dict[tuple[Storage, str], list[str]] = {}  # by instance name, the members kept

        self.settings: dict[tuple[Storage, str], Setting] = {}  # by `layout(...) in;` and the like, by their group
        self.workgroup_size: list[Value] = []
        self.counter_offsets: dict[int, int] = {}  # by binding: where the next atomic counter goes
        self.xfb_strides: dict[int, Setting] = {}  # by buffer
        self.layouts = Layouts()
        self.referenced_blocks: dict[Reference, VariableSymbol | None] = {}  # None while only declared ahead
        self.reference_sizes: dict[Type, int] = {}
        self.updated_buffers: list[VariableSymbol] = []  # declared `writeonly`, but read by `+=` or the like
        self.needs: dict[str, int] = {}  # SPIR-V's capabilities and extensions that no op shows, and where
        self.interlocks: list[Op] = []  # the calls that begin and end one, so far
        self.uses_memory_model = any(words == ["use_vulkan_memory_model"] for _, words in source.pragmas)
        self.flags_used = 0  # all that any qualifier has set: what is not used needs no looking for

    def error(self, code: str, pos: int, message: str) -> Draft:
        return self.report.error(code, pos, message)

    def invalid(self, code: str, pos: int, message: str) -> Invalid:
        """Report an error, and give the expression that stands for it."""
        self.report.error(code, pos, message)
        return Invalid(pos)

    def keyword(self) -> Keyword | None:
        """What the next token is, if it is a keyword or a reserved word here."""
        token = self.cursor.token
        if token.kind != tk.IDENT:
            return None
        if token is not self._asked_token:  # Several rules ask about the start of a statement.
            self._asked_token, self._asked_keyword = token, self.keywords.get(token.text)
        keyword = self._asked_keyword
        if keyword is None:
            return None
        if self.is_contextual(keyword):
            is_name = token.text in self.scopes.visible or self.cursor.peek(1).kind == tk.LPAREN
            return None if is_name else keyword
        is_keyword = self.language.allows_next(keyword.gate) or self.language.has_version(keyword.reserved)
        return keyword if is_keyword else None

    def is_contextual(self, keyword: Keyword) -> bool:
        """Under `auto`, `sampler` or `texture2D` may be Vulkan's type or a name in a shader for OpenGL."""
        gate = keyword.gate
        return self.language.auto and self.language.vulkan and gate.dialect == "vulkan" and not gate.extensions

    def is_first_mention(self, name: str) -> bool:
        """Whether a name that cannot be used is worth an error here. After one, the rest of the function is silent."""
        if name in self.doubtful_names or name in self.reported_names:
            return False
        self.reported_names.add(name)
        return True

    def check_declarable(self, name: Token) -> None:
        if name.text.startswith("gl_"):
            self.error("reserved", name.pos, f"'{name.text}' cannot be declared: names with 'gl_' are reserved")
        elif len(name.text) > _LONGEST_ES_NAME and self.language.es:
            self.error("limit", name.pos, f"this name is longer than ESSL's limit of {_LONGEST_ES_NAME} characters")
        elif "__" in name.text:
            message = f"'{name.text}' is reserved, as are all names with '__'"
            if self.language.es and self.language.version == 100:
                self.error("reserved", name.pos, message)
            else:
                self.report.warning("reserved", name.pos, message)

    def declare(self, symbol: Symbol) -> None:
        """Add a name to the current scope. If it is taken, the first meaning stays."""
        earlier = self.scopes.in_this_scope(symbol.name)
        if earlier is None:
            self.scopes.add(symbol)
        else:
            self.redefinition(symbol.name, symbol.pos, earlier.pos)

    def redefinition(self, name: str, pos: int, earlier: int) -> None:
        self.error("redefinition", pos, f"'{name}' is already declared in this scope").note(
            earlier, "first declared here"
        )

    def pop_scope(self) -> None:
        self.scopes.pop()
        if self.outer_precisions and self.outer_precisions[-1][0] > self.scopes.level:
            self.default_precisions = self.outer_precisions.pop()[1]

    def set_default_precision(self, type: Type, precision: int) -> None:
        if not self.outer_precisions or self.outer_precisions[-1][0] < self.scopes.level:
            self.outer_precisions.append((self.scopes.level, dict(self.default_precisions)))
        self.default_precisions[type] = precision

    def default_number(self, storage: Storage, group: str) -> int:
        """The value that `layout(...) in;` or the like has given, or else 0."""
        setting = self.settings.get((storage, group))
        return 0 if setting is None else setting.value
