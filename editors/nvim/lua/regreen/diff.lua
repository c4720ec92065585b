--- The window that shows a fix: a few lines about it, and its diff.
local windows = require("regreen.window")

local SIGNS = { ["+"] = "DiffAdd", ["-"] = "DiffDelete" }
local marks = vim.api.nvim_create_namespace("regreen.diff")

local M = {}

local function is_new(file)
  return type(file.before) ~= "string"
end

local function diff(file, context)
  local before = is_new(file) and "" or file.before:gsub("\r\n?", "\n")
  local after = file.after:gsub("\r\n?", "\n")
  return (vim.text.diff or vim.diff)(before, after, { ctxlen = context })
end

function M.first_changed_line(file)
  return math.max(1, tonumber(diff(file, 0):match("^@@ %S+ %+(%d+)")) or 1)
end

--- A unified diff as lines for `open`.
function M.lines_of(unified)
  return vim.tbl_map(function(text)
    local is_header = text:match("^%-%-%- [a/]") or text:match("^%+%+%+ b/")
    return { text, is_header and "Directory" or SIGNS[text:sub(1, 1)] }
  end, vim.split(unified, "\r?\n", { trimempty = true }))
end

--- The lines to show, each with its highlight and the place that it stands for.
local function rows(parts)
  local found = {}
  local function add(text, highlight, uri, line)
    for part in vim.gsplit(text, "\n", { trimempty = true }) do
      table.insert(found, { text = part, highlight = highlight, uri = uri, line = line })
    end
  end
  local function add_file(file)
    local line
    for text in vim.gsplit(diff(file, 3), "\n", { trimempty = true }) do
      local start = tonumber(text:match("^@@ %-(%d+)"))
      if start then
        line = math.max(start, 1)
        table.insert(found, { text = "" })
        add(file.path .. (is_new(file) and " (new)" or ":" .. line), "Directory", file.uri, line)
      elseif not vim.startswith(text, "\\") then
        local sign = text:sub(1, 1)
        add(text, SIGNS[sign], file.uri, line)
        line = line + (sign == "+" and 0 or 1)
      end
    end
  end
  for _, part in ipairs(parts) do
    if part.path then
      add_file(part)
    elseif part[1] then
      add(part[1], part[2])
    elseif #found > 0 then
      table.insert(found, { text = "" })
    end
  end
  return found
end

--- `heading` is a text with its highlight. So is each of `parts`, unless it is a changed file, or
--- empty for a blank line. False if no window can open now.
function M.open(name, heading, parts, keys)
  local shown = rows(parts)
  local function jump()
    local row = shown[vim.fn.line(".")]
    if row.uri then
      windows.jump(row.uri, row.line)
    end
  end
  local texts = vim.tbl_map(function(row)
    return row.text
  end, shown)
  local function has_place(row)
    return row.uri ~= nil
  end
  if vim.iter(shown):any(has_place) then
    table.insert(keys, { "<CR>", "go to", jump })
  end
  local buffer, window = windows.open(name, texts, "regreen", keys)
  if not buffer then
    return false
  end
  for index, row in ipairs(shown) do
    vim.api.nvim_buf_set_extmark(buffer, marks, index - 1, 0, { line_hl_group = row.highlight })
  end
  windows.finish(window, unpack(heading))
  return true
end

return M
