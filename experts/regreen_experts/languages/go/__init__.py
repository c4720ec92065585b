"""Go.

`syntax.GO` tells the index how to read it. `names` treats a folder as one package: with
`module shop` in go.mod, `import "shop/cart"` leads to every file `cart/*.go`.
`checks`, `edits` and `replies` give the shared code this language's words.
"""
