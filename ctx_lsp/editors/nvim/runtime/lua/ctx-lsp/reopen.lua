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
---@type table<integer, 'opened'|'restored'|'reread'>
local due = {}
--- Windows whose cursor means nothing yet, so must not overwrite the stored one. `state` is the
--- window as it was when the server was asked.
---@type table<integer, {buf: integer, cause: string, state: table?}>
local waiting = {}
--- What to do once the current window has its position.
local postponed = {}
--- Whether the running command named a line, as in `:edit +1 file`.
local line_given = false

local function state(win)
  local buf = api.nvim_win_get_buf(win)
  return { buf, api.nvim_buf_get_changedtick(buf), api.nvim_win_get_cursor(win) }
end

local function is_list_entry(win, buf, row)
  local current = { idx = 0, items = 0 }
  return vim.iter({ fn.getqflist(current), fn.getloclist(win, current) }):any(function(list)
    local entry = list.items[#list.items > 1 and list.idx or 1]
    return entry ~= nil and entry.bufnr == buf and entry.lnum == row
  end)
end

--- Going to a definition leaves its origin on both the tag stack and the jump list.
local function is_definition(win)
  local stack, jumps = fn.gettagstack(win), fn.getjumplist(win, fn.win_id2tabwin(win)[1])[1]
  local tag, origin = stack.items[stack.curidx - 1], jumps and jumps[#jumps]
  return tag and origin and tag.from[1] == origin.bufnr and tag.from[2] == origin.lnum
end

--- Whether the cursor was sent somewhere, not left where Neovim or a `g'"` autocommand puts it.
--- The first line can be either, so look for what asked.
local function was_aimed(win, buf)
  local row, column = unpack(api.nvim_win_get_cursor(win))
  local at_top = row == 1 and column < (buffers.line(buf, 1):find('%S') or math.huge)
  return not (at_top or row == api.nvim_buf_get_mark(buf, '"')[1])
    or is_list_entry(win, buf, row)
    or is_definition(win)
end

local function is_waiting(win)
  local wait = waiting[win]
  if not wait or buffers.in_window(win) ~= wait.buf then
    return false
  elseif wait.state then
    return vim.deep_equal(wait.state, state(win))
  end
  return wait.cause == 'reread' or not was_aimed(win, wait.buf)
end

function cursor.is_waiting()
  return is_waiting(api.nvim_get_current_win())
end

--- Runs `action` as soon as the cursor is where the user will see it.
function M.when_placed(action)
  if cursor.is_waiting() or #postponed > 0 then
    table.insert(postponed, action)
  else
    action()
  end
end

local function finish(win, wait, place)
  if waiting[win] == wait then
    local typing = win == api.nvim_get_current_win() and not fn.mode():find('^[nc]')
    local moves = place and is_waiting(win) and not typing
    waiting[win] = nil
    if moves then
      windows.put_cursor(win, place)
      cursor.carried()
    end
    cursor.moved()
  end
  local actions = postponed
  postponed = {}
  vim.tbl_map(M.when_placed, actions)
end

local function ask(win, wait)
  if waiting[win] ~= wait or not is_waiting(win) then
    return finish(win, wait)
  end
  if wait.cause == 'opened' then
    folders.adopt(wait.buf)
  end
  if wait.cause ~= 'restored' and not config.get().reopen then
    return finish(win, wait)
  end
  wait.state = state(win)
  cursor.flush()
  documents.open(wait.buf)
  server.execute('ctx.position', { uri = vim.uri_from_bufnr(wait.buf) }, function(_, place)
    finish(win, wait, place)
  end)
end

function M.shown(win)
  local buf = buffers.in_window(win)
  if not (buf and due[buf]) then
    return
  end
  local wait = { buf = buf, cause = due[buf] }
  waiting[win], due[buf] = not line_given and wait or nil, nil
  -- Whatever opened the file has yet to place the cursor.
  vim.schedule(function()
    ask(win, wait)
  end)
end

function M.expect(buf, cause)
  due[buf] = due[buf] or cause
end

--- Neovim keeps the line number when a file changes on disk, though the code may have moved.
function M.reread(buf)
  local current = api.nvim_get_current_win()
  local win = api.nvim_win_get_buf(current) == buf and current or fn.win_findbuf(buf)[1]
  due[buf] = win and 'reread' or 'restored' -- A hidden buffer may yet be shown at a given line.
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
  vim.schedule(function()
    line_given = false
  end)
end

return M
