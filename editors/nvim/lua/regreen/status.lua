--- What the servers are doing: progress, messages and the status line.
local M = {}

local statuses = {}
local showing_progress = false

--- The work that the user asked for, or with `any` the tests on save as well.
local function running(any)
  return vim.iter(vim.tbl_values(statuses)):find(function(status)
    return type(status.stage) == "string" and (any or not status.background)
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

--- A question that no work waits for must not take the keys of a preview or a report.
function M.after_reading(ask)
  if running() or not vim.startswith(vim.api.nvim_buf_get_name(0), "regreen://") then
    return M.after_typing(ask)
  end
  vim.api.nvim_create_autocmd("BufLeave", {
    once = true,
    callback = vim.schedule_wrap(function()
      M.after_reading(ask)
    end),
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
  if status then
    return "Regreen: " .. status.stage .. "…"
  elseif running(true) then
    return count > 0 and count .. " failing…" or "Regreen: test…"
  end
  return count > 0 and count .. " failing" or ""
end

function M.sentence()
  local status = running() or running(true) or select(2, next(statuses))
  if not status then
    return select(2, require("regreen.server").command()) or "Regreen: the server is not running."
  end
  local count = failing()
  return ("Regreen: %s failing test%s, model %s. %s"):format(
    count > 0 and count or "no known",
    count == 1 and "" or "s",
    status.model,
    running(true) and progress(status) or "Idle."
  )
end

return M
