"""Java.

`syntax.JAVA` knows a test by its annotation, such as `@Test`. `names` leads from `shop.Cart` in a
test to `src/main/java/shop/Cart.java`, and lets a class name its members bare.
`checks`, `edits` and `replies` give the shared code this language's words.
"""
