"""JavaScript, with TypeScript and the script blocks of Vue files.

`syntax` has a `Language` for each, all with the same queries, and strings name their tests.
`names` follows relative imports and the usual aliases, such as `@/cart` to `src/cart.ts`.
`checks`, `edits` and `replies` give the shared code this language's words.
"""
