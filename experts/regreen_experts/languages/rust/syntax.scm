(function_item name: (_) @name) @function
(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(union_item name: (_) @name) @class
(trait_item name: (_) @name) @class
(mod_item name: (_) @name body: (_)) @class
(impl_item type: (_) @name) @scope
(const_item name: (_) @name) @constant
(static_item name: (_) @name) @constant
(macro_definition name: (_) @name) @constant
((attribute_item) @tests_next
  (#match? @tests_next "^#\\[\\s*cfg\\s*\\(\\s*(all\\s*\\(([^()]*,)?\\s*)?test\\b"))
((inner_attribute_item) @tests_around
  (#match? @tests_around "^#!\\[\\s*cfg\\s*\\(\\s*(all\\s*\\(([^()]*,)?\\s*)?test\\b"))

; --- imports
(use_declaration argument: (_) @path)

; --- references
[(identifier) (field_identifier) (type_identifier)] @reference
(call_expression
  function: [
    (identifier) @call
    (field_expression field: (_) @call)
    (scoped_identifier name: (_) @call)
    (generic_function function: (identifier) @call)])
(field_expression value: (_) @receiver field: (_) @member)
(scoped_identifier path: (_) @receiver name: (_) @member)
(scoped_type_identifier path: (_) @receiver name: (_) @member)
; A macro's arguments, such as those of assert_eq!, are only tokens.
(token_tree (identifier) @call . (token_tree))
(token_tree (_) @receiver . "." . (identifier) @member)
(token_tree (_) @receiver . "::" . (identifier) @member)

; --- variables
(let_declaration pattern: (identifier) @local)
(for_expression pattern: (identifier) @local)
(const_item name: (identifier) @local)
(static_item name: (identifier) @local)
(tuple_pattern (identifier) @local)
(reference_pattern (identifier) @local)
(mut_pattern (identifier) @local)
(tuple_struct_pattern "(" (identifier) @local)
(shorthand_field_identifier) @local
(parameter pattern: (identifier) @parameter)
(closure_parameters (identifier) @parameter)
(field_declaration name: (_) @field)
