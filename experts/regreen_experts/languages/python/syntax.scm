(function_definition name: (identifier) @name) @function
(class_definition name: (identifier) @name) @class
(assignment left: (identifier) @name) @constant

; --- imports
(import_statement name: (dotted_name) @module)
(import_statement name: (aliased_import name: (_) @module alias: (_) @alias))
(import_from_statement module_name: (_) @module name: (dotted_name) @name)
(import_from_statement
  module_name: (_) @module
  name: (aliased_import name: (_) @name alias: (_) @alias))
(import_from_statement module_name: (_) @module (wildcard_import) @name)

; --- references
(identifier) @reference
(call function: (identifier) @call)
(call function: (attribute attribute: (identifier) @call))
(attribute object: (_) @receiver attribute: (identifier) @member)
