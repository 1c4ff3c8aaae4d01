"""The loop over a file's tokens, and the directives that every dialect has.

All of a source is preprocessed before parsing starts. An error leaves an INVALID token where something is missing, or
sets `incomplete` if so much is missing that a parser could only report its absence.
"""

import os
from collections.abc import Sequence
from typing import Final, final

from shadeloom.diagnostics import NO_POS, SourceFile, suggest
from shadeloom.diagnostics.limits import MAX_INCLUDE_DEPTH
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.conditions import Evaluator
from shadeloom.preprocess.dialect import Dialect
from shadeloom.preprocess.expander import Expander
from shadeloom.preprocess.includes import IncludeFinder
from shadeloom.preprocess.lexer import Lexer
from shadeloom.preprocess.macros import DEFAULT, Macro, read_definition
from shadeloom.preprocess.tokens import Token
from shadeloom.preprocess.unexpected import report_expected, report_stray

_OPENERS: Final = frozenset(("if", "ifdef", "ifndef"))
_CONDITIONALS: Final = _OPENERS | frozenset(("elif", "else", "endif"))
_OTHER_DIRECTIVES: Final = ("define", "undef", "include", "line", "error", "pragma")
_LARGEST_LINE_NUMBER: Final = 0x7FFFFFFF


@final
class KeptDirective:
    """A directive that means something after preprocessing, and stands before the token at `index`."""

    def __init__(self, index: int, name: Token, operands: list[Token]) -> None:
        self.index = index
        self.name = name
        self.operands = operands


@final
class _Conditional:
    """An `#if` whose `#endif` is still to come."""

    def __init__(self, opener: Token, is_in_false_group: bool) -> None:
        self.opener = opener
        self.is_in_false_group = is_in_false_group
        self.is_decided = is_in_false_group  # no later group can be chosen
        self.else_pos = NO_POS


@final
class _OpenFile:
    def __init__(self, source: SourceFile, path: str, dialect: Dialect) -> None:
        self.source = source
        self.path = path
        self.lexer = Lexer(dialect.prepare(source.text), source.base, dialect)
        self.conditionals: list[_Conditional] = []
        self.guard = ""  # the macro of a leading #ifndef, for as long as nothing is seen outside its group
        self.is_at_start = True


@final
class Preprocessor:
    """One run over a source and its includes. The results are `tokens`, `kept` and `incomplete`."""

    def __init__(self, dialect: Dialect, include_dirs: Sequence[str]) -> None:
        self.tokens: list[Token] = []
        self.kept: list[KeptDirective] = []
        self.incomplete = False
        self.macros: dict[str, Macro] = {}
        self.directive_count = 0
        self._dialect = dialect
        self._report = dialect.report
        self._expander = Expander(self.macros, dialect.report, dialect.has_textual_macros())
        self.padded = self._expander.padded
        self._includes = IncludeFinder(include_dirs, dialect.report)
        self._include_depth = 0

    def define(self, name: str, value: str) -> None:
        """Define a macro on the caller's behalf. The name may have a list of parameters."""
        source = self._report.sources.add("<command line>", f"{name} {value}")
        lexer = Lexer(source.text, source.base, None)
        self._define(lexer.read_line())
        self._check_comments_closed(lexer)

    def run_header(self, header: SourceFile) -> None:
        """Read a file that is forced before the source."""
        self._read(_OpenFile(header, header.name, self._dialect))

    def run(self, source: SourceFile) -> None:
        self._read(_OpenFile(source, source.name, self._dialect))
        # The end is placed after the last visible character, so that a message about it has a line to quote.
        end = len(source.text)
        while end > 0 and source.text[end - 1] in " \t\n":
            end -= 1
        self.tokens.append(Token(tk.EOF, "", source.base + end))

    def keep(self, name: Token, line: list[Token]) -> None:
        self.kept.append(KeptDirective(len(self.tokens), name, line[:-1]))

    def _read(self, file: _OpenFile) -> None:
        while True:
            count = len(self.tokens)
            stop = self._copy_tokens(file.lexer)
            if not file.conditionals and (len(self.tokens) > count or stop.kind != tk.END):
                file.guard = ""
                file.is_at_start = file.is_at_start and len(self.tokens) == count
            if stop.kind == tk.END:
                break
            self._directive(file)
            file.is_at_start = False
            if file.lexer.is_skipping:
                self._skip_false_groups(file)
        if self._check_comments_closed(file.lexer):
            for conditional in file.conditionals:
                opener = conditional.opener
                self._report.error("unmatched-conditional", opener.pos, f"this #{opener.text} has no #endif")

    def _copy_tokens(self, lexer: Lexer) -> Token:
        """Copy tokens to the output, expanding macros, up to a DIRECTIVE or END, which is returned."""
        tokens = self.tokens
        macros = self.macros
        token = lexer.next()
        while True:
            kind = token.kind
            if kind == tk.IDENT and token.text in macros:
                first = len(tokens)
                token = self._expander.expand_use(token, lexer, tokens)
                for index in range(first, len(tokens)):
                    if tokens[index].kind >= tk.HASH:
                        tokens[index] = self._for_parser(tokens[index])
                continue
            if kind < tk.HASH:
                tokens.append(token)
            elif kind < tk.DIRECTIVE:
                tokens.append(self._for_parser(token))
            else:
                return token
            token = lexer.next()

    def _for_parser(self, token: Token) -> Token:
        if token.kind == tk.BLOCKED_IDENT:
            return Token(tk.IDENT, token.text, token.pos, token.spaced)
        if self._dialect.keeps_stray(token):
            return token
        report_stray(self._report, token)
        return Token(tk.INVALID, token.text, token.pos)

    def _check_comments_closed(self, lexer: Lexer) -> bool:
        if lexer.unclosed_comment_pos < 0:
            return True
        self._report.error("unclosed-comment", lexer.unclosed_comment_pos, "this comment has no closing '*/'")
        self._give_up(lexer.unclosed_comment_pos)
        return False

    def _give_up(self, pos: int) -> None:
        self.tokens.append(Token(tk.INVALID, "", pos))
        self.incomplete = True

    def _directive(self, file: _OpenFile) -> None:
        name = file.lexer.next_in_line()
        self.directive_count += 1
        if name.kind == tk.END:
            self._dialect.check_empty_directive(name.pos)
            return
        line = file.lexer.read_line()
        text = name.text
        if text == "define":
            self._define(line)
        elif text in _CONDITIONALS:
            self._conditional(file, name, line)
        elif text == "undef":
            self._undefine(name, line)
        elif text == "include":
            self._include(file, name, line)
        elif text == "line":
            self._line(file, name, line)
        elif text == "pragma":
            self._pragma(file, name, line)
        elif text == "error":
            self._report.error("error-directive", name.pos, f"#error {tk.join_tokens(line[:-1])}".rstrip())
        elif text in self._dialect.directive_names():
            self._dialect.run_directive(self, name, line)
        else:
            self._unknown_directive(name)

    def _unknown_directive(self, name: Token) -> None:
        if name.kind != tk.IDENT:
            report_expected(self._report, "the name of a directive", name)
            return
        error = self._report.error("unknown-directive", name.pos, f"there is no directive '#{name.text}'")
        similar = suggest(name.text, [*_CONDITIONALS, *_OTHER_DIRECTIVES, *self._dialect.directive_names()])
        if similar is not None:
            error.hint(f"did you mean '#{similar}'?")

    def expect_end(self, name: Token, found: Token) -> None:
        """Check that a directive's line ends here."""
        if found.kind == tk.STRAY:
            report_stray(self._report, found)
        elif found.kind not in (tk.END, tk.INVALID):
            self._dialect.nonstandard(
                "bad-directive", found.pos, f"unexpected '{found.text}' at the end of #{name.text}"
            )

    # Macros

    def _may_change_macro(self, name: Token) -> bool:
        if name.kind != tk.IDENT:
            report_expected(self._report, "a macro's name", name)
            return False
        if name.text == "defined":
            self._report.error("reserved-macro", name.pos, "'defined' cannot be the name of a macro")
            return False
        return self._dialect.may_change_macro(name)

    def _define(self, line: list[Token]) -> None:
        if not self._may_change_macro(line[0]):
            return
        macro = read_definition(line, self._dialect)
        old = self.macros.get(macro.name)
        if old is not None and not self._dialect.may_redefine(line[0], old.pos):
            return
        if old is not None and old.form != DEFAULT and not old.same_as(macro):
            error = self._report.error("macro-redefined", macro.pos, f"macro '{macro.name}' is redefined differently")
            error.note(old.pos, "first defined here" if old.pos != NO_POS else "it is predefined")
            error.hint(f"put '#undef {macro.name}' before this line")
        self.macros[macro.name] = macro

    def _undefine(self, name: Token, line: list[Token]) -> None:
        if self._may_change_macro(line[0]):
            if line[0].text in self.macros and self._dialect.may_undefine(line[0]):
                del self.macros[line[0].text]
            self.expect_end(name, line[1])

    # Conditionals

    def _conditional(self, file: _OpenFile, name: Token, line: list[Token]) -> None:
        """Follow one conditional directive, and leave in the lexer whether the group after it is skipped."""
        lexer = file.lexer
        if name.text in _OPENERS:
            file.conditionals.append(_Conditional(name, lexer.is_skipping))
            if file.is_at_start and name.text == "ifndef":
                file.guard = line[0].text
        elif not file.conditionals:
            self._report.error("unmatched-conditional", name.pos, f"this #{name.text} has no #if")
            return
        conditional = file.conditionals[-1]
        if name.text in ("else", "endif") and not conditional.is_in_false_group:
            self.expect_end(name, line[0])
        if name.text == "endif":
            lexer.is_skipping = file.conditionals.pop().is_in_false_group
            return
        if name.text not in _OPENERS:
            self._note_alternative(file, conditional, name)
        holds = False if conditional.is_decided else self._holds(name, line)
        if holds is None:
            # Nobody knows which group was meant, and the wrong one would only add errors.
            self._give_up(name.pos)
        lexer.is_skipping = not holds
        conditional.is_decided = conditional.is_decided or holds is not False

    def _note_alternative(self, file: _OpenFile, conditional: _Conditional, name: Token) -> None:
        if len(file.conditionals) == 1:
            file.guard = ""
        if conditional.else_pos != NO_POS:
            error = self._report.error("unmatched-conditional", name.pos, f"#{name.text} cannot follow #else")
            error.note(conditional.else_pos, "the #else is here")
        elif name.text == "else":
            conditional.else_pos = name.pos

    def _holds(self, name: Token, line: list[Token]) -> bool | None:
        """The truth of a directive's condition, or None after an error."""
        if name.text == "else":
            return True
        if name.text in ("if", "elif"):
            evaluator = Evaluator(self._expander.expand_line(line, True), self.macros, self._dialect)
            value = evaluator.expression()
            if evaluator.peek().kind != tk.END:
                report_expected(self._report, "an operator or the end of the line", evaluator.peek())
                return None
            return None if evaluator.failed else value != 0
        if line[0].kind != tk.IDENT:
            report_expected(self._report, "a macro's name", line[0])
            return None
        self.expect_end(name, line[1])
        return (line[0].text in self.macros) == (name.text == "ifdef")

    def _skip_false_groups(self, file: _OpenFile) -> None:
        lexer = file.lexer
        while lexer.is_skipping:
            token = lexer.next()
            if token.kind == tk.END:
                self._give_up(token.pos)
                return
            if token.kind == tk.DIRECTIVE:
                token = lexer.next_in_line()
                if token.text in _CONDITIONALS:
                    self._conditional(file, token, lexer.read_line())
                    continue
            if token.kind != tk.END:
                lexer.skip_line()

    # Files and lines

    def _include(self, file: _OpenFile, name: Token, line: list[Token]) -> None:
        written = line[0]
        if written.kind == tk.IDENT:
            line = self._expander.expand_line(line, False)
        pos = line[0].pos
        wanted = self._included_name(name, line)
        if wanted is not None and not self._dialect.may_include(wanted, written):
            wanted = None
        path = None if wanted is None else self._includes.find(wanted, line[0].kind == tk.LT, file.path, pos)
        header = None if path is None else self._includes.header_at(path)
        if path is None or header is None:
            self._give_up(pos)
            return
        if header.is_once_only or header.guard in self.macros:
            return
        if self._include_depth == MAX_INCLUDE_DEPTH:
            self._report.limit(pos, f"#include is nested deeper than the limit of {MAX_INCLUDE_DEPTH}")
        text = self._includes.read(header, path, pos)
        if text is None:
            self._give_up(pos)
            return
        included = _OpenFile(self._report.sources.add(os.path.normpath(path), text, pos), path, self._dialect)
        file_number = self._expander.file_number
        self._include_depth += 1
        self._read(included)
        self._include_depth -= 1
        self._expander.file_number = file_number
        header.guard = included.guard

    def _included_name(self, name: Token, line: list[Token]) -> str | None:
        if line[0].kind == tk.STRING:
            self.expect_end(name, line[1])
            return line[0].text[1:-1]
        if line[0].kind != tk.LT:
            report_expected(self._report, 'a file name as "name" or <name>', line[0])
            return None
        for index, token in enumerate(line):
            if token.kind == tk.GT:
                self.expect_end(name, line[index + 1])
                return tk.join_tokens(line[1:index])
        report_expected(self._report, "'>'", line[-1])
        return None

    def _pragma(self, file: _OpenFile, name: Token, line: list[Token]) -> None:
        if len(line) == 2 and line[0].text == "once":
            header = self._includes.header_at(file.path)
            if header is not None:
                header.is_once_only = True
        else:
            self.keep(name, line)

    def _line(self, file: _OpenFile, name: Token, line: list[Token]) -> None:
        """`#line number`, which the number of a source string or the name of a file may follow."""
        evaluator = Evaluator(self._expander.expand_line(line, False), self.macros, self._dialect)
        number = evaluator.expression()
        file_number = self._expander.file_number
        file_name: str | None = None
        if evaluator.peek().kind == tk.STRING:
            self._dialect.check_line_file_name(evaluator.peek())
            file_name = evaluator.advance().text[1:-1]
        elif evaluator.peek().kind != tk.END:
            file_number = evaluator.expression()
        self.expect_end(name, evaluator.peek())
        if min(number, file_number) < 0 or max(number, file_number) > _LARGEST_LINE_NUMBER:
            self._report.error("bad-directive", line[0].pos, f"#line takes numbers from 0 to {_LARGEST_LINE_NUMBER}")
            return
        next_line = file.source.text.find("\n", line[-1].pos - file.source.base) + 1
        if next_line > 0 and not evaluator.failed:
            self._expander.file_number = file_number
            file.source.renumber(
                next_line, number + 1 if self._dialect.line_directive_names_itself() else number, file_name
            )


def peek_directive(source: SourceFile) -> list[Token]:
    """The line of the directive that starts the source, from its name to END, or nothing. No error is reported."""
    lexer = Lexer(source.text, source.base, None)
    return lexer.read_line() if lexer.next().kind == tk.DIRECTIVE else []
