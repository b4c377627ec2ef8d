"""Where things are in the HP-41's memory, for the engine and for memory images alike."""

BOTTOM, TOP = 0x0C0, 0x200  # of main memory, in registers
COLD_START = 0x169  # in register c, it marks memory as valid
END_BYTES = 3
LONGEST_NAME = 7  # that can be keyed, or given to a file

SUM_REGISTERS = 6
USUAL_SUMS = 11  # the first statistics register
SUMS = "SREG"  # the name in `Image.extras` of any other first register
