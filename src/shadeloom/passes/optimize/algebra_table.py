"""The algebraic rules, one a row: whether it is exact, the kinds of operand that it is for, a pattern and its result.

An exact rule gives the same bits for all operands, infinities and the signs of zeros included, and a NaN for a NaN.
An inexact one runs only under `fast_math`, and never on what is `precise`.

`x`, `y` and `z` stand for any value, and `a` and `b` for constants. A number stands for a constant that has it in every
component, where 1 is also `true` and -1 has all bits set. The operands of a commutative op match in either order.
"""

from typing import Final

ROWS: Final = """
exact    int        (add x 0)                        x
exact    float      (add x -0.0)                     x
inexact  float      (add x 0)                        x
exact    int,float  (add x (neg y))                  (sub x y)
exact    int        (add (add x a) b)                (add x (add a b))
inexact  float      (add (add x a) b)                (add x (add a b))
exact    int        (add (sub x a) b)                (add x (sub b a))
exact    int        (add (sub x y) y)                x
inexact  float      (add (sub x y) y)                x
exact    int,float  (sub x 0)                        x
exact    int        (sub x x)                        0
inexact  float      (sub x x)                        0
inexact  float      (sub 0 x)                        (neg x)
exact    int,float  (sub x (neg y))                  (add x y)
exact    int        (sub (add x y) y)                x
inexact  float      (sub (add x y) y)                x
exact    int,float  (neg (neg x))                    x
inexact  float      (neg (sub x y))                  (sub y x)

exact    int,float  (mul x 1)                        x
exact    float      (mul x -1)                       (neg x)
exact    int        (mul x 0)                        0
inexact  float      (mul x 0)                        0
exact    int,float  (mul (neg x) (neg y))            (mul x y)
exact    float      (mul (neg x) a)                  (mul x (neg a))
exact    int        (mul (mul x a) b)                (mul x (mul a b))
inexact  float      (mul (mul x a) b)                (mul x (mul a b))
exact    float      (scale x 1)                      x
inexact  float      (scale x 0)                      0
inexact  float      (scale 0 x)                      0
inexact  float      (scale (scale x a) b)            (scale x (mul a b))
exact    int,float  (div x 1)                        x
inexact  float      (div 0 x)                        0
inexact  float      (div x x)                        1
inexact  float      (div 1 (sqrt x))                 (inverse_sqrt x)
inexact  float      (div x a)                        (mul x (div 1 a))
exact    int        (rem x 1)                        0
exact    int        (floor_mod x 1)                  0

exact    int,float  (abs (abs x))                    (abs x)
exact    float      (abs (neg x))                    (abs x)
exact    int,float  (min x x)                        x
exact    int,float  (max x x)                        x
exact    float      (floor (floor x))                (floor x)
exact    float      (transpose (transpose x))        x
inexact  float      (normalize (normalize x))        (normalize x)
inexact  float      (mix x y 0)                      x
inexact  float      (mix x y 1)                      y
inexact  float      (mix x x y)                      x
inexact  float      (fma x 0 y)                      y
inexact  float      (fma 0 x y)                      y
inexact  float      (fma x y 0)                      (mul x y)
inexact  float      (dot x 0)                        0
inexact  float      (pow x 1)                        x
inexact  float      (pow x 2)                        (mul x x)
inexact  float      (pow x 0.5)                      (sqrt x)
inexact  float      (pow 2 x)                        (exp2 x)
inexact  float      (exp (log x))                    x
inexact  float      (log (exp x))                    x
inexact  float      (exp2 (log2 x))                  x
inexact  float      (log2 (exp2 x))                  x

exact    int        (bit_and x 0)                    0
exact    int        (bit_and x -1)                   x
exact    int        (bit_and x x)                    x
exact    int        (bit_and (bit_and x a) b)        (bit_and x (bit_and a b))
exact    int        (bit_or x 0)                     x
exact    int        (bit_or x -1)                    -1
exact    int        (bit_or x x)                     x
exact    int        (bit_xor x 0)                    x
exact    int        (bit_xor x x)                    0
exact    int        (bit_not (bit_not x))            x
exact    int        (shl x 0)                        x
exact    int        (shr x 0)                        x
exact    int,float  (bitcast (bitcast x))            x

exact    bool       (not (not x))                    x
exact    bool       (not (eq x y))                   (ne x y)
exact    bool       (not (ne x y))                   (eq x y)
exact    bool       (and x 1)                        x
exact    bool       (and x 0)                        0
exact    bool       (and x x)                        x
exact    bool       (or x 0)                         x
exact    bool       (or x 1)                         1
exact    bool       (or x x)                         x
exact    bool       (eq x 1)                         x
exact    bool       (ne x 0)                         x
exact    int,bool   (eq x x)                         1
exact    int,bool   (ne x x)                         0
exact    int,float  (lt x x)                         0
exact    int,float  (gt x x)                         0
exact    int        (le x x)                         1
exact    int        (ge x x)                         1

exact    any        (select 1 x y)                   x
exact    any        (select 0 x y)                   y
exact    any        (select x y y)                   y
exact    any        (select (not x) y z)             (select x z y)
exact    bool       (select x y 0)                   (and x y)
exact    bool       (select x 1 y)                   (or x y)
exact    bool       (select x 0 1)                   (not x)
"""
