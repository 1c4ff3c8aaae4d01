"""The operators and built-in functions that programs use, each wrapped so that it is defined for every operand.

Every float that is stored or passed on is a whole number from -32 to 32. Sums of a few products of such numbers are
exact in any order, fused or not. A row whose result could be larger ends in `WRAP`, which brings it back.

In a row, `<...>` is an operand: `T` has the result's type, and `bool`, `int`, `uint` and `float` have its width. A
digit after a kind gives the width instead, and `N` is one width from 2 to 4 for the whole row. C and R are the result's
columns and rows, where a vector is one row. `#T` is the result's constructor, and `U` is the suffix of its literals.
"""

FLOAT_LIMIT = 32
WRAPS = ("mod(@, 32.0)", "(mod(@, 64.0) - 32.0)", "clamp(@, -32.0, 32.0)", "(fract(@ * 0.03125) * 32.0)")


def _rows(text: str) -> list[str]:
    return [row.strip() for line in text.strip().splitlines() for row in line.split(";")]


_INTEGER = _rows("""
    (<T> + <T>); (<T> + <T>); (<T> - <T>); (<T> - <T>); (<T> * <T>); (<T> & <T>); (<T> | <T>); (<T> ^ <T>)
    (~<T>); (- <T>); (<T> - (<T> - <T>)); (<T> + <T> * <T>); (<T> & <T> | <T> ^ <T>); (<T> * (<T> + <T>))
    (<T> << (<int> & 31)); (<T> >> (<uint> & 31u)); (<T> >> (<int1> & 31)); (<T> << 3); (<T> >> 1); (<T> >> 31)
    (<T> / ((<T> & 7U) + 1U)); ((<T> & 0xffffU) % ((<T> & 7U) + 1U)); (<T> / 4U); ((<T> & 0x7fffffffU) % 8U)
    (<T> + 1U); (<T> * 2U); (<T> * 0U); (<T> * 1U); (0U - <T>); (<T> / 1U); (<T> | 0U); (<T> + 3U - 5U)
    min(<T>, <T>); max(<T>, <T>); clamp(<T>, 2U, 9U); mix(<T>, <T>, <bool>); #T(<bool>)
    bitfieldExtract(<T>, <int1> & 15, <int1> & 15); bitfieldInsert(<T>, <T>, <int1> & 15, <int1> & 15)
    bitfieldReverse(<T>)
""")
_ANY_WIDTH = {
    "bool": _rows("#T(<int>); #T(<uint>); #T(<float>); mix(<T>, <T>, <T>)"),
    "int": _INTEGER
    + _rows("""
        #T(<uint>); #T(<float>); #T(<float> * 0.25); abs(<T>); sign(<T>); bitCount(<uint>); findLSB(<T>)
        findMSB(<T>); findMSB(<uint>)
    """),
    "uint": _INTEGER + _rows("#T(<int>); #T(abs(<float>)); (<T> + <int>); floatBitsToUint(<float> + 40.0); (<T> % 3u)"),
    "float": _rows("""
        WRAP(<T> + <T>); WRAP(<T> - <T>); WRAP(<T> * <T>); WRAP(<T> * <float1> - <T>); WRAP(<T> - (<T> + <T>))
        WRAP(fma(<T>, <T>, <T>)); WRAP(<T> + (<int> & 15)); (- <T>); abs(<T>); sign(<T>); min(<T>, <T>)
        max(<T>, <float1>); step(<T>, <T>); mix(<T>, <T>, <bool>); floor(<T> * 0.25); ceil(<T> / 4.0); trunc(<T> * 0.5)
        roundEven(<T> * 0.5); (<T> * 1.0); (<T> + 0.0); (0.0 - <T>); (<T> * 0.0); #T(<bool>); #T((<int> & 63) - 32)
        #T(<uint> % 32u); mod(<T>, -8.0)
    """),
}
_SCALAR = {
    "bool": _rows("""
        (<int> < <int>); (<int> <= <int>); (<int> > <int>); (<uint> >= <uint>); (<uint> < <uint>); (<int> != <int>)
        (<float> < <float>); (<float> >= <float>); (<float> == <float>); ((<int> & 1) == 0); ((<uint> & 2u) != 0u)
        (!<T>); (!<T>); (<T> ^^ <T>); (<T> == <T>); any(<boolN>); all(<boolN>); (<intN> == <intN>)
        (<floatN> != <floatN>); (<int> < <uint>); (!(<int> < <int>))
    """),
    "int": _rows("int(<intN>)"),
    "uint": [],
    "float": _rows("WRAP(dot(<floatN>, <floatN>)); float(<matNxN>)"),
}
_VECTOR = {
    "bool": _rows("""
        lessThan(<int>, <int>); greaterThanEqual(<uint>, <uint>); lessThanEqual(<float>, <float>); equal(<T>, <T>)
        notEqual(<int>, <int>); not(<T>); #T(<bool1>)
    """),
    "int": _rows("(<T> + <int1>); (<int1> - <T>); #T(<int1>); #T(<int4>); min(<T>, <int1>)"),
    "uint": _rows("(<T> * <uint1>); (<uint1> ^ <T>); #T(<int1>); #T(<uint4>)"),
    "float": _rows("""
        WRAP(<matNxC> * <floatN>); WRAP(<floatN> * <matCxN>); WRAP((<matNxC> * <mat2xN>)[1]); #T(<float1>)
        WRAP((<mat2xC> + <mat2xC> * <float1>)[0]); WRAP((<float1> - <mat3xC>)[2]); #T(<mat2x2>)
        WRAP(outerProduct(<T>, <floatN>)[1]); WRAP(matrixCompMult(<matNxC>, <matNxC>)[0])
        WRAP(#T(cross(<float3>, <float3>).zxyz))
    """),
}
_MATRIX = _rows("transpose(<matRxC>); (- <T>); #T(<float1>); #T(<matNxN>); #T(<mat4x2>); (<T> * -1.0)")


def rows_for(form: str, kind: str) -> list[str]:
    if form == "matrix":
        return _MATRIX
    if form == "scalar" and kind == "bool":
        return _SCALAR[kind] * 2 + _ANY_WIDTH[kind]
    return _ANY_WIDTH[kind] + (_SCALAR if form == "scalar" else _VECTOR)[kind]
