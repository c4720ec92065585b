--- The language client: finding or starting the right one, and sending it commands.
local M = {}

-- Each library has a root marker of its own, and going to a definition must not start a server.
local LIBRARIES = {
  "/node_modules/",
  "/site%-packages/",
  "/pkg/mod/",
  "/%.cargo/registry/",
  "/%.cargo/git/",
  "/%.rustup/",
}

function M.is_library(buffer)
  local path = vim.fs.normalize(vim.api.nvim_buf_get_name(buffer))
  return vim.iter(LIBRARIES):any(function(pattern)
    return path:find(pattern) ~= nil
  end)
end

local function is_file(buffer)
  return vim.bo[buffer].buftype == ""
    and vim.api.nvim_buf_get_name(buffer) ~= ""
    and vim.startswith(vim.uri_from_bufnr(buffer), "file:")
    and not M.is_library(buffer)
end

function M.root(buffer)
  local folder = is_file(buffer) and vim.fs.dirname(vim.api.nvim_buf_get_name(buffer))
    or vim.fn.getcwd()
  -- The nearest marker of the first group that has one, so that a monorepo gets one server.
  local marker
  for _, group in ipairs(vim.lsp.config.regreen.root_markers) do
    marker = marker or vim.fs.find(group, { path = folder, upward = true, stop = vim.env.HOME })[1]
  end
  local cwd = vim.fs.normalize(vim.fn.getcwd())
  local in_cwd = cwd ~= vim.fs.normalize("~") and cwd ~= "/" and vim.fs.relpath(cwd, folder)
  return marker and vim.fs.dirname(marker) or in_cwd and cwd or folder
end

local function start(buffer)
  local config = vim.deepcopy(vim.lsp.config.regreen)
  if type(config.root_dir) ~= "string" then
    config.root_dir = M.root(buffer)
  end
  local attach = is_file(buffer) and vim.list_contains(config.filetypes, vim.bo[buffer].filetype)
  local id = vim.lsp.start(config, { bufnr = buffer, attach = attach })
  return id and vim.lsp.get_client_by_id(id)
end

--- The server has to see every unsaved buffer, also those opened before it started.
function M.attach_open_buffers()
  local filetypes = vim.lsp.config.regreen.filetypes
  vim.lsp.enable("regreen")
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local wanted = is_file(buffer) and vim.list_contains(filetypes, vim.bo[buffer].filetype)
    if wanted and #vim.lsp.get_clients({ name = "regreen", bufnr = buffer }) == 0 then
      start(buffer)
    end
  end
end

--- The tests may read a file of any type, and Neovim tells only of those that are attached.
function M.tell_of_save(buffer)
  for _, client in ipairs(is_file(buffer) and vim.lsp.get_clients({ name = "regreen" }) or {}) do
    if not client.attached_buffers[buffer] then
      client:notify("textDocument/didSave", { textDocument = { uri = vim.uri_from_bufnr(buffer) } })
    end
  end
end

--- Calls `use` with the client for the current buffer, which is started if need be.
function M.with_client(use)
  local buffer = vim.api.nvim_get_current_buf()
  local client = vim.lsp.get_clients({ name = "regreen", bufnr = buffer })[1]
  local running = vim.lsp.get_clients({ name = "regreen" })
  if not client and not is_file(buffer) and #running == 1 then
    client = running[1]
  end
  if not client then
    local command, problem = require("regreen.server").command()
    if not command then
      return vim.notify(problem, vim.log.levels.WARN)
    end
    M.attach_open_buffers()
    client = start(buffer)
  end
  local function when_ready()
    -- Neovim itself reports a server that quits.
    if not client or client:is_stopped() then
      return
    end
    if client.initialized then
      use(client)
    else
      vim.defer_fn(when_ready, 50)
    end
  end
  when_ready()
end

--- The server shows the outcome itself, so only a broken request is ours to report.
function M.execute(client, command, argument)
  local finished = require("regreen.window").await()
  local params = { command = command, arguments = { argument } }
  local sent = client:request("workspace/executeCommand", params, function(problem)
    finished()
    if problem then
      vim.notify("Regreen: " .. problem.message, vim.log.levels.ERROR)
    end
  end)
  if not sent then
    finished()
  end
end

return M
