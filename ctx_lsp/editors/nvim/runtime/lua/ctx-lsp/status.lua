-- The server's latest status, in words.
local ui = require('ctx-lsp.ui')

local M = {}

---@type table?
M.current = nil

local function suggested(suggestion)
  return suggestion.task or suggestion.mode
end

--- Why the current file is not recorded, though the mode records.
local function unrecorded(status)
  local name = vim.api.nvim_buf_get_name(0)
  local file = vim.iter(status.unrecorded):find(function(each)
    return vim.uri_to_fname(each.uri) == name
  end)
  return file and file.reason
end

function M.has_several_roots()
  return M.current ~= nil and #M.current.roots > 1
end

local function task_name(status)
  return #status.roots > 1 and status.project .. ': ' .. status.task or status.task
end

--- The private mode has a way out of its own.
local function is_held(status)
  return status.held and status.mode ~= 'private'
end

--- Such as "3/8", or "3/8, 1 changed".
function M.progress(review)
  local changed = review.changed > 0 and (', %d changed'):format(review.changed) or ''
  return ('%d/%d%s'):format(review.done, review.total, changed)
end

function M.line()
  local status = M.current
  if not status then
    return ''
  end
  local parts = { task_name(status) }
  if status.mode ~= 'code' or is_held(status) then
    table.insert(parts, '[' .. status.mode .. (is_held(status) and ', held]' or ']'))
  end
  if status.review then
    table.insert(parts, M.progress(status.review))
  end
  if unrecorded(status) then
    table.insert(parts, '[not recorded]')
  end
  if status.suggestion then
    table.insert(parts, '→ ' .. suggested(status.suggestion) .. '?')
  elseif status.offersChanges then
    table.insert(parts, '· open ' .. ui.count(status.restorable, 'changed file') .. '?')
  elseif status.restorable > 0 then
    table.insert(parts, '· restore ' .. ui.count(status.restorable, 'file') .. '?')
  end
  return ui.plain(table.concat(parts, ' '))
end

local function mode_in_words(status)
  if is_held(status) then
    return status.mode .. ', held until :Ctx mode auto'
  elseif status.held then
    return status.mode .. ', recording nothing until :Ctx mode leave-private'
  end
  return status.recording and status.mode or status.mode .. ', recording nothing'
end

--- Adds why the current file is not recorded, if it is not.
local function with_file(text, status)
  local reason = unrecorded(status)
  if reason then
    local way_out = reason == 'excluded' and '' or ' until :Ctx record'
    return ('%s; this file is %s, and not recorded%s'):format(text, reason, way_out)
  end
  return text
end

function M.describe_mode(status)
  return with_file('Mode ' .. mode_in_words(status), status)
end

function M.describe(status)
  local review = status.review and ', reviewed ' .. M.progress(status.review) or ''
  local text = ('Task %s%s, mode %s'):format(task_name(status), review, mode_in_words(status))
  return with_file(text, status)
end

function M.describe_suggestion(suggestion)
  return ('Switch to %s? %s'):format(suggested(suggestion), table.concat(suggestion.reasons, '; '))
end

--- What is worth a line that asks nothing, since not everyone puts us in their status line.
local function news(before, status)
  local files, parts = ui.count(status.restorable, 'file'), {}
  local is_here = before and before.project == status.project
  local has_switched = is_here and before.task ~= status.task
  local is_offer_new = not before or (is_here and (has_switched or not before.offersChanges))
  if status.offersChanges and is_offer_new then
    table.insert(parts, (':Ctx restore opens the %s that this branch changed'):format(files))
  elseif not before and status.restorable > 0 and vim.api.nvim_buf_get_name(0) == '' then
    return (':Ctx restore reopens %s of %s'):format(files, status.task)
  end
  if has_switched or #parts > 0 then
    local is_new_mode = has_switched and before.mode ~= status.mode
    local mode = is_new_mode and ', mode ' .. mode_in_words(status) or ''
    table.insert(parts, 1, 'Task ' .. task_name(status) .. mode)
    return table.concat(parts, '; ')
  end
end

function M.update(status)
  local said = status and vim.fn.mode() == 'n' and news(M.current, status)
  M.current = status
  if said then
    ui.say(said)
  end
  vim.api.nvim_exec_autocmds('User', { pattern = 'CtxStatus', modeline = false })
  vim.cmd('redrawstatus!')
end

return M
