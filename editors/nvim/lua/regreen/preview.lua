--- A proposed fix or test update, or both sides at once, with accept and reject.
local clients = require("regreen.client")
local diffs = require("regreen.diff")
local windows = require("regreen.window")

local NAME = "regreen://fix"
local VERDICTS = {
  fixed = { "Verified fix", "DiagnosticOk" },
  updated = { "Verified test update", "DiagnosticOk" },
  partial = { "Partial fix", "DiagnosticInfo" },
  doubtful = { "Doubtful fix", "DiagnosticWarn" },
  unverified = { "Unverified change", "DiagnosticWarn" },
}

local M = {}

--- The open proposal and its client. They outlive the window, so that it can be opened again.
local proposal, client

local function is_proved(side)
  return side.status == "fixed" or side.status == "updated"
end

--- A side that the tests proved comes first.
local function sides()
  local all = proposal and { proposal, unpack(proposal.alternatives) } or {}
  return vim.list_extend(
    vim.tbl_filter(is_proved, all),
    vim.tbl_filter(function(side)
      return not is_proved(side)
    end, all)
  )
end

local function heading()
  if #proposal.alternatives > 0 then
    return { "Your choice", "DiagnosticWarn" }
  end
  local words, highlight = unpack(VERDICTS[proposal.status])
  return { proposal.side == "tests" and words:gsub("fix", "test update") or words, highlight }
end

local function open()
  local parts = { { proposal.explanation, "DiagnosticInfo" } }
  if proposal.change.diff ~= "" then
    vim.list_extend(parts, { {}, { proposal.change.title, "Comment" } })
    vim.list_extend(parts, diffs.lines_of(proposal.change.diff))
  end
  local keys = #proposal.alternatives == 0 and { { "ga", "accept", M.accept } } or {}
  for number, side in ipairs(sides()) do
    if #proposal.alternatives > 0 then
      vim.list_extend(parts, { {}, { ("%d. %s"):format(number, side.action), "Title" } })
      local function accept()
        M.accept(side.side)
      end
      keys[number] = { "g" .. number, side.action:lower(), accept }
    elseif proposal.change.diff ~= "" then
      table.insert(parts, {})
    end
    local is_alone = #proposal.alternatives == 0 and side.doubt == ""
    vim.list_extend(parts, {
      { side.doubt, "DiagnosticWarn" },
      { side.evidence, is_alone and "Title" or nil },
      { side.title },
    })
    vim.list_extend(parts, side.files)
  end
  table.insert(keys, { "gr", "reject", M.reject })
  if not diffs.open(NAME, heading(), parts, keys) then
    vim.notify("Regreen: a fix is ready. See it with :Regreen preview")
  end
end

--- Calls `use` with the id of the side that is named, or of the only one. Otherwise it asks.
local function with_side(verb, name, use)
  local fitting = vim.tbl_filter(function(side)
    return name == nil or side.side == name
  end, sides())
  if #fitting == 0 then
    return vim.notify(
      proposal and "Regreen: no such side is waiting." or "Regreen: no fix is waiting."
    )
  elseif #fitting == 1 then
    return use(fitting[1].id)
  end
  local function action(side)
    return side.action
  end
  vim.ui.select(fitting, { prompt = verb .. " which side?", format_item = action }, function(side)
    if side then
      use(side.id)
    end
  end)
end

function M.show(proposed, from)
  proposal, client = proposed, from
  open()
end

function M.reopen()
  with_side("Show", proposal and proposal.side, function(id)
    clients.execute(client, "regreen.preview", { id = id })
  end)
end

--- `side` is "source" or "tests".
function M.accept(side)
  local asked = client
  with_side("Accept", side, function(id)
    clients.execute(asked, "regreen.accept", { id = id })
  end)
end

function M.reject(reason)
  local asked = client
  with_side("Reject", nil, function(id)
    local function send(typed)
      if typed then
        clients.execute(asked, "regreen.reject", { id = id, reason = typed })
      end
    end
    if reason then
      return send(reason)
    end
    vim.ui.input({ prompt = "Why is it wrong? (optional) " }, send)
  end)
end

function M.closed(closed, from)
  local side = from == client
    and vim.iter(sides()):find(function(each)
      return each.id == closed.id
    end)
  if not side then
    return
  end
  local first = side.files[1]
  local in_preview = vim.api.nvim_buf_get_name(0) == NAME
  M.forget(from.id)
  -- Undo and :write work on the current buffer.
  if closed.outcome == "accepted" and in_preview then
    windows.jump(first.uri, diffs.first_changed_line(first))
  end
end

function M.forget(client_id)
  if client and client.id == client_id then
    proposal, client = nil, nil
    windows.close(NAME)
  end
end

return M
