-- Reports splits and tab pages in the server's editor-neutral form.
local buffers = require('ctx-lsp.buffers')
local cursor = require('ctx-lsp.cursor')
local server = require('ctx-lsp.server')
local timer = require('ctx-lsp.timer')

local api, fn = vim.api, vim.fn
local M = {}

local reported

--- The tree of a `winlayout()` node with only its files, and the width and height that they take.
local function capture(node, focused, shown)
  local kind, content = unpack(node)
  if kind == 'leaf' then
    local buf = buffers.in_window(content)
    if not buf then
      return nil
    end
    local tab = { uri = vim.uri_from_bufnr(buf) }
    if shown[buf] > 1 then
      tab.position = buffers.position(buf, unpack(api.nvim_win_get_cursor(content)))
      tab.topLine = fn.line('w0', content) - 1
    end
    local group = { kind = 'group', tabs = { tab }, active = 0, focused = content == focused }
    return group, { api.nvim_win_get_width(content) + 1, api.nvim_win_get_height(content) + 1 }
  end
  local along, across = unpack(kind == 'row' and { 1, 2 } or { 2, 1 })
  local children, extent = {}, { 0, 0 }
  for _, child in ipairs(content) do
    local tree, size = capture(child, focused, shown)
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

local function snapshot()
  local shown = {}
  for _, win in ipairs(api.nvim_list_wins()) do
    local buf = api.nvim_win_get_buf(win)
    shown[buf] = (shown[buf] or 0) + 1
  end
  local pages, current = {}, 1
  for number = 1, fn.tabpagenr('$') do
    local focused = fn.win_getid(fn.tabpagewinnr(number), number)
    if not buffers.in_window(focused) then
      focused = fn.win_getid(fn.tabpagewinnr(number, '#'), number)
    end
    pages[#pages + 1] = capture(fn.winlayout(number), focused, shown)
    if number == fn.tabpagenr() then
      current = math.max(#pages, 1)
    end
  end
  local layout = table.remove(pages, current) or { kind = 'group', tabs = {} }
  return { layout = layout, pages = pages, page = current - 1 }
end

function M.report()
  if cursor.paused or not server.running then
    return
  end
  local now = snapshot()
  if not vim.deep_equal(now, reported) then
    reported = now
    server.notify('ctx/didChangeLayout', now)
  end
end

--- The server takes its first report, and the first after a layout of its own, as no change.
function M.reset()
  reported = nil
end

M.changed = timer.debounce(500, M.report)

return M
