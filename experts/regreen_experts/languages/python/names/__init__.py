"""What a name means in Python, which declares no variables and few types.

`Scopes` tells where each name of a file is bound, and `find_module` which file an import names.
`symbol_named_at` follows both, and the values of variables: after `cart = Cart()`, it leads from
`cart.total` to the symbol `Cart.total`.
"""

from regreen_experts.languages.python.names.resolution import symbol_named_at
from regreen_experts.symbols.name_rules import NameRules

NAMES = NameRules(resolver=symbol_named_at)
