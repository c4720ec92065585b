if vim.g.loaded_regreen then
  return
end
vim.g.loaded_regreen = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Regreen needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command("Regreen", function(given)
  require("regreen.commands").run(given)
end, {
  nargs = "*",
  range = true,
  desc = "Turn a failing test green",
  complete = function(lead, line, column)
    return require("regreen.commands").complete(lead, line:sub(1, column))
  end,
})

local group = vim.api.nvim_create_augroup("regreen", {})

-- Not `on_attach`, which the user's own configuration would replace.
vim.api.nvim_create_autocmd("LspAttach", {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "regreen" then
      -- Neovim would draw the values a second time.
      client.server_capabilities.inlayHintProvider = nil
      require("regreen.values").show(client, event.buf)
    end
  end,
})

vim.api.nvim_create_autocmd("BufWritePost", {
  group = group,
  callback = function(event)
    if package.loaded["regreen.client"] then
      require("regreen.client").tell_of_save(event.buf)
    end
  end,
})

local names =
  { "fix", "update", "diagnose", "recall", "remember", "test", "next", "cancel", "status" }
for _, name in ipairs(names) do
  local plug = ("<Plug>(regreen-%s)"):format(name)
  local options = { desc = "Regreen: " .. name, silent = true }
  vim.keymap.set("n", plug, ("<Cmd>Regreen %s<CR>"):format(name), options)
  if name == "recall" or name == "remember" then
    vim.keymap.set("x", plug, (":Regreen %s<CR>"):format(name), options)
  end
end
