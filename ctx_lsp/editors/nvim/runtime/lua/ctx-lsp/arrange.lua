-- Does what the server asks of the screen: go to a place, or bring back files and splits.
local buffers = require('ctx-lsp.buffers')
local cursor = require('ctx-lsp.cursor')
local documents = require('ctx-lsp.documents')
local layout = require('ctx-lsp.layout')
local reopen = require('ctx-lsp.reopen')
local ui = require('ctx-lsp.ui')
local windows = require('ctx-lsp.windows')

local api, fn = vim.api, vim.fn
local M = {}

local ASKED = { restore = true, switch = true }

--- Layouts that wait for the user to finish typing.
local queue = {}

local function place_cursor(win, place)
  if place.position and api.nvim_win_get_buf(win) == vim.uri_to_bufnr(place.uri) then
    windows.put_cursor(win, place)
    reopen.cancel(win)
  end
end

local function leave_visual_mode()
  if fn.mode():find('^[vV\22]') then
    vim.cmd('normal! \27')
  end
end

--- Runs `change` without taking its effects for the user's own moves.
local function unobserved(change)
  cursor.paused = true
  local done, problem = pcall(change)
  cursor.paused = #queue > 0
  documents.open_all()
  cursor.accept()
  if not done then
    ui.warn(tostring(problem))
  end
  return done
end

function M.show_document(params)
  if fn.getcmdwintype() ~= '' then
    ui.warn('close the command-line window first')
    return { success = false }
  end
  local success = unobserved(function()
    leave_visual_mode()
    local buf = windows.list(params.uri)
    api.nvim_set_current_win(windows.for_file(buf))
    vim.cmd("normal! m'") -- So that CTRL-O undoes the move.
    local win = api.nvim_get_current_win()
    windows.show(win, buf)
    place_cursor(win, { uri = params.uri, position = params.selection and params.selection.start })
  end)
  return { success = success }
end

--- Splits `win` like `node`, and adds its groups to `leaves`. A window too small to split keeps
--- the groups that fit; the files of the others are still listed.
local function split(win, node, leaves)
  if node.kind == 'group' then
    return table.insert(leaves, { win = win, group = node })
  end
  local is_row = node.kind == 'row'
  local dimension = is_row and 'width' or 'height'
  local room, total, parts = api['nvim_win_get_' .. dimension](win) + 1, 0, { win }
  for index, child in ipairs(node.children) do
    total = total + (child.size or 1)
    if index > 1 and parts[index - 1] then
      local side = { win = parts[index - 1], split = is_row and 'right' or 'below' }
      local made, new = pcall(api.nvim_open_win, api.nvim_win_get_buf(win), false, side)
      parts[index] = made and new or nil
    end
  end
  for index = 1, #parts - 1 do
    local size = math.floor(room * (node.children[index].size or 1) / total + 0.5) - 1
    api['nvim_win_set_' .. dimension](parts[index], math.max(size, 1))
  end
  for index, part in ipairs(parts) do
    split(part, node.children[index], leaves)
  end
end

--- Rebuilds the part of a tab page that holds files. Returns the window that had the focus.
local function build(page, tree)
  local main, leaves = windows.main(page), {}
  local equalalways = vim.o.equalalways
  -- Else each split would resize terminals and side panels too.
  vim.o.equalalways = false
  local built, problem = pcall(function()
    for _, win in ipairs(windows.editing(page)) do
      if win ~= main then
        api.nvim_win_hide(win)
      end
    end
    split(main, tree, leaves)
  end)
  -- Turning the option on evens out the current tab page.
  local sizes = fn.winrestcmd()
  vim.o.equalalways = equalalways
  vim.cmd(sizes)
  assert(built, problem)
  local focused = main
  for _, leaf in ipairs(leaves) do
    local tab = leaf.group.tabs[(leaf.group.active or 0) + 1]
    if tab then
      windows.show(leaf.win, windows.list(tab.uri))
      place_cursor(leaf.win, tab)
    end
    focused = leaf.group.focused and leaf.win or focused
  end
  return focused
end

local function new_page()
  local current = api.nvim_get_current_win()
  -- Without autocommands, as a floating terminal may close itself when it loses the focus.
  vim.cmd('noautocmd $tabnew')
  local page = api.nvim_get_current_tabpage()
  vim.cmd('noautocmd call win_gotoid(' .. current .. ')')
  return page
end

local function build_pages(request)
  local trees = vim.list_slice(request.pages or {})
  local shown = math.min((request.page or 0) + 1, #trees + 1)
  table.insert(trees, shown, request.layout)
  local pages = vim.tbl_filter(function(page)
    return #windows.editing(page) > 0
  end, api.nvim_list_tabpages())
  if #pages == 0 or (#trees == 1 and #windows.editing(0) > 0) then
    local current = api.nvim_get_current_tabpage()
    pages = {
      current,
      unpack(vim.tbl_filter(function(page)
        return page ~= current
      end, pages)),
    }
  end
  local focused = {}
  for index, tree in ipairs(trees) do
    focused[index] = build(pages[index] or new_page(), tree)
  end
  if request.reason ~= 'restore' and request.reason ~= 'start' then
    for index = #trees + 1, #pages do -- These were the other task's.
      vim.tbl_map(api.nvim_win_hide, windows.editing(pages[index]))
    end
  end
  return focused[shown]
end

local function is_blank(buf)
  return api.nvim_buf_get_name(buf) == ''
    and vim.bo[buf].buftype == ''
    and vim.bo[buf].buflisted
    and api.nvim_buf_get_offset(buf, api.nvim_buf_line_count(buf)) <= 1
    and #fn.win_findbuf(buf) == 0
end

local function close(uris, main)
  for _, buf in ipairs(api.nvim_list_bufs()) do
    local unwanted = api.nvim_buf_is_valid(buf)
      and not vim.bo[buf].modified
      and (is_blank(buf) or vim.list_contains(uris, vim.uri_from_bufnr(buf)))
    if unwanted then
      -- Deleting a buffer closes its windows, which could leave only a terminal.
      if api.nvim_win_is_valid(main) and api.nvim_win_get_buf(main) == buf then
        windows.show(main, api.nvim_create_buf(true, false))
      end
      pcall(vim.cmd, 'silent bdelete ' .. buf)
    end
  end
end

--- The file that Neovim was started with stays in front of a restore at start-up.
local function own_file(win)
  local buf = buffers.in_window(win)
  if not buf then
    return nil
  elseif cursor.is_waiting() then
    reopen.expect(buf, 'restored')
    return { uri = vim.uri_from_bufnr(buf) }
  end
  local position = buffers.position(buf, unpack(api.nvim_win_get_cursor(win)))
  return { uri = vim.uri_from_bufnr(buf), position = position }
end

local function apply(request)
  local take_focus = ASKED[request.reason] or windows.is_editing(api.nvim_get_current_win())
  local origin = api.nvim_get_current_win()
  if take_focus then
    leave_visual_mode()
    vim.cmd("normal! m'")
  end
  for _, place in ipairs(request.files) do
    reopen.expect(windows.list(place.uri), 'restored')
  end
  local last = request.reason == 'start' and own_file(origin) or request.files[#request.files]
  local win
  if request.layout then
    win = build_pages(request)
  end
  if last then
    local buf = windows.list(last.uri)
    if not win or api.nvim_win_get_buf(win) ~= buf then
      win = fn.win_findbuf(buf)[1] or win or windows.main(0)
      windows.show(win, buf)
      place_cursor(win, last)
    end
  end
  win = win or vim.iter({ origin, unpack(windows.editing(0)) }):find(windows.is_editing) or origin
  if take_focus then
    api.nvim_set_current_win(win)
  end
  close(
    vim.tbl_map(function(uri)
      return vim.uri_from_fname(vim.uri_to_fname(uri)) -- In Neovim's own spelling.
    end, request.close),
    win
  )
end

--- Swapping buffers under a half-typed command or insertion would send the rest to the wrong file.
local function may_apply(request)
  local mode = api.nvim_get_mode().mode
  return fn.getcmdwintype() == ''
    and (ASKED[request.reason] or mode == 'n' or mode == 'nt' or mode == 't')
end

function M.resume()
  while queue[1] and may_apply(queue[#queue]) do
    local request = table.remove(queue, 1)
    unobserved(function()
      apply(request)
    end)
    if request.reason == 'start' then
      cursor.claim() -- It may be in the user's own file.
    end
    layout.reset()
    layout.report()
    buffers.refresh()
    if request.answer then
      documents.flush()
      request.answer()
    end
  end
end

--- Answers once the layout is on screen: until then, what is typed is no part of the new task.
function M.apply_layout(request)
  table.insert(queue, request)
  cursor.accept()
  cursor.paused = true
  M.resume()
  if queue[1] then
    api.nvim_create_autocmd('SafeState', {
      callback = function()
        if queue[1] and may_apply(queue[#queue]) then
          vim.schedule(M.resume)
        end
        return #queue == 0
      end,
    })
    local handler = coroutine.running()
    function request.answer()
      coroutine.resume(handler)
    end
    coroutine.yield()
  end
end

return M
