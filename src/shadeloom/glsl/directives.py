"""GLSL's dialect of the preprocessor: `#version`, `#extension`, predefined macros, and rules that vary by version.

The version decides how the rest is read, down to whether a backslash continues the comment above `#version` itself. So
that line is looked at first, before the preprocessor runs.
"""

from collections.abc import Mapping, Sequence
from typing import Final, final

from shadeloom.diagnostics import NO_POS, Draft, Report, SourceFile, suggest
from shadeloom.glsl.extensions import implied_extensions, looks_registered, supported_extensions
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.dialect import Dialect
from shadeloom.preprocess.macros import CONSTANT, DEFAULT, FILE_NUMBER, LINE_NUMBER, Macro, predefined
from shadeloom.preprocess.preprocessor import KeptDirective, Preprocessor, peek_directive
from shadeloom.preprocess.tokens import Token
from shadeloom.preprocess.unexpected import report_expected

_DESKTOP_VERSIONS: Final = ("110", "120", "130", "140", "150", "330", "400", "410", "420", "430", "440", "450", "460")
_ES_VERSIONS: Final = ("100", "300", "310", "320")
_PROFILES: Final = ("core", "compatibility", "es")
_BEHAVIOURS: Final = ("require", "enable", "warn", "disable")

# By version, profile and environment.
_predefined_cache: Final[dict[tuple[int, str, str], dict[str, Macro]]] = {}


@final
class Preprocessed:
    """A source after preprocessing.

    Attributes:
        tokens: They end with EOF.
        profile: "es", "core" or "compatibility", or "" for desktop versions before 150.
        start: Where to report what has no place: at `#version`, or else at the start of the file.
        extensions: For each name, its behaviours in order, each with the index of the first token that it covers.
        lacking: The position and name of each extension that was asked for and that this compiler does not support.
        pragmas: The position and the token texts of each `#pragma`.
        kept: The `#version`, `#extension` and `#pragma` lines, for printing.
        incomplete: An error was reported that makes the tokens not worth parsing.
    """

    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self.version = 110
        self.es = False
        self.profile = ""
        self.version_pos = NO_POS
        self.start = NO_POS
        self.extensions: dict[str, list[tuple[int, str]]] = {}
        self.lacking: list[tuple[int, str]] = []
        self.pragmas: list[tuple[int, list[str]]] = []
        self.kept: list[KeptDirective] = []
        self.incomplete = False


def preprocess_glsl(
    file: SourceFile,
    report: Report,
    *,
    env: str,
    defines: Mapping[str, str],
    include_dirs: Sequence[str],
    header: SourceFile | None = None,
    default_version: int = 0,
    forced_version: tuple[int, str] | None = None,
) -> Preprocessed:
    """Preprocess a source. Errors go to the report; only a limit raises.

    `header` is read as if it followed `#version`, or it supplies that line. Without one, `default_version` holds.
    `forced_version` is a number and a profile, which may be empty, that hold whatever `#version` says.
    """
    result = Preprocessed()
    dialect = _GlslDialect(report, env, result)
    preprocessor = Preprocessor(dialect, include_dirs)
    first_line = _version_line(file) or (_version_line(header) if header is not None else [])
    if first_line:
        dialect.set_version(preprocessor, first_line[0], first_line[1:])
    elif default_version:
        dialect.assume_version(default_version)
    if forced_version is not None:
        dialect.force_version(forced_version[0], forced_version[1])
    preprocessor.macros.update(_predefined_macros(result, env))
    for name, value in defines.items():
        preprocessor.define(name, value)
    if header is not None:
        preprocessor.run_header(header)
    preprocessor.run(file)
    result.start = file.base if result.version_pos == NO_POS else result.version_pos
    dialect.check_version_suits_env()
    result.tokens = preprocessor.tokens
    result.kept = preprocessor.kept
    result.incomplete = result.incomplete or preprocessor.incomplete
    for kept in preprocessor.kept:
        if kept.name.text == "pragma":
            result.pragmas.append((kept.name.pos, [token.text for token in kept.operands]))
    return result


def _version_line(file: SourceFile) -> list[Token]:
    line = peek_directive(file)
    return line if line and line[0].text == "version" else []


def print_preprocessed(source: Preprocessed, report: Report) -> str:
    """Text that compiles to the same result, with no macros, includes or comments."""
    from shadeloom.preprocess.printer import print_tokens

    return print_tokens(source.tokens, source.kept, report, _line_names_itself(source))


def _line_names_itself(source: Preprocessed) -> bool:
    return not source.es and source.version < 330


def _suits_vulkan(source: Preprocessed) -> bool:
    return source.version >= (310 if source.es else 140)


def _version_name(source: Preprocessed) -> str:
    return f"{'ESSL' if source.es else 'GLSL'} {source.version}"


def _predefined_macros(source: Preprocessed, env: str) -> dict[str, Macro]:
    key = (source.version, source.profile, env)
    if key not in _predefined_cache:
        _predefined_cache[key] = {macro.name: macro for macro in _make_predefined_macros(source, env)}
    return _predefined_cache[key]


def _make_predefined_macros(source: Preprocessed, env: str) -> list[Macro]:
    flags = list(supported_extensions(source.es))
    if source.es:
        flags.append("GL_ES")
    elif source.version >= 150:
        flags.append("GL_core_profile")
    if source.profile == "compatibility":
        flags.append("GL_compatibility_profile")
    if source.es or source.version >= 130:
        flags.append("GL_FRAGMENT_PRECISION_HIGH")
    macros = [predefined(name, CONSTANT, 1) for name in flags]
    macros.append(predefined("__VERSION__", CONSTANT, source.version))
    macros.append(predefined("__LINE__", LINE_NUMBER, 0))
    macros.append(predefined("__FILE__", FILE_NUMBER, 0))
    if env == "opengl":
        if source.version >= 330:
            macros.append(predefined("GL_SPIRV", CONSTANT, 100))
    elif env != "auto":
        macros.append(predefined("VULKAN", CONSTANT, 100))
    elif _suits_vulkan(source):
        # The source may be written for OpenGL, where this name is free.
        macros.append(predefined("VULKAN", DEFAULT, 100))
    return macros


@final
class _GlslDialect(Dialect):
    def __init__(self, report: Report, env: str, source: Preprocessed) -> None:
        super().__init__(report)
        self._env = env
        self._source = source
        self._has_reported_continuation = False

    def directive_names(self) -> list[str]:
        return ["version", "extension"]

    def run_directive(self, preprocessor: Preprocessor, name: Token, line: list[Token]) -> None:
        if name.text == "extension":
            self._extension(preprocessor, name, line)
        elif name.pos != self._source.version_pos:
            self._late_version(preprocessor, name, line)
        preprocessor.keep(name, line)

    # #version

    def set_version(self, preprocessor: Preprocessor, name: Token, line: list[Token]) -> None:
        source = self._source
        source.version_pos = name.pos
        number = line[0]
        if number.text not in _DESKTOP_VERSIONS and number.text not in _ES_VERSIONS:
            self._unknown_version(number)
            source.incomplete = True
            return
        self.assume_version(int(number.text))
        if line[1].kind == tk.IDENT:
            self._set_profile(line[1])
            preprocessor.expect_end(name, line[2])
        elif source.es and source.version >= 300:
            error = self.report.error("bad-version", number.pos, f"version {source.version} needs the profile 'es'")
            error.hint(f"write '#version {source.version} es'")
        else:
            preprocessor.expect_end(name, line[1])
        if source.es and source.version >= 300 and self.report.sources.locate(name.pos).line > 1:
            self.nonstandard(
                "bad-version", name.pos, f"in {_version_name(source)}, #version must be on the very first line"
            )

    def assume_version(self, version: int) -> None:
        source = self._source
        source.version = version
        source.es = str(version) in _ES_VERSIONS
        source.profile = "es" if source.es else "core" if version >= 150 else ""

    def force_version(self, version: int, profile: str) -> None:
        source = self._source
        written = (source.version, source.profile)
        source.version = version
        source.es = str(version) in _ES_VERSIONS
        source.profile = profile or ("es" if source.es else "core" if version >= 150 else "")
        if source.version_pos != NO_POS and written != (version, source.profile):
            message = f"this is read as {_version_name(source)} {profile}".rstrip() + ", whatever #version says"
            self.report.warning("forced-version", source.version_pos, message)

    def _unknown_version(self, number: Token) -> None:
        if number.kind != tk.NUMBER:
            report_expected(self.report, "a version number", number)
            return
        error = self.report.error("bad-version", number.pos, f"there is no GLSL version {number.text}")
        error.hint(f"the versions are {', '.join(_DESKTOP_VERSIONS)}, and for ESSL 100, 300 es, 310 es and 320 es")

    def _set_profile(self, profile: Token) -> None:
        source = self._source
        if profile.text not in _PROFILES:
            error = self.report.error("bad-version", profile.pos, f"there is no profile '{profile.text}'")
            error.hint("the profiles are core, compatibility and es")
        elif source.version < 150:
            self.report.error("bad-version", profile.pos, f"version {source.version} takes no profile")
        elif (profile.text == "es") != source.es:
            error = self.report.error(
                "bad-version", profile.pos, f"version {source.version} has no profile '{profile.text}'"
            )
            error.hint("300, 310 and 320 take 'es'; the others take 'core' or 'compatibility'")
        else:
            source.profile = profile.text
            return
        source.incomplete = True

    def _late_version(self, preprocessor: Preprocessor, name: Token, line: list[Token]) -> None:
        source = self._source
        if source.version_pos != NO_POS:
            error = self.report.error("bad-version", name.pos, "there can be only one #version")
            error.note(source.version_pos, "the first is here")
            return
        if preprocessor.tokens or preprocessor.directive_count > 1:
            self.report.error("bad-version", name.pos, "#version must come before everything but comments")
        # The rest is read by the version that its author meant.
        for macro_name in _predefined_macros(source, self._env):
            preprocessor.macros.pop(macro_name, None)
        self.set_version(preprocessor, name, line)
        preprocessor.macros.update(_predefined_macros(source, self._env))

    def check_version_suits_env(self) -> None:
        source = self._source
        if not self._env.startswith("vulkan") or source.incomplete:
            return
        pos = source.start
        if not _suits_vulkan(source):
            message = f"Vulkan needs GLSL 140 or ESSL 310 at least, and this is {_version_name(source)}"
        elif source.profile == "compatibility":
            message = "Vulkan has no compatibility profile"
        else:
            return
        self.report.error("bad-version", pos, message).hint("the environment 'auto' compiles it for Vulkan as it is")
        source.incomplete = True

    # #extension

    def _extension(self, preprocessor: Preprocessor, directive: Token, line: list[Token]) -> None:
        name = line[0]
        if name.kind != tk.IDENT:
            report_expected(self.report, "the name of an extension", name)
        elif line[1].kind != tk.COLON:
            report_expected(self.report, "':' after the name of the extension", line[1])
        elif line[2].text not in _BEHAVIOURS:
            report_expected(self.report, "'require', 'enable', 'warn' or 'disable'", line[2])
        else:
            preprocessor.expect_end(directive, line[3])
            if self._source.es and preprocessor.tokens:
                self.report.warning("late-extension", directive.pos, "ESSL wants #extension before any declaration")
            self._set_extension(name, line[2].text, len(preprocessor.tokens))

    def _set_extension(self, name: Token, behaviour: str, index: int) -> None:
        source = self._source
        supported = supported_extensions(source.es)
        if name.text == "all":
            if behaviour in ("require", "enable"):
                self.report.error("bad-extension", name.pos, "'all' can only be set to 'warn' or 'disable'")
                return
            names = sorted(supported)
        elif name.text in supported:
            names = [name.text, *implied_extensions(name.text)]
        else:
            self._lacking_extension(name, behaviour)
            return
        for each in names:
            history = source.extensions.setdefault(each, [])
            if history and history[-1][0] == index:
                history.pop()
            history.append((index, behaviour))

    def _lacking_extension(self, name: Token, behaviour: str) -> None:
        source = self._source
        is_real = False
        if name.text in supported_extensions(not source.es):
            behaviour = "warn"  # Sources that serve both profiles ask for it, and the features have their own checks.
            other = "desktop GLSL" if source.es else "ESSL"
            message = f"extension '{name.text}' is for {other}, not for {_version_name(source)}"
        elif looks_registered(name.text):
            message = f"extension '{name.text}' is not supported"
            is_real = True
        else:
            message = f"there is no extension '{name.text}'"
        if behaviour != "require":
            draft = self.report.warning("unknown-extension", name.pos, message)
        elif is_real:
            draft = self.report.unsupported("unsupported-extension", name.pos, message)
            source.incomplete = True
        else:
            draft = self.report.error("unknown-extension", name.pos, message)
        if is_real and behaviour != "disable":
            source.lacking.append((name.pos, name.text))
        similar = suggest(name.text, supported_extensions(source.es)) if draft.is_kept else None
        if similar is not None:
            draft.hint(f"did you mean '{similar}'?")

    def _is_enabled(self, extension: str) -> bool:
        history = self._source.extensions.get(extension)
        return history is not None and history[-1][1] != "disable"

    # Rules that vary by version

    def nonstandard(self, code: str, pos: int, message: str) -> Draft:
        if self._env == "auto":
            return self.report.warning(code, pos, message)
        return self.report.error(code, pos, message)

    def _has_line_continuation(self) -> bool:
        source = self._source
        return source.version >= (300 if source.es else 420) or self._is_enabled("GL_ARB_shading_language_420pack")

    def check_line_continuation(self, pos: int) -> None:
        if self._has_reported_continuation or self._has_line_continuation():
            return
        self._has_reported_continuation = True
        message = f"{_version_name(self._source)} has no line continuation"
        if self._source.es:
            self.report.error("needs-version", pos, message).hint("it needs '#version 300 es'")
        else:
            draft = self.nonstandard("needs-version", pos, message)
            draft.hint("it needs '#version 420', or '#extension GL_ARB_shading_language_420pack : enable'")

    def continues_comment(self, pos: int) -> bool:
        if self._has_line_continuation():
            self.report.warning("continued-comment", pos, "this backslash makes the next line part of the comment")
            return True
        message = (
            f"this backslash does not continue the comment in {_version_name(self._source)}, but later versions do"
        )
        self.report.warning("continued-comment", pos, message)
        return False

    def may_change_macro(self, name: Token) -> bool:
        if name.text.startswith("GL_"):
            self.report.error(
                "reserved-macro", name.pos, f"'{name.text}' is reserved, as is every macro name that starts with GL_"
            )
            return False
        if "__" not in name.text:
            return True
        source = self._source
        if source.es and name.text in ("__LINE__", "__FILE__", "__VERSION__"):
            self.report.error("reserved-macro", name.pos, f"the predefined macro '{name.text}' cannot be changed")
            return False
        message = f"'{name.text}' is reserved, as is every macro name with two underscores in a row"
        if source.version == 100:
            self.nonstandard("reserved-macro", name.pos, message)
        else:
            self.report.warning("reserved-macro", name.pos, message)
        return True

    def has_strings(self) -> bool:
        return self._is_enabled("GL_EXT_debug_printf")

    def check_paste(self, operator: Token) -> None:
        source = self._source
        if source.es:
            self.nonstandard("needs-version", operator.pos, "ESSL has no '##' operator")
        elif source.version < 130:
            draft = self.nonstandard("needs-version", operator.pos, f"{_version_name(source)} has no '##' operator")
            draft.hint("it needs '#version 130'")

    def check_undefined_name(self, name: Token) -> None:
        if self._source.es:
            error = self.report.error("undefined-macro", name.pos, f"'{name.text}' is not a defined macro")
            error.hint(f"ESSL does not take it for 0: test 'defined({name.text})' first")

    def check_line_file_name(self, name: Token) -> None:
        if not self._is_enabled("GL_GOOGLE_cpp_style_line_directive"):
            draft = self.nonstandard("needs-extension", name.pos, "a file name in #line needs an extension")
            draft.hint("add '#extension GL_GOOGLE_cpp_style_line_directive : enable'")

    def line_directive_names_itself(self) -> bool:
        return _line_names_itself(self._source)
