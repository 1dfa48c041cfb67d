-- What the user is shown: messages, plain lists and prompts.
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
  if place.wholeFile then
    return place.path .. (place.status == 'missing' and ' (' .. STATUS.missing .. ')' or '')
  end
  return ('%s%s:%d%s%s'):format(
    place.project and not place.root and place.project .. ': ' or '', -- Given with several roots.
    place.path,
    place.position.line + 1,
    place.symbol and ' in ' .. place.symbol or '',
    STATUS[place.status] and ' (' .. STATUS[place.status] .. ')' or ''
  )
end

function M.place(place)
  local code = not place.wholeFile and place.preview
  return M.where(place) .. (code and '  │ ' .. vim.trim(code) or '')
end

--- What a quickfix entry says after its file and line.
function M.remark(place)
  local state = STATUS[place.status] and not place.wholeFile and '(' .. STATUS[place.status] .. ') '
  return (state or '') .. vim.trim(place.preview or '')
end

--- Such as "3 days ago".
function M.ago(time)
  local minutes = math.floor((os.time() - time / 1000) / 60)
  if minutes < 60 then
    return minutes < 1 and 'just now' or M.count(minutes, 'minute') .. ' ago'
  end
  local hours = math.floor(minutes / 60)
  return (hours < 48 and M.count(hours, 'hour') or M.count(math.floor(hours / 24), 'day')) .. ' ago'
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

return M
