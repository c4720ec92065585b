--- A failing test's values at the ends of lines. Neovim's own inlay hints can be switched on only
--- for all of a buffer's servers at once, so the plugin draws Regreen's itself.
local M = {}

vim.api.nvim_set_hl(0, "RegreenValue", { link = "DiagnosticVirtualTextHint", default = true })

local function namespace(client_id)
  return vim.api.nvim_create_namespace("regreen.values." .. client_id)
end

local function draw(client_id, buffer, hints)
  local ours = namespace(client_id)
  vim.api.nvim_buf_clear_namespace(buffer, ours, 0, -1)
  for _, hint in ipairs(vim.g.regreen_values == false and {} or hints) do
    if hint.position.line < vim.api.nvim_buf_line_count(buffer) then
      vim.api.nvim_buf_set_extmark(buffer, ours, hint.position.line, 0, {
        virt_text = { { hint.label, "RegreenValue" } },
        hl_mode = "combine",
        -- Before a diagnostic's text, which may fill the rest of the line.
        priority = 100,
      })
    end
  end
end

function M.show(client, buffer)
  local params = {
    textDocument = vim.lsp.util.make_text_document_params(buffer),
    range = {
      start = { line = 0, character = 0 },
      ["end"] = { line = vim.api.nvim_buf_line_count(buffer), character = 0 },
    },
  }
  local tick = vim.api.nvim_buf_get_changedtick(buffer)
  client:request("textDocument/inlayHint", params, function(problem, hints)
    if problem or not vim.api.nvim_buf_is_loaded(buffer) then
      return
    end
    if vim.api.nvim_buf_get_changedtick(buffer) ~= tick then
      return M.show(client, buffer)
    end
    draw(client.id, buffer, hints or {})
  end, buffer)
end

function M.refresh(client)
  for buffer in pairs(client.attached_buffers) do
    M.show(client, buffer)
  end
end

function M.forget(client_id)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    vim.api.nvim_buf_clear_namespace(buffer, namespace(client_id), 0, -1)
  end
end

return M
