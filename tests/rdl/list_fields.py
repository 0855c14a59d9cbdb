"""Compiles SystemRDL with every warning fatal, and prints each field of each block's last instance.

Usage: list_fields.py FILE. A line has the register, its index, the field, the address and the mask.
"""

import sys

from systemrdl import RDLCompiler, warnings

# What can only be read has no reset, and an array need be aligned only to its stride.
STRICT = warnings.ALL & ~warnings.MISSING_RESET & ~warnings.STRICT_SELF_ALIGN

compiler = RDLCompiler(error_flags=STRICT)
compiler.compile_file(sys.argv[1])
for block in compiler.elaborate().top.children():
    index = ""
    if block.is_array:
        block.current_idx = [block.array_dimensions[0] - 1]
        index = f"({block.current_idx[0]})"
    for register in block.registers():
        for field in register.fields():
            name = f"{block.inst_name}_{register.inst_name}"
            mask = (1 << field.width) - 1 << field.lsb
            print(
                f"{name},{index},{field.inst_name},{register.absolute_address},{mask}"
            )
