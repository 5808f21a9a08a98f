"""What the examples must compute, from plain Python onnxruntime on the CPU.

`python -m tests.reference.NAME ARGUMENT...` prints the inputs and the answers as JSON.
"""
