"""The ONNX backend test data, for a binding in any language to run.

`export` writes each case as NAME.inputs: the model's path, then a line for each input, of its name,
a tab and a value. A binding's runner is given a device, a folder and a file that lists such files.
For each it writes NAME.outputs into the folder: a value on each line, in the model's order, or the
word "error" and a message. `judge` then compares those with what ONNX expects.

A value is words between spaces. Types are ONNX's numbers, and data is "x" and hexadecimal digits:

    tensor TYPE RANK DIMENSION... DATA      little-endian and packed; for strings, one DATA each
    sequence TYPE COUNT VALUE...            TYPE matters only where COUNT is 0
    optional COUNT VALUE...                 COUNT is 0 or 1
"""
