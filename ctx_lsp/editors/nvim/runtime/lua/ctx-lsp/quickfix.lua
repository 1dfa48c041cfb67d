-- Places as quickfix entries, which is also how pickers take them.
local ui = require('ctx-lsp.ui')

local fn = vim.fn
local M = {}

local function line_of(path, row)
  if fn.bufloaded(path) == 1 then
    return fn.getbufoneline(fn.bufadd(path), row)
  end
  return fn.filereadable(path) == 1 and fn.readfile(path, '', row)[row] or ''
end

---@return {filename: string?, lnum: integer?, col: integer?, text: string}
function M.entry(list, item)
  local place = list.place(item)
  if not place then
    return { text = ui.plain(list.describe(item)) }
  end
  local path, row, column = vim.uri_to_fname(place.uri), place.position.line + 1, 0
  if place.position.character > 0 then
    column = vim.str_byteindex(line_of(path, row), 'utf-16', place.position.character, false)
  end
  return { filename = path, lnum = row, col = column + 1, text = ui.plain(list.remark(item)) }
end

--- Makes a new quickfix list of the items that are in a file, and opens it.
---@return string outcome
function M.fill(name, list, items)
  local entries = {}
  for _, item in ipairs(items) do
    local place = list.place(item)
    if place and place.status ~= 'missing' then
      table.insert(entries, M.entry(list, item))
    end
  end
  if #entries > 0 then
    fn.setqflist({}, ' ', { title = 'Ctx ' .. name, items = entries })
    vim.cmd('botright copen')
  end
  local left_out = #items > #entries and (', and %d in no file here'):format(#items - #entries)
  return ui.count(#entries, list.noun) .. (left_out or '')
end

return M
