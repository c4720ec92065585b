local commands = {
  ["regreen.showCommand"] = function(command)
    local text = command.arguments[1].text
    vim.fn.setreg('"', text)
    if vim.fn.has("clipboard") == 1 then
      vim.fn.setreg("+", text)
    end
    vim.notify("Regreen: copied " .. text)
  end,
}
local names = { "fix", "updateTests", "diagnose", "recall", "remember", "runTests", "preview" }
for _, name in ipairs(names) do
  -- Lenses and code actions take the same way as :Regreen.
  commands["regreen." .. name] = function(command, context)
    local client = assert(vim.lsp.get_client_by_id(context.client_id))
    require("regreen.client").execute(client, command.command, command.arguments[1])
  end
end

---@type vim.lsp.Config
return {
  -- A function, because :Regreen install may bring the server after this file was read.
  cmd = function(dispatchers, config)
    local command = assert(require("regreen.server").command())
    return vim.lsp.rpc.start(command, dispatchers, { env = config and config.cmd_env })
  end,
  filetypes = {
    "python",
    "javascript",
    "javascriptreact",
    "typescript",
    "typescriptreact",
    "vue",
    "go",
    "rust",
    "java",
  },
  root_markers = {
    { "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py", "manage.py", ".git" },
    { "package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts" },
  },
  root_dir = function(buffer, start)
    if require("regreen.client").is_library(buffer) then
      return
    end
    local command, problem = require("regreen.server").command()
    if not command then
      vim.notify_once(problem, vim.log.levels.WARN)
    elseif vim.startswith(vim.uri_from_bufnr(buffer), "file:") then
      start(require("regreen.client").root(buffer))
    end
  end,
  init_options = { plugin = true },
  -- Neovim reads no settings from a repository without the user's trust, so none need approval.
  settings = { regreen = { repository = vim.empty_dict() } },
  commands = commands,
  handlers = require("regreen.handlers"),
  on_exit = function(_, _, client_id)
    vim.schedule(function()
      require("regreen.status").update(client_id, nil)
      require("regreen.values").forget(client_id)
      require("regreen.preview").forget(client_id)
      require("regreen.provisional").forget(client_id)
    end)
  end,
}
