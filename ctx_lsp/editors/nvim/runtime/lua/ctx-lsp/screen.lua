-- Puts a whole screen in place, as `ctx/applyLayout` describes it.
local breakpoints = require('ctx-lsp.breakpoints')
local buffers = require('ctx-lsp.buffers')
local errorlist = require('ctx-lsp.errorlist')
local folds = require('ctx-lsp.folds')
local listing = require('ctx-lsp.listing')
local reopen = require('ctx-lsp.reopen')
local splits = require('ctx-lsp.splits')
local views = require('ctx-lsp.views')
local windows = require('ctx-lsp.windows')

local api, fn = vim.api, vim.fn
local M = {}

local function front(group)
  return group.tabs[(group.active or 0) + 1]
end

local function focused(frame)
  local leaves = splits.leaves(frame)
  return vim.iter(leaves):find(function(leaf)
    return leaf.node.focused
  end) or leaves[1]
end

--- The file that Neovim was started with stays in front of a restore at start-up.
local function keep_in_front(win, tree)
  local own = views.glance(win)
  if reopen.is_waiting(win) then
    own = { uri = own.uri }
    reopen.expect(api.nvim_win_get_buf(win), 'restored')
  end
  local function groups(node)
    return node.children and vim.iter(node.children):map(groups):flatten():totable() or { node }
  end
  local all, chosen = groups(tree), nil
  for _, group in ipairs(all) do
    local shows_it = front(group) and front(group).uri == own.uri
    chosen = shows_it and group or chosen or group.focused and group or nil
  end
  chosen = chosen or all[1]
  for _, group in ipairs(all) do
    group.focused = group == chosen
  end
  chosen.tabs, chosen.active = { own }, 0
end

local function show_files(frames)
  for _, frame in ipairs(frames) do
    for _, leaf in ipairs(splits.leaves(frame)) do
      local tab = front(leaf.node)
      if tab then
        windows.show(leaf.win, windows.list(tab.uri))
      end
    end
  end
end

local function put_view(win, tab)
  if tab and tab.position and api.nvim_win_get_buf(win) == windows.buffer(tab.uri) then
    -- The buffer may have brought along another task's.
    tab.folds = tab.folds or api.nvim_win_call(win, folds.are_manual) and {} or nil
    views.put(win, tab)
    views.accept(win)
    reopen.cancel(win)
  end
end

local function is_standing(frame)
  return vim.iter(splits.leaves(frame)):all(function(leaf)
    return api.nvim_win_is_valid(leaf.win)
  end)
end

--- Sizes, and then views, which depend on them. Only the current page knows how much room it has.
local function settle(frames, has_list)
  local current, page = api.nvim_get_current_win(), api.nvim_get_current_tabpage()
  local function settle_page(frame)
    if has_list then
      errorlist.show(focused(frame).win, frame.node.listHeight)
    end
    splits.fit(frame)
    for _, leaf in ipairs(splits.leaves(frame)) do
      put_view(leaf.win, front(leaf.node))
    end
  end
  local own
  for _, frame in ipairs(vim.tbl_filter(is_standing, frames)) do
    if api.nvim_win_get_tabpage(focused(frame).win) == page then
      own = frame
    else
      splits.visit(focused(frame).win)
      settle_page(frame)
    end
  end
  splits.visit(current)
  if own then
    settle_page(own)
  end
end

--- Every open file, in the order in which they are to be listed.
local function uris(request)
  local all = vim.list_slice(request.buffers or {})
  for _, place in ipairs(request.files) do
    if not vim.list_contains(all, place.uri) then
      table.insert(all, place.uri)
    end
  end
  return all
end

local function rebuild(request, take_focus)
  local origin = api.nvim_get_current_win()
  local trees = vim.list_slice(request.pages or {})
  local shown = math.min((request.page or 0) + 1, #trees + 1)
  table.insert(trees, shown, request.layout or { kind = 'group', tabs = {} })
  local own = request.reason == 'start' and buffers.in_window(origin)
  if own then
    keep_in_front(origin, trees[shown])
  end
  listing.add(uris(request), own)
  for _, place in ipairs(request.files) do
    reopen.expect(windows.list(place.uri), 'restored')
  end
  local frames = splits.build(trees)
  show_files(frames)
  local main = focused(frames[shown]).win
  origin = api.nvim_get_current_win() -- Its window may be gone.
  vim.tbl_map(splits.set_folders, frames)
  splits.visit(origin)
  if take_focus then
    api.nvim_set_current_win(main)
  end
  listing.remove(request.close, main)
  return frames
end

--- Returns a function that sets the sizes and views again.
function M.apply(request, take_focus)
  local frames = {}
  -- A restore that found nothing changes nothing, whereas a switch to a new task clears the screen.
  if request.layout or #request.close > 0 then
    splits.unequalised(function()
      frames = rebuild(request, take_focus)
    end)
    local before = request.files[#request.files - 1]
    if take_focus and before then
      fn.setreg('#', windows.list(before.uri))
    end
  end
  -- Breakpoints are in the text that the server has of ours, and all else in the files on disk.
  breakpoints.set(request.breakpoints)
  buffers.refresh()
  local has_list = request.quickfix ~= nil
  if has_list then
    errorlist.set(request.quickfix)
    errorlist.accept()
    splits.unequalised(function()
      for _, frame in ipairs(vim.tbl_filter(is_standing, frames)) do
        errorlist.show(focused(frame).win, frame.node.listHeight)
      end
    end)
  end
  local function finish()
    settle(frames, has_list)
  end
  finish()
  return finish
end

return M
