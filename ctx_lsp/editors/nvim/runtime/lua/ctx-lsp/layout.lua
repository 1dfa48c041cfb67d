-- Reports the screen in the server's editor-neutral form.
local breakpoints = require('ctx-lsp.breakpoints')
local buffers = require('ctx-lsp.buffers')
local cursor = require('ctx-lsp.cursor')
local documents = require('ctx-lsp.documents')
local errorlist = require('ctx-lsp.errorlist')
local groups = require('ctx-lsp.groups')
local reopen = require('ctx-lsp.reopen')
local server = require('ctx-lsp.server')
local timer = require('ctx-lsp.timer')
local views = require('ctx-lsp.views')

local api, fn = vim.api, vim.fn
local M = {}

local reported

--- The folder of a window's `:lcd`, or with -1 for the window, of a page's `:tcd`.
local function own_folder(win, page)
  if not vim.o.autochdir and fn.haslocaldir(win, page) == 1 then
    return vim.uri_from_fname(fn.getcwd(win, page))
  end
end

local function group(win, buf, page, focused)
  documents.open(buf)
  local view = not reopen.is_waiting(win) and views.changed(win)
  return {
    kind = 'group',
    id = groups.id(win),
    tabs = { view or { uri = vim.uri_from_bufnr(buf) } },
    active = 0,
    focused = win == focused,
    folder = own_folder(api.nvim_win_get_number(win), page),
  }
end

--- The tree of a `winlayout()` node with only its files, and the width and height that they take.
local function capture(node, page, focused)
  local kind, content = unpack(node)
  if kind == 'leaf' then
    local buf = buffers.in_window(content)
    local extent = { api.nvim_win_get_width(content) + 1, api.nvim_win_get_height(content) + 1 }
    return buf and group(content, buf, page, focused), extent
  end
  local along, across = unpack(kind == 'row' and { 1, 2 } or { 2, 1 })
  local children, extent = {}, { 0, 0 }
  for _, child in ipairs(content) do
    local tree, size = capture(child, page, focused)
    if tree then
      tree.size = size[along]
      table.insert(children, tree)
      extent[along] = extent[along] + size[along]
      extent[across] = math.max(extent[across], size[across])
    end
  end
  for _, child in ipairs(children) do
    child.size = #children > 1 and child.size / extent[along] or nil
  end
  if #children > 1 then
    return { kind = kind == 'row' and 'row' or 'column', children = children }, extent
  end
  return children[1], extent
end

local function screen()
  local pages, current = {}, 1
  for number = 1, fn.tabpagenr('$') do
    local focused = fn.win_getid(fn.tabpagewinnr(number), number)
    if not buffers.in_window(focused) then
      focused = fn.win_getid(fn.tabpagewinnr(number, '#'), number)
    end
    local tree = capture(fn.winlayout(number), number, focused)
    if tree then
      tree.pageFolder = own_folder(-1, number)
      tree.listHeight = errorlist.height(api.nvim_list_tabpages()[number])
      table.insert(pages, tree)
    end
    if number == fn.tabpagenr() then
      current = math.max(#pages, 1)
    end
  end
  local listed = vim.tbl_filter(function(buf)
    return vim.bo[buf].buflisted and fn.isdirectory(api.nvim_buf_get_name(buf)) == 0
  end, buffers.files())
  return {
    layout = table.remove(pages, current) or { kind = 'group', tabs = {} },
    pages = pages,
    page = current - 1,
    buffers = vim.tbl_map(vim.uri_from_bufnr, listed),
  }
end

function M.report()
  -- On the command line, 'incsearch' and 'inccommand' scroll as a preview.
  if cursor.paused or not server.running or (reported and fn.mode() == 'c') then
    return
  end
  local now = screen()
  cursor.flush()
  if not vim.deep_equal(now, reported) then
    reported = now
    server.notify('ctx/didChangeLayout', now)
  end
  errorlist.report()
  breakpoints.report()
end

--- The server takes its first report, and the first after a layout of its own, as no change.
function M.reset()
  reported = nil
end

M.changed = timer.debounce(500, M.report)

return M
