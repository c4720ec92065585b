; JavaScript is read with the TSX grammar, so this file serves TypeScript and Vue too.
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(class_declaration name: (_) @name) @class
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @constant
(type_alias_declaration name: (_) @name) @constant
(internal_module name: (_) @name body: (_)) @class
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @function
(assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name (#not-eq? @name "exports"))
  right: [(arrow_function) (function_expression)]) @function
(assignment_expression
  left: (member_expression property: (_) @_exports (#eq? @_exports "exports"))
  right: (function_expression name: (_) @name)) @function
(assignment_expression
  left: (member_expression property: (_) @name (#eq? @name "exports"))
  right: [(arrow_function) (function_expression !name)]) @function
(assignment_expression right: (class name: (_) @name)) @class
(export_statement "default" @name value: [(arrow_function) (function_expression)]) @function
(export_statement "default" @name value: (class)) @class
(public_field_definition name: (_) @name value: (_)) @constant
(program (lexical_declaration (variable_declarator name: (identifier) @name) @constant))
(program (variable_declaration (variable_declarator name: (identifier) @name) @constant))
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name) @constant))
(export_statement (variable_declaration (variable_declarator name: (identifier) @name) @constant))

(call_expression
  function: (_) @_callee (#match? @_callee "^(test\\.)?([fx]?describe|suite|context)(\\.|$)")
  arguments: (arguments . (_) @title [(arrow_function) (function_expression)])) @suite
(call_expression
  function: (_) @_callee (#match? @_callee "^([fx]?it|[fx]?test|x?specify|Deno\\.test)(\\.|$)")
  (#not-match? @_callee "^test\\.(describe|step|extend|before|after)")
  arguments: (arguments . (_) @title [(arrow_function) (function_expression) (call_expression)])
  (#not-match? @title "^[{]")) @test
(call_expression
  function: (_) @_callee (#match? @_callee "^Deno\\.test(\\.|$)")
  arguments: (arguments . [
    (object (pair key: (_) @_key (#eq? @_key "name") value: (_) @title))
    (function_expression name: (_) @title)])) @test
(if_statement condition: (_) @_when (#match? @_when "^\\(\\s*import\\.meta\\.vitest")) @tests

; --- imports
(import_statement (import_clause (identifier) @default) source: (_) @module)
(import_statement (import_clause (namespace_import (identifier) @alias)) source: (_) @module)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @name alias: (_)? @alias)))
  source: (_) @module)
(export_statement
  (export_clause (export_specifier name: (_) @name alias: (_)? @alias))
  source: (_) @module)
(export_statement "*" @name source: (_) @module)
(export_statement (namespace_export (identifier) @alias) source: (_) @module)
(variable_declarator
  name: [
    (identifier) @alias
    (object_pattern (shorthand_property_identifier_pattern) @name)
    (object_pattern (pair_pattern key: (_) @name value: (identifier) @alias))]
  value: (call_expression function: (identifier) @_require arguments: (arguments (string) @module))
  (#eq? @_require "require"))

; --- references
[(identifier) (property_identifier) (private_property_identifier) (type_identifier)
 (shorthand_property_identifier)] @reference
(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
(new_expression constructor: [(identifier) @call (member_expression property: (_) @call)])
(member_expression object: (_) @receiver property: (_) @member)

; --- variables
(variable_declarator name: (identifier) @local)
(for_in_statement left: (identifier) @local)
(catch_clause parameter: (identifier) @local)
(array_pattern (identifier) @local)
(rest_pattern (identifier) @local)
(pair_pattern value: (identifier) @local)
(shorthand_property_identifier_pattern) @local
(required_parameter pattern: (identifier) @parameter)
(optional_parameter pattern: (identifier) @parameter)
(arrow_function parameter: (identifier) @parameter)
(public_field_definition name: (_) @field)
(property_signature name: (_) @field)
(required_parameter (accessibility_modifier) pattern: (identifier) @field)
(assignment_expression left: (member_expression object: (this) property: (_) @field))
