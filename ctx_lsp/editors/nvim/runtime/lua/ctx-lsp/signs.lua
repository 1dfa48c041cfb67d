-- Shows marks in the sign column.
local buffers = require('ctx-lsp.buffers')
local config = require('ctx-lsp.config')
local documents = require('ctx-lsp.documents')
local server = require('ctx-lsp.server')
local timer = require('ctx-lsp.timer')

local api = vim.api
local M = {}

local namespace = api.nvim_create_namespace('ctx-lsp')

local function draw(buf, marks)
  api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  for _, mark in ipairs(marks) do
    api.nvim_buf_set_extmark(buf, namespace, buffers.cursor(buf, mark.position) - 1, 0, {
      sign_text = mark.name:match('^%w') or '»',
      sign_hl_group = mark.status == 'gone' and 'CtxMarkGone' or 'CtxMark',
      priority = 8, -- Below diagnostics and breakpoints.
    })
  end
end

local function update(buf)
  local tick = api.nvim_buf_get_changedtick(buf)
  documents.open(buf)
  documents.flush()
  server.execute('ctx.mark.list', { uri = vim.uri_from_bufnr(buf) }, function(_, marks)
    if not (marks and api.nvim_buf_is_loaded(buf)) then
      return
    elseif api.nvim_buf_get_changedtick(buf) == tick then
      draw(buf, marks)
    elseif #marks > 0 then
      M.refresh_soon()
    end
  end)
end

--- Of the files on screen. The others get theirs when they are shown.
function M.refresh()
  if not (server.client and config.get().signs) then
    return
  end
  api.nvim_set_hl(0, 'CtxMark', { link = 'DiagnosticSignInfo', default = true })
  api.nvim_set_hl(0, 'CtxMarkGone', { link = 'Comment', default = true })
  local updated = {}
  for _, win in ipairs(api.nvim_tabpage_list_wins(0)) do
    local buf = buffers.in_window(win)
    if buf and not updated[buf] then
      updated[buf] = true
      update(buf)
    end
  end
end

M.refresh_soon = timer.debounce(200, M.refresh)

--- Signs move with small edits by themselves, but not when a formatter replaces their lines.
function M.edited(buf)
  if #api.nvim_buf_get_extmarks(buf, namespace, 0, -1, { limit = 1 }) > 0 then
    M.refresh_soon()
  end
end

return M
