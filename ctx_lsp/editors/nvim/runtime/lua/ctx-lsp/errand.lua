-- What Neovim was started for. A window on an errand leaves the task's screen as it is.
local buffers = require('ctx-lsp.buffers')

local api, fn = vim.api, vim.fn
local M = {}

local function names_files()
  return vim.iter(fn.argv(-1, -1)):any(function(name)
    -- A file manager may have renamed its folder's buffer, as to oil:///folder.
    return fn.isdirectory(name) == 0 and not name:find('^%a[%w+.-]+://')
  end) or vim.list_contains(vim.v.argv, '-t') or vim.list_contains(vim.v.argv, '-q')
end

local function shows_text()
  local is_unnamed = api.nvim_buf_get_name(0) == '' and vim.bo.buftype == ''
  return vim.bo.filetype == 'man'
    or vim.list_contains(vim.v.argv, '-')
    or (is_unnamed and api.nvim_buf_get_offset(0, api.nvim_buf_line_count(0)) > 1)
end

function M.shows_diff()
  return vim.iter(api.nvim_tabpage_list_wins(0)):any(function(win)
    return vim.wo[win].diff
  end)
end

--- Ask before the user has done anything.
---@return 'git'|'diff'|'text'|'files'|nil
function M.detect()
  if vim.v.this_session ~= '' then
    return nil
  elseif buffers.is_throw_away(0) or (names_files() and fn.environ().GIT_PREFIX) then
    return 'git'
  elseif M.shows_diff() then
    return 'diff'
  elseif shows_text() then
    return 'text'
  end
  return names_files() and 'files' or nil
end

return M
