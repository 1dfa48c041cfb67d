-- The steps of a review, which its commands and its checklist share.
local buffers = require('ctx-lsp.buffers')
local diff = require('ctx-lsp.diff')
local jump = require('ctx-lsp.jump')
local pages = require('ctx-lsp.pages')
local request = require('ctx-lsp.request')
local status = require('ctx-lsp.status')
local ui = require('ctx-lsp.ui')

local M = {}

--- Such as "  [3/8]".
local function progress()
  local review = status.current and status.current.review
  return review and ('  [%s]'):format(status.progress(review)) or ''
end

--- Passes on the status, having begun a review if there was none and the mode keeps one.
local function begin(asked, begun)
  asked:run('ctx.status', nil, function(now)
    if now.review or not now.recording then
      return begun(now)
    end
    asked:run('ctx.review.files', { base = '' }, function()
      asked:run('ctx.status', nil, begun)
    end)
  end)
end

--- Shows the file beside its version at the review's base.
---@param file table One of `ctx.review.files`.
function M.compare(file, asked)
  begin(asked, function(now)
    if not now.review then
      return ('The mode %s keeps no review'):format(now.mode)
    end
    diff.show(file, vim.uri_to_fname(now.root), now.review.base)
  end)
end

--- Goes to a file's first unseen change. Of a deleted file there is only the old text to show.
function M.open(file, asked, with_diff)
  if file.change == 'deleted' then
    return M.compare(file, asked)
  end
  with_diff = with_diff or diff.is_shown()
  diff.close_deleted()
  jump.by('ctx.goto', { uri = file.uri, position = file.position }, nil, function()
    if with_diff then
      return M.compare(file, asked)
    end
    begin(asked, function() end)
  end)
end

--- A diff that is on screen goes along.
function M.next(asked)
  local with_diff = diff.is_shown()
  diff.close_deleted()
  buffers.refresh()
  asked:run('ctx.review.next', nil, function(file)
    pages.refresh_soon()
    if not file then
      return 'Every file is done; :Ctx review comments lists your notes' .. progress()
    elseif with_diff then
      M.compare(file, asked)
    end
    local left = file.unseen > 0 and ui.count(file.unseen, 'more change') or 'no unseen change'
    return ('%s; %s in this file%s'):format(ui.where(file), left, progress())
  end)
end

--- With no `uri`, it is the last file that the cursor was in.
---@param after? fun(asked: ctx.Asked) In place of the message.
function M.tick(uri, is_done, asked, after)
  asked:run('ctx.review.done', { uri = uri, undo = not is_done }, function(file)
    pages.refresh_soon()
    if after then
      return after(asked)
    end
    return (is_done and 'Ticked off ' or 'Unticked ') .. file.path .. progress()
  end)
end

--- Passes on the current file as `ctx.review.files` has it.
function M.current_file(found)
  local asked, name = request.here(), vim.api.nvim_buf_get_name(0)
  asked:run('ctx.review.files', nil, function(files)
    local file = vim.iter(files):find(function(each)
      return vim.uri_to_fname(each.uri) == name
    end)
    if not file then
      return 'This file is not among the changes under review'
    end
    found(file, asked)
  end)
end

return M
