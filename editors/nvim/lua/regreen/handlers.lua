--- What the plugin does with each of the server's messages.

local SUSPECTS = "Regreen suspects"

local function client_of(context)
  return assert(vim.lsp.get_client_by_id(context.client_id))
end

local function list_places(title, locations, client)
  if #locations == 0 then
    return
  end
  local items = {}
  for _, location in ipairs(locations) do
    -- One at a time, because Neovim would sort them by file and the best comes first.
    local item = vim.lsp.util.locations_to_items({ location }, client.offset_encoding)[1]
    item.text, item.end_lnum, item.end_col = location.message, nil, nil
    table.insert(items, item)
  end
  local ours = vim.fn.getqflist({ title = 0 }).title == title
  vim.fn.setqflist({}, ours and "r" or " ", { title = title, items = items })
end

--- Neovim skips a stale edit and says that it applied it, or at version 0 applies it anyway.
local function is_stale(change)
  local document = change.textDocument
  if not document or type(document.version) ~= "number" then
    return false
  end
  return vim.lsp.util.buf_versions[vim.uri_to_bufnr(document.uri)] ~= document.version
end

local LEVELS = { vim.log.levels.ERROR, vim.log.levels.WARN }

return {
  ["regreen/status"] = function(_, status, context)
    require("regreen.status").update(context.client_id, status)
  end,
  ["regreen/proposal"] = function(_, proposal, context)
    list_places(SUSPECTS, proposal.locations, client_of(context))
    require("regreen.preview").show(proposal, client_of(context))
  end,
  ["regreen/proposalClosed"] = function(_, closed, context)
    require("regreen.preview").closed(closed, client_of(context))
  end,
  ["regreen/provisional"] = function(_, fix, context)
    require("regreen.provisional").show(fix, context.client_id)
  end,
  ["regreen/provisionalClosed"] = function(_, closed, context)
    require("regreen.provisional").forget(context.client_id, closed.id)
  end,
  ["regreen/report"] = function(_, report, context)
    local title = report.kind == "check" and "Regreen findings" or SUSPECTS
    list_places(title, report.locations, client_of(context))
    require("regreen.report")(report, client_of(context))
  end,
  ["regreen/input"] = function(_, request)
    -- Neovim runs a request's handler in a coroutine, so it can wait for any vim.ui.input.
    local thread = coroutine.running()
    vim.schedule(function()
      vim.ui.input({ prompt = request.prompt .. " " }, function(line)
        assert(coroutine.resume(thread, line or vim.NIL))
      end)
    end)
    return coroutine.yield()
  end,
  ["window/showMessageRequest"] = function(_, question)
    -- It may come in the middle of a repair, and a typed "1" must not answer it.
    local thread = coroutine.running()
    local function title(action)
      return action.title
    end
    local function ask()
      local options = { prompt = "Regreen: " .. question.message, format_item = title }
      vim.ui.select(question.actions, options, function(chosen)
        assert(coroutine.resume(thread, chosen or vim.NIL))
      end)
    end
    vim.schedule(function()
      require("regreen.status").after_reading(ask)
    end)
    return coroutine.yield()
  end,
  ["window/showMessage"] = function(_, shown)
    require("regreen.status").say(shown.message, LEVELS[shown.type])
  end,
  ["workspace/inlayHint/refresh"] = function(_, _, context)
    require("regreen.values").refresh(client_of(context))
    return vim.NIL
  end,
  ["workspace/applyEdit"] = function(_, request, context)
    if vim.iter(request.edit.documentChanges or {}):any(is_stale) then
      return { applied = false, failureReason = "The buffer has changed." }
    end
    vim.lsp.util.apply_workspace_edit(request.edit, client_of(context).offset_encoding)
    return { applied = true }
  end,
}
