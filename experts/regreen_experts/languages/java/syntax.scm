(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(compact_constructor_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(field_declaration declarator: (variable_declarator name: (_) @name)) @constant
(constant_declaration declarator: (variable_declarator name: (_) @name)) @constant
(enum_constant name: (_) @name) @constant

; --- imports
(import_declaration) @path

; --- references
[(identifier) (type_identifier)] @reference
(method_invocation name: (_) @call)
(object_creation_expression type: [(type_identifier) @call (generic_type (type_identifier) @call)])
(method_reference (_) @receiver (identifier) @member)
(method_reference (_) (identifier) @call)
(method_invocation object: (_) @receiver name: (_) @member)
(field_access object: (_) @receiver field: (_) @member)

; --- variables
(local_variable_declaration (variable_declarator name: (_) @local))
(enhanced_for_statement name: (_) @local)
(catch_formal_parameter name: (_) @local)
(resource name: (_) @local)
(formal_parameter name: (_) @parameter)
(spread_parameter (variable_declarator name: (_) @parameter))
(lambda_expression parameters: (identifier) @parameter)
(inferred_parameters (identifier) @parameter)
(field_declaration (variable_declarator name: (_) @field))
(record_declaration (formal_parameters (formal_parameter name: (_) @field)))
