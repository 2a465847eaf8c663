"""Text tables of any format, read a block at a time and followed as they grow.

`tail` gives a file's new lines, `header` finds the separator and names, `cells` and `numbers` turn lines into arrays,
`columns` picks the variables, and `body` sorts all but the `summary_rows` into `growing` chains. `file` drives them.
"""
