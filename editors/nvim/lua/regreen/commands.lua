--- :Regreen and its subcommands.
local clients = require("regreen.client")

local M = {}

--- The place in the current buffer, taken now, since the server may take a while to start.
local function target_here(given)
  local buffer = vim.api.nvim_get_current_buf()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local line = vim.api.nvim_get_current_line()
  return function(client)
    if not vim.lsp.buf_is_attached(buffer, client.id) then
      return { uri = vim.uri_from_fname(client.root_dir) }
    end
    local character = vim.str_utfindex(line, client.offset_encoding, column, false)
    return {
      uri = vim.uri_from_bufnr(buffer),
      position = { line = row - 1, character = character },
      range = given.range > 0 and {
        start = { line = given.line1 - 1, character = 0 },
        ["end"] = { line = given.line2, character = 0 },
      } or nil,
    }
  end
end

--- A subcommand that sends `command` for the cursor, with any words after it as `field`.
local function at_cursor(command, field)
  return function(words, given)
    local target_for = target_here(given)
    clients.with_client(function(client)
      local target = target_for(client)
      target[field] = words
      clients.execute(client, command, target)
    end)
  end
end

local subcommands = {
  fix = at_cursor("regreen.fix", "test"),
  update = at_cursor("regreen.updateTests", "test"),
  diagnose = at_cursor("regreen.diagnose", "test"),
  test = at_cursor("regreen.runTests", "test"),
  recall = at_cursor("regreen.recall", "text"),
  remember = at_cursor("regreen.remember", "title"),
  next = at_cursor("regreen.nextFailure", "test"),
  onsave = function(word)
    local on = ({ on = true, off = false })[word or ""]
    if word and on == nil then
      return vim.notify("Regreen: :Regreen onsave takes on or off.", vim.log.levels.ERROR)
    end
    local target_for = target_here({ range = 0 })
    clients.with_client(function(client)
      clients.execute(client, "regreen.testOnSave", { uri = target_for(client).uri, on = on })
    end)
  end,
  check = function(base)
    clients.with_client(function(client)
      local argument = { uri = vim.uri_from_fname(client.root_dir), base = base }
      clients.execute(client, "regreen.check", argument)
    end)
  end,
  learn = function()
    clients.with_client(function(client)
      clients.execute(client, "regreen.learnHistory", { uri = vim.uri_from_fname(client.root_dir) })
    end)
  end,
  cancel = function()
    for _, client in ipairs(vim.lsp.get_clients({ name = "regreen" })) do
      clients.execute(client, "regreen.cancel", vim.empty_dict())
    end
  end,
  status = function()
    vim.notify(require("regreen.status").sentence())
  end,
  preview = function()
    require("regreen.preview").reopen()
  end,
  take = function()
    require("regreen.provisional").take()
  end,
  accept = function(side)
    require("regreen.preview").accept(side)
  end,
  reject = function(reason)
    require("regreen.preview").reject(reason)
  end,
  install = function()
    require("regreen.install")()
  end,
}

function M.run(given)
  local name, words = vim.trim(given.args):match("^(%S*)%s*(.*)$")
  local subcommand = subcommands[name == "" and "status" or name]
  if not subcommand then
    local message = "Regreen: there is no :Regreen %s. See :help :Regreen"
    return vim.notify(message:format(name), vim.log.levels.ERROR)
  end
  subcommand(words ~= "" and words or nil, given)
end

function M.complete(lead, line)
  local subcommand = line:match("Reg%a*%s+(%S+)%s")
  local words = { accept = { "source", "tests" }, onsave = { "on", "off" } }
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, subcommand and (words[subcommand] or {}) or vim.tbl_keys(subcommands))
  table.sort(names)
  return names
end

return M
