"""Recovers the program from a page as it was published, as lines for the assembler.

`plain` lets source pass by. `reader` takes anything else through five stages, each of which makes its choice once:

- page: `markup` and `page` take off quoting and markup, and leave rows of words;
- layout: `tables` and `layout` find, from the numbers and columns alone, where lines are numbered and how;
- split: `split` cuts those stretches at their line numbers, `extent` gathers the pieces, and `examples` finds
  which of them are listings;
- decode: `decode` and `packed` read each piece with a machine's `vocabulary`, and `identify` settles the machine;
- account: `numbering`, `remarks`, `damage` and `account` see that every line and word is taken, or set aside for a
  stated reason.
"""
