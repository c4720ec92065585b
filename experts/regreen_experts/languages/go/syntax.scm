(function_declaration name: (_) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name) @function
(type_spec name: (_) @name) @class
(var_spec . name: (_) @name value: (expression_list . (func_literal) .)) @function
(const_spec . name: (_) @name) @constant
(var_spec . name: (_) @name) @constant

; --- imports
(import_spec name: (_)? @alias path: (_) @module)

; --- references
[(identifier) (field_identifier) (type_identifier)] @reference
(call_expression function: [(identifier) @call (selector_expression field: (_) @call)])
(selector_expression operand: (_) @receiver field: (_) @member)
(qualified_type package: (_) @receiver name: (_) @member)

; --- variables
(short_var_declaration left: (expression_list (identifier) @local))
(range_clause left: (expression_list (identifier) @local))
(type_switch_statement alias: (expression_list (identifier) @local))
(var_spec (identifier) @local)
(const_spec (identifier) @local)
(parameter_declaration (identifier) @parameter)
(variadic_parameter_declaration (identifier) @parameter)
(field_declaration (field_identifier) @field)
