-- What the user is shown: messages, pickers and pages.
local M = {}

local STATUS = { similar = 'edited', gone = 'deleted', missing = 'no such file' }

--- Names, notes and code as one harmless line.
function M.plain(text)
  return (text:gsub('%c+', ' '))
end

--- A passing remark, cut to fit so that it never asks for Enter.
function M.say(text)
  local line = M.plain(text)
  if vim.fn.strdisplaywidth(line) > vim.v.echospace then
    line = vim.fn.matchstr(line, ([[^.*\%%<%dv]]):format(vim.v.echospace)) .. '…'
  end
  vim.api.nvim_echo({ { line } }, true, {})
end

function M.warn(text)
  vim.notify('ctx-lsp: ' .. text, vim.log.levels.WARN)
end

function M.count(number, noun)
  return ('%d %s%s'):format(number, noun, number == 1 and '' or 's')
end

--- Such as "cart.py:42 in total() (edited)".
function M.where(place)
  return ('%s:%d%s%s'):format(
    place.path,
    place.position.line + 1,
    place.symbol and ' in ' .. place.symbol or '',
    STATUS[place.status] and ' (' .. STATUS[place.status] .. ')' or ''
  )
end

function M.place(place)
  return M.where(place) .. (place.preview and '  │ ' .. vim.trim(place.preview) or '')
end

function M.pick(prompt, items, describe, chosen)
  vim.ui.select(items, {
    prompt = prompt,
    kind = 'ctx-lsp',
    format_item = function(item)
      return M.plain(describe(item))
    end,
  }, function(item)
    if item then
      chosen(item)
    end
  end)
end

--- Passes on `given`, or else what the user types.
function M.ask(given, prompt, answered, default)
  if given then
    return answered(given)
  end
  vim.ui.input({ prompt = prompt .. ': ', default = default }, function(text)
    if text and text ~= '' then
      answered(text)
    end
  end)
end

--- Shows Markdown in a split, to read or yank.
function M.page(name, text)
  local title = 'ctx-lsp://' .. name
  if vim.fn.bufexists(title) == 1 then
    vim.api.nvim_buf_delete(vim.fn.bufadd(title), { force = true })
  end
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buf, title)
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(text, '\n', { trimempty = true }))
  vim.bo[buf].modifiable, vim.bo[buf].modeline, vim.bo[buf].bufhidden = false, false, 'wipe'
  local height = math.min(vim.api.nvim_buf_line_count(buf) + 2, math.floor(vim.o.lines * 2 / 3))
  local win = vim.api.nvim_open_win(buf, true, { split = 'below', win = -1, height = height })
  vim.wo[win][0].winfixheight = true
  vim.bo[buf].filetype = 'markdown'
  vim.keymap.set('n', 'q', '<C-w>c', { buffer = buf, nowait = true, desc = 'Close' })
end

return M
