-- Returns a file that was opened or reread to its last position, unless the user asked for a line.
local buffers = require('ctx-lsp.buffers')
local config = require('ctx-lsp.config')
local cursor = require('ctx-lsp.cursor')
local documents = require('ctx-lsp.documents')
local folders = require('ctx-lsp.folders')
local server = require('ctx-lsp.server')
local windows = require('ctx-lsp.windows')

local api, fn = vim.api, vim.fn
local M = {}

--- Buffers that are due their last position when next shown.
---@type table<integer, 'opened'|'reread'>
local due = {}
--- Windows whose cursor means nothing yet, so must not overwrite the stored one.
---@type table<integer, {buf: integer, state: table?}>
local waiting = {}
--- Whether the running command named a line, as in `:edit +1 file`.
local line_given = false

local function state(win)
  local buf = api.nvim_win_get_buf(win)
  return { buf, api.nvim_buf_get_changedtick(buf), api.nvim_win_get_cursor(win) }
end

local function is_untouched(win, wait)
  return buffers.in_window(win) == wait.buf
    and (not wait.state or vim.deep_equal(wait.state, state(win)))
end

function cursor.is_waiting()
  local win = api.nvim_get_current_win()
  return waiting[win] ~= nil and is_untouched(win, waiting[win])
end

--- Whether the cursor was sent somewhere, not left where Neovim or a `g'"` autocommand puts it.
--- The first line can be either, so look for what asked.
local function was_aimed(win, buf, origin)
  local row, column = unpack(api.nvim_win_get_cursor(win))
  local at_top = row == 1 and column < (buffers.line(buf, 1):find('%S') or math.huge)
  if line_given or not (at_top or row == api.nvim_buf_get_mark(buf, '"')[1]) then
    return true
  end
  local current = { idx = 0, items = 0 }
  for _, list in ipairs({ fn.getqflist(current), fn.getloclist(win, current) }) do
    local entry = fn.get(list.items, #list.items > 1 and list.idx - 1 or 0, vim.empty_dict())
    if entry.bufnr == buf and entry.lnum == row then
      return true
    end
  end
  -- Going to a definition pushes its origin on the tag stack.
  local stack = fn.gettagstack(win)
  local tag = stack.items[stack.curidx - 1]
  return tag ~= nil and origin ~= nil and tag.from[1] == origin.bufnr and tag.from[2] == origin.lnum
end

local function finish(win, wait, place)
  if waiting[win] ~= wait then
    return
  end
  waiting[win] = nil
  local typing = win == api.nvim_get_current_win() and fn.mode() ~= 'n' and fn.mode() ~= 'c'
  if place and is_untouched(win, wait) and not typing then
    windows.put_cursor(win, place)
  end
  if wait.reread and win == api.nvim_get_current_win() and place then
    cursor.accept()
  end
  cursor.moved()
end

local function ask(win, wait)
  if waiting[win] ~= wait or not is_untouched(win, wait) then
    return finish(win, wait)
  end
  local jumps = fn.getjumplist(win)[1] or {}
  if not wait.reread and was_aimed(win, wait.buf, jumps[#jumps]) then
    return finish(win, wait)
  end
  if not wait.reread then
    folders.adopt(wait.buf)
  end
  if not config.get().reopen then
    return finish(win, wait)
  end
  wait.state = state(win)
  documents.open(wait.buf)
  cursor.flush()
  server.execute('ctx.position', { uri = vim.uri_from_bufnr(wait.buf) }, function(_, place)
    finish(win, wait, place)
  end)
end

function M.shown(win)
  local buf = buffers.in_window(win)
  if buf and due[buf] then
    local wait = { buf = buf, reread = due[buf] == 'reread' }
    waiting[win], due[buf] = wait, nil
    -- Whatever opened the file has yet to place the cursor.
    vim.schedule(function()
      ask(win, wait)
    end)
  end
end

function M.expect(buf)
  due[buf] = due[buf] or 'opened'
end

--- Neovim keeps the line number when a file changes on disk, though the code may have moved.
function M.reread(buf)
  local current = api.nvim_get_current_win()
  local win = api.nvim_win_get_buf(current) == buf and current or fn.win_findbuf(buf)[1]
  due[buf] = win and 'reread' or 'opened'
  if win then
    M.shown(win)
  end
end

--- The server has placed this window's cursor itself.
function M.cancel(win)
  waiting[win], due[api.nvim_win_get_buf(win)] = nil, nil
end

---@param words string[] The command line that is about to run, or Neovim's own.
function M.note_command(words)
  line_given = vim.iter(words):any(function(word)
    return word:find('^%+%d*$') or word:find('^%+/')
  end)
  -- Twice, so as to come after the `ask` that the command itself schedules.
  vim.schedule(vim.schedule_wrap(function()
    line_given = false
  end))
end

return M
