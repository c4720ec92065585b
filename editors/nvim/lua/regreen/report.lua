--- A diagnosis or recalled notes, with links into the code.
local windows = require("regreen.window")

local TITLES = { diagnosis = "Diagnosis", notes = "Recalled notes" }
local marks = vim.api.nvim_create_namespace("regreen.report")

--- A window wraps a line as if its concealed text were there, so we take the addresses out.
local function without_links(line)
  local links, text, done = {}, "", 1
  for start, label, uri, stop in line:gmatch("()(%b[])%((file:[^)%s]+)%)()") do
    text = text .. line:sub(done, start - 1)
    table.insert(links, { from = #text, to = #text + #label - 2, uri = uri })
    text, done = text .. label:sub(2, -2), stop
  end
  return text .. line:sub(done), links
end

--- Neovim would show the backslashes that keep the text of a note or a test from being markup.
local function hide_escapes(buffer)
  local escapes = vim.treesitter.query.parse("markdown_inline", "(backslash_escape) @escape")
  local parser = vim.treesitter.get_parser(buffer, "markdown")
  parser:parse(true)
  for _, tree in pairs(parser:children().markdown_inline:trees()) do
    for _, node in escapes:iter_captures(tree:root(), buffer) do
      local row, column = node:start()
      vim.api.nvim_buf_set_extmark(
        buffer,
        marks,
        row,
        column,
        { end_col = column + 1, conceal = "" }
      )
    end
  end
end

--- The user may have typed above the line since. Nil if they have deleted it.
local function line_now(client, uri, line)
  local reply = client
    and not client:is_stopped()
    and client:request_sync("regreen/line", { uri = uri, line = line }, 1000)
  if not reply or reply.err then
    return line
  end
  return tonumber(reply.result)
end

local function follow(links, client)
  local column = vim.fn.col(".") - 1
  local link = vim.iter(links):find(function(candidate)
    return column < candidate.to
  end) or links[#links]
  if not link then
    return
  end
  local uri, line = link.uri:gsub("#.*", ""), tonumber(link.uri:match("#L(%d+)"))
  local now = line and line_now(client, uri, line)
  windows.jump(uri, now or line or 1)
  if line and not now then
    vim.notify("Regreen: that line is no longer there.")
  end
end

return function(report, client)
  local lines, links, fence = {}, {}, nil
  for index, line in ipairs(vim.split(report.markdown, "\r?\n", { trimempty = true })) do
    local ticks = line:match("^%s*(```+)")
    if fence or ticks then
      lines[index], links[index] = line, {}
      fence = not fence and ticks or (not (ticks and #ticks >= #fence) and fence or nil)
    else
      lines[index], links[index] = without_links(line)
    end
  end
  local function go()
    follow(links[vim.fn.line(".")], client)
  end
  local buffer, window =
    windows.open("regreen://report", lines, "markdown", { { "<CR>", "go to", go } })
  if not buffer then
    return vim.notify("Regreen: " .. report.title)
  end
  -- Some builds of Neovim come without the Markdown parsers.
  if pcall(vim.treesitter.start, buffer) then
    hide_escapes(buffer)
  end
  vim.wo[window][0].conceallevel = 2
  vim.wo[window][0].concealcursor = "nc"
  for row, own in ipairs(links) do
    for _, link in ipairs(own) do
      local underline = { end_col = link.to, hl_group = "Underlined" }
      vim.api.nvim_buf_set_extmark(buffer, marks, row - 1, link.from, underline)
    end
  end
  windows.finish(window, TITLES[report.kind] or report.title, "Title")
end
