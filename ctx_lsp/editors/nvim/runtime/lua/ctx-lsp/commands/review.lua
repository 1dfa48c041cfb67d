-- The review of a branch's changes.
local buffers = require('ctx-lsp.buffers')
local checklist = require('ctx-lsp.checklist')
local diff = require('ctx-lsp.diff')
local links = require('ctx-lsp.links')
local lists = require('ctx-lsp.lists')
local pages = require('ctx-lsp.pages')
local request = require('ctx-lsp.request')
local review = require('ctx-lsp.review')

local function bare(act)
  return {
    bare = true,
    run = function()
      act(request.here())
    end,
  }
end

local function ticker(is_done, after)
  return bare(function(asked)
    local row = checklist.file_here()
    local uri = row and row.uri or buffers.is_file(0) and vim.uri_from_bufnr(0) or nil
    review.tick(uri or diff.deleted_here(), is_done, asked, after)
  end)
end

local function comments(asked)
  pages.follow('comments', asked, 'ctx.review.comments', nil, function(result)
    return result.markdown ~= '' and result.markdown or 'No comments yet; :Ctx note here adds one.'
  end, function(buf)
    links.enable(buf, asked)
  end)
end

local function revisions()
  local listed = vim.system({ 'git', 'for-each-ref', '--format=%(refname:short)' }, {
    cwd = vim.uri_to_fname(request.here().project),
  })
  return vim.split('HEAD\n' .. listed:wait(500).stdout, '\n', { trimempty = true })
end

return {
  ['review list'] = bare(checklist.open),
  ['review pick'] = request.picked(lists.review, 'Review', function(file, asked)
    review.open(file, asked)
  end),
  ['review next'] = bare(review.next),
  ['review done'] = ticker(true, review.next),
  ['review tick'] = ticker(true),
  ['review untick'] = ticker(false),
  ['review diff'] = {
    bare = true,
    run = function()
      if diff.is_shown() then
        return diff.close()
      end
      review.current_file(review.compare)
    end,
  },
  ['review base'] = {
    complete = { names = revisions },
    run = function(base)
      local asked = request.here()
      asked:run('ctx.review.files', { base = base or '' }, function()
        checklist.open(asked)
        return 'Comparing with ' .. (base or 'the default branch')
      end)
    end,
  },
  ['review comments'] = bare(comments),
  ['review end'] = request.plain('ctx.review.end', function()
    diff.close()
    diff.close_deleted()
    pages.close('review')
    return 'The review has ended; its ticks stay'
  end),
}
