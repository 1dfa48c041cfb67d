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

function M.line()
  local status = M.current
  if not status then
    return ''
  end
  local parts = { task_name(status) }
  if status.mode ~= 'code' then
    table.insert(parts, '[' .. status.mode .. ']')
  end
  if unrecorded(status) then
    table.insert(parts, '[not recorded]')
  end
  if status.suggestion then
    table.insert(parts, '→ ' .. suggested(status.suggestion) .. '?')
  elseif status.restorable > 0 then
    table.insert(parts, '· restore ' .. ui.count(status.restorable, 'file') .. '?')
  end
  return ui.plain(table.concat(parts, ' '))
end

function M.describe(status)
  local text = ('Task %s, mode %s'):format(task_name(status), status.mode)
  local reason = unrecorded(status)
  if reason then
    local way_out = reason == 'excluded' and '' or ' until :Ctx record'
    return ('%s; this file is %s, and not recorded%s'):format(text, reason, way_out)
  end
  return status.recording and text or text .. ', recording nothing'
end

function M.describe_suggestion(suggestion)
  return ('Switch to %s? %s'):format(suggested(suggestion), table.concat(suggestion.reasons, '; '))
end

function M.update(status)
  local before = M.current
  M.current = status
  -- Not everyone puts us in their status line. These two are worth a line that asks nothing.
  if status and vim.fn.mode() == 'n' then
    if before and before.project == status.project and before.task ~= status.task then
      ui.say(M.describe(status))
    elseif not before and status.restorable > 0 and vim.api.nvim_buf_get_name(0) == '' then
      ui.say(
        (':Ctx restore reopens %s of %s'):format(ui.count(status.restorable, 'file'), status.task)
      )
    end
  end
  vim.api.nvim_exec_autocmds('User', { pattern = 'CtxStatus', modeline = false })
  vim.cmd('redrawstatus!')
end

return M
