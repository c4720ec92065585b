--- What the servers are doing: progress, messages and the status line.
local M = {}

local statuses = {}
local showing_progress = false

local function running()
  return vim.iter(vim.tbl_values(statuses)):find(function(status)
    return type(status.stage) == "string"
  end)
end

local function failing()
  return vim.iter(vim.tbl_values(statuses)):fold(0, function(sum, status)
    return sum + status.failing
  end)
end

--- A message that is wider than the screen raises a prompt, which swallows the next key.
local function fitted(text)
  text = text:gsub("%s+", " ")
  if vim.fn.strdisplaywidth(text) <= vim.v.echospace then
    return text
  end
  while text ~= "" and vim.fn.strdisplaywidth(text) >= vim.v.echospace do
    text = vim.fn.strcharpart(text, 0, math.min(vim.fn.strchars(text), vim.v.echospace) - 1)
  end
  return text .. "…"
end

--- A cause stays on show while the work goes on.
local function progress(status)
  return status.explanation ~= "" and ("[%s] %s"):format(status.stage, status.explanation)
    or status.message
end

local function show_progress()
  local status = running()
  if
    vim.api.nvim_get_mode().mode == "n"
    and vim.o.cmdheight > 0
    and (status or showing_progress)
  then
    vim.api.nvim_echo({ { status and fitted("Regreen: " .. progress(status)) or "" } }, false, {})
  end
  showing_progress = status ~= nil
end

function M.update(client_id, status)
  statuses[client_id] = status
  vim.api.nvim_exec_autocmds("User", { pattern = "RegreenStatus", modeline = false })
  vim.cmd.redrawstatus({ bang = true })
  show_progress()
end

--- A prompt, as after a long message, would swallow what the user is typing.
function M.after_typing(act)
  if not vim.api.nvim_get_mode().mode:match("^[iRct]") then
    return act()
  end
  vim.api.nvim_create_autocmd("ModeChanged", {
    pattern = { "*:n", "*:nt" },
    once = true,
    callback = vim.schedule_wrap(act),
  })
end

function M.say(message, level)
  M.after_typing(function()
    showing_progress = false
    vim.cmd.redraw()
    vim.notify(vim.startswith(message, "Regreen") and message or "Regreen: " .. message, level)
  end)
end

function M.brief()
  local status, count = running(), failing()
  return status and "Regreen: " .. status.stage .. "…" or count > 0 and count .. " failing" or ""
end

function M.sentence()
  local status = running() or select(2, next(statuses))
  if not status then
    return select(2, require("regreen.server").command()) or "Regreen: the server is not running."
  end
  local count = failing()
  return ("Regreen: %s failing test%s, model %s. %s"):format(
    count > 0 and count or "no known",
    count == 1 and "" or "s",
    status.model,
    running() and progress(status) or "Idle."
  )
end

return M
