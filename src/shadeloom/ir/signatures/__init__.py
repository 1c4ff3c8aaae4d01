"""Works out the type that an op gives, checking its operands on the way.

One set of rules serves three callers. The validator checks stated types with it, the parser fills in those that the
text leaves out, and the printer leaves out those that the parser can fill in.
"""

from shadeloom.ir.signatures.dispatch import result_type
from shadeloom.ir.signatures.operands import Mismatch

__all__ = ["Mismatch", "result_type"]
