--- A fix that is on show while the rest of a slow suite runs. It can't be accepted yet.
local NAME = "regreen://provisional"
local HEADING = { "Provisional fix, not verified yet", "DiagnosticWarn" }

local M = {}

local shown

function M.show(fix, client_id)
  shown = { id = fix.id, client_id = client_id }
  local diffs = require("regreen.diff")
  local lines = {
    { fix.message, "DiagnosticWarn" },
    { "You can accept it once the remaining tests have passed.", "Comment" },
  }
  diffs.open(NAME, HEADING, vim.list_extend(lines, diffs.lines_of(fix.diff)), {})
end

--- Without an id, whichever this client sent.
function M.forget(client_id, id)
  if shown and shown.client_id == client_id and shown.id == (id or shown.id) then
    shown = nil
    require("regreen.window").close(NAME)
  end
end

return M
