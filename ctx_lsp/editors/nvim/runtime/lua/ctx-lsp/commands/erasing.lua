-- Forgetting, and the trash.
local buffers = require('ctx-lsp.buffers')
local lists = require('ctx-lsp.lists')
local request = require('ctx-lsp.request')

local function copies(forgotten)
  local tasks = table.concat(forgotten.copies or {}, ', ')
  return tasks == '' and '' or (' Copies made by hand keep theirs: %s.'):format(tasks)
end

--- Says first what will go, unless `call` has a bang.
local function forget(arguments, what, call, asked)
  asked = asked or request.here()
  local function erase()
    asked:run('ctx.forget', arguments, function(gone)
      return ('Forgot %s (%s).'):format(what, gone.summary) .. copies(gone)
    end)
  end
  if call.bang then
    return erase()
  end
  asked:run('ctx.forget', vim.tbl_extend('keep', arguments, { dryRun = true }), function(going)
    if going.records == 0 then
      return 'Nothing is stored of ' .. what
    end
    local question = ('Forget %s for good? That erases %s.'):format(what, going.summary)
    request.confirm(question .. copies(going), false, erase)
  end)
end

local function restore(asked, id)
  asked:run('ctx.trash.restore', { id = id }, function(item)
    return ('Brought back %s %s'):format(item.kind, item.name)
  end)
end

return {
  ['forget file'] = {
    run = function(path, call)
      if not (path or buffers.is_file(0)) then
        error('this is not a file; usage: :Ctx forget file [PATH]', 0)
      end
      path = vim.fn.fnamemodify(path or vim.api.nvim_buf_get_name(0), ':p')
      forget({ uri = vim.uri_from_fname(path) }, vim.fn.fnamemodify(path, ':~:.'), call)
    end,
  },
  ['forget task'] = request.named(lists.tasks, 'Forget', function(name, asked, call)
    forget({ task = name }, 'task ' .. name, call, asked)
  end),
  ['forget minutes'] = {
    run = function(text, call)
      local minutes = request.number(text, 'forget minutes NUMBER')
      forget({ minutes = minutes }, ('the last %s minutes'):format(minutes), call)
    end,
  },
  ['forget excluded'] = {
    bare = true,
    run = function(_, call)
      forget({ excluded = true }, 'the excluded files', call)
    end,
  },
  ['forget all'] = {
    bare = true,
    run = function(_, call)
      forget({ all = true }, 'this whole project', call)
    end,
  },

  ['trash list'] = request.picked(lists.trash, 'Bring back', function(item, asked)
    restore(asked, item.id)
  end),
  ['trash restore'] = {
    bare = true,
    run = function()
      restore(request.here())
    end,
  },
}
