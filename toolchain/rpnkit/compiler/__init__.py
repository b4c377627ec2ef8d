"""The compiler of `.function`.

unit              what the assembler hands over, and gets back
stages            the stages in their order; start reading here
ir                the routines, blocks, steps and formulas that they work on
lowering          syntax tree to routines, with `expressions`, `remainders`, `builder` and `builtins.rpn`
checks            unset locals, recursion and the depth of calls
loops             `for` as DSE, ISG or DSZ
inlining          calls copied in, and then `simplify`
backend, graph    what a back end supplies, and its way into the code generator's graph
stack/            the back end for RPN machines; another machine has its own `compiler.py`
"""
