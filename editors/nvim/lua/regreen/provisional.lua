--- A patch that is on show while the search goes on, or the rest of a slow suite runs.
local NAME = "regreen://provisional"
local FIX = { "Provisional fix", "You can accept it once the remaining tests have passed." }
local GUESS = { "Best guess so far", "Regreen is looking for a better one." }

local M = {}

local shown

function M.take()
  local client = shown and shown.can_take and vim.lsp.get_client_by_id(shown.client_id)
  if not client then
    return vim.notify("Regreen: no guess is waiting.")
  end
  require("regreen.client").execute(client, "regreen.takeGuess", vim.empty_dict())
end

function M.show(fix, client_id)
  shown = { id = fix.id, client_id = client_id, can_take = fix.canTake }
  local diffs = require("regreen.diff")
  local title, outlook = unpack(fix.canTake and GUESS or FIX)
  local lines = { { fix.message, "DiagnosticWarn" }, { outlook, "Comment" } }
  local heading = { title .. ", not verified yet", "DiagnosticWarn" }
  local keys = fix.canTake and { { "ga", "take it now", M.take } } or {}
  diffs.open(NAME, heading, vim.list_extend(lines, diffs.lines_of(fix.diff)), keys)
end

--- Without an id, whichever this client sent.
function M.forget(client_id, id)
  if shown and shown.client_id == client_id and shown.id == (id or shown.id) then
    shown = nil
    require("regreen.window").close(NAME)
  end
end

return M
