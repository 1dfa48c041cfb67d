-- What each `:Ctx` command does. `run` gets the rest of the line, if any, and the `!`.
local buffers = require('ctx-lsp.buffers')
local ctx = require('ctx-lsp')
local cursor = require('ctx-lsp.cursor')
local lists = require('ctx-lsp.lists')
local status = require('ctx-lsp.status')
local ui = require('ctx-lsp.ui')

local SCOPES = { 'window', 'task', 'project', 'global' }

--- `outcome` is what to say on success, or a function of the result that may return that.
local function run(command, arguments, outcome)
  ctx.run(command, arguments, function(problem, result)
    if problem then
      return ui.warn(problem)
    end
    if type(outcome) == 'function' then
      outcome = outcome(result)
    end
    if outcome then
      ui.say(outcome)
    end
  end)
end

local function pick(list, verb, chosen)
  run(list.command, list.arguments, function(items)
    items[#items + 1] = list.extra
    if #items == 0 then
      return ('No %ss yet'):format(list.noun)
    end
    ui.pick(verb .. ' ' .. list.noun, items, list.describe, chosen)
  end)
end

--- A command on one of a list's items, which is picked unless it was named.
local function named(list, verb, act)
  return {
    complete = list,
    run = function(name, bang)
      if name then
        return act(name, bang)
      end
      pick(list, verb, function(item)
        act(item[list.key], bang)
      end)
    end,
  }
end

--- A command on an item that has no name to type.
local function picked(list, verb, act)
  return {
    bare = true,
    run = function()
      pick(list, verb, act)
    end,
  }
end

local function plain(command, outcome)
  return {
    bare = true,
    run = function()
      run(command, nil, outcome)
    end,
  }
end

local function confirm(question, bang, act)
  if bang or vim.fn.confirm(ui.plain(question), '&Yes\n&No', 2) == 1 then
    act()
  end
end

local function move(command, arguments, nowhere)
  buffers.refresh() -- The server looks places up in our buffers, so they must not be stale.
  run(command, arguments, function(place)
    return place and ui.where(place) or nowhere
  end)
end

local function step(command, nowhere)
  return {
    bare = true,
    run = function()
      move(command, nil, nowhere)
    end,
  }
end

local function go_to(place)
  move('ctx.goto', { uri = place.uri, position = place.position })
end

local function restore(snapshot)
  buffers.refresh()
  run('ctx.restore', { snapshot = snapshot }, function(result)
    local missing = #result.missing > 0 and ('; %d missing'):format(#result.missing) or ''
    if #result.opened == 0 then
      return 'Nothing to restore' .. missing
    end
    return 'Restored ' .. ui.count(#result.opened, 'file') .. missing
  end)
end

local function remover(list, command)
  return named(list, 'Remove', function(name)
    run(command, { name = name }, ('Removed %s %s'):format(list.noun, name))
  end)
end

local function task_to(command, prompt, outcome)
  return {
    run = function(name)
      ui.ask(name, prompt, function(to)
        run(command, { to = to }, outcome .. to)
      end)
    end,
  }
end

local function note_adder(here)
  return {
    run = function(given)
      ui.ask(given, 'Note', function(text)
        if here then
          cursor.claim()
        end
        run('ctx.note.add', { text = text, here = here }, 'Noted')
      end)
    end,
  }
end

local function forget(arguments, what, bang)
  confirm(('Forget %s for good?'):format(what), bang, function()
    run('ctx.forget', arguments, 'Forgot ' .. what)
  end)
end

--- Splits off a leading `--task`, `--global` and so on.
local function scoped(line)
  local scope, rest = (line or ''):match('^%-%-(%a+)%s*(.*)')
  if vim.list_contains(SCOPES, scope) then
    return scope, rest
  end
  return nil, line or ''
end

local function number(text, usage)
  return tonumber(text or '') or error('usage: :Ctx ' .. usage, 0)
end

local M = {}

--- The verb that a command has when none is given.
M.default_verbs = {
  mark = 'set',
  note = 'list',
  snapshot = 'restore',
  suggestion = 'show',
  task = 'switch',
  value = 'list',
}

---@type table<string, {run: fun(rest: string?, bang: boolean), bare: boolean?, complete: table?}>
M.all = {
  ['back'] = step('ctx.back', 'No earlier stop'),
  ['forward'] = step('ctx.forward', 'No later stop'),
  ['last-edit'] = step('ctx.lastEdit', 'No edit yet'),
  ['trail'] = picked(lists.trail, 'Go to', go_to),
  ['recent'] = picked(lists.recent, 'Go to', go_to),
  ['likely'] = picked(lists.likely, 'Go to', go_to),
  ['reviewed'] = picked(lists.reviewed, 'Go to', go_to),
  ['restore'] = { run = restore, complete = lists.snapshots },
  ['status'] = plain('ctx.status', status.describe),

  ['snapshot save'] = {
    run = function(name)
      run('ctx.snapshot.save', { name = name }, function(snapshot)
        return 'Saved snapshot ' .. snapshot.name
      end)
    end,
  },
  ['snapshot restore'] = named(lists.snapshots, 'Restore', restore),
  ['snapshot remove'] = remover(lists.snapshots, 'ctx.snapshot.remove'),

  ['mark set'] = {
    run = function(name)
      cursor.claim()
      run('ctx.mark.set', { name = name }, function(mark)
        return ('Marked %s as %s'):format(ui.where(mark), mark.name)
      end)
    end,
  },
  ['mark goto'] = named(lists.marks, 'Go to', function(name)
    move('ctx.mark.goto', { name = name })
  end),
  ['mark remove'] = remover(lists.marks, 'ctx.mark.remove'),

  ['task switch'] = named(lists.tasks, 'Switch to', function(name)
    run('ctx.task.switch', { name = name })
  end),
  ['task new'] = {
    run = function(name, bang)
      run('ctx.task.new', { name = name, keep = bang })
    end,
  },
  ['task previous'] = plain('ctx.task.previous'),
  ['task undo'] = plain('ctx.task.undo'),
  ['task rename'] = task_to('ctx.task.rename', 'New name', 'Renamed the task to '),
  ['task copy'] = task_to('ctx.task.copy', 'Name of the copy', 'Copied the task to '),
  ['task archive'] = named(lists.tasks, 'Archive', function(name)
    run('ctx.task.archive', { name = name }, 'Archived task ' .. name)
  end),
  ['task remove'] = named(lists.tasks, 'Remove', function(name, bang)
    confirm(('Remove task %s with its trail, marks and notes?'):format(name), bang, function()
      run('ctx.task.remove', { name = name }, 'Removed task ' .. name)
    end)
  end),

  ['mode'] = named(lists.modes, 'Switch to', function(name)
    run('ctx.mode.switch', { name = name }, status.describe)
  end),
  ['suggestion show'] = plain('ctx.status', function(now)
    return now.suggestion and status.describe_suggestion(now.suggestion) or 'No suggestion'
  end),
  ['suggestion accept'] = plain('ctx.suggestion.accept', status.describe),
  ['suggestion dismiss'] = plain('ctx.suggestion.dismiss'),

  ['value list'] = plain('ctx.value.list', function(values)
    local lines = vim.tbl_map(lists.values.describe, values)
    return #lines == 0 and 'No values yet' or ui.page('values', '- ' .. table.concat(lines, '\n- '))
  end),
  ['value get'] = named(lists.values, 'Show', function(line)
    local scope, key = scoped(line)
    run('ctx.value.get', { key = key, scope = scope }, function(found)
      -- Not through the message history: this is the one place where a secret is shown.
      local text = found and vim.json.encode(found.value) or key .. ' is not set'
      vim.api.nvim_echo({ { text } }, false, {})
    end)
  end),
  ['value set'] = {
    complete = lists.values,
    run = function(line)
      local scope, rest = scoped(line)
      local key, text = rest:match('^(%S+)%s+(.+)')
      if not key then
        error('usage: :Ctx value set [--window|--task|--global] KEY VALUE', 0)
      end
      local is_json, value = pcall(vim.json.decode, text)
      local arguments = { key = key, value = text, scope = scope or 'project' }
      if is_json then
        arguments.value = value
      end
      run('ctx.value.set', arguments, ('Set %s (%s)'):format(key, arguments.scope))
    end,
  },
  ['value unset'] = {
    complete = lists.values,
    run = function(line)
      local function unset(item)
        run('ctx.value.unset', { key = item.key, scope = item.scope }, 'Unset ' .. item.key)
      end
      if not line then
        return pick(lists.values, 'Unset', unset)
      end
      local scope, key = scoped(line)
      unset({ key = key, scope = scope or 'project' })
    end,
  },

  ['note add'] = note_adder(false),
  ['note here'] = note_adder(true),
  ['note list'] = picked(lists.notes, 'Open', function(note)
    if note.place then
      return go_to(note.place)
    end
    ui.page('note', note.text)
  end),
  ['note edit'] = picked(lists.notes, 'Edit', function(note)
    ui.ask(nil, 'Note', function(text)
      run('ctx.note.edit', { id = note.id, text = text }, 'Noted')
    end, note.text)
  end),
  ['note pin'] = {
    run = function(text)
      if text then
        return run('ctx.note.add', { text = text, pinned = true }, 'Pinned')
      end
      pick(lists.notes, 'Pin or unpin', function(note)
        local outcome = note.pinned and 'Unpinned' or 'Pinned'
        run('ctx.note.edit', { id = note.id, pinned = not note.pinned }, outcome)
      end)
    end,
  },
  ['note remove'] = picked(lists.notes, 'Remove', function(note)
    run('ctx.note.remove', { id = note.id }, 'Removed the note')
  end),

  ['brief'] = {
    run = function(budget)
      run('ctx.brief', { budget = budget and number(budget, 'brief [TOKENS]') }, function(brief)
        ui.page('brief', brief.text)
      end)
    end,
  },

  ['forget file'] = {
    run = function(path, bang)
      if not (path or buffers.is_file(0)) then
        error('this is not a file; usage: :Ctx forget file [PATH]', 0)
      end
      path = vim.fn.fnamemodify(path or vim.api.nvim_buf_get_name(0), ':p')
      forget({ uri = vim.uri_from_fname(path) }, vim.fn.fnamemodify(path, ':~:.'), bang)
    end,
  },
  ['forget task'] = named(lists.tasks, 'Forget', function(name, bang)
    forget({ task = name }, 'task ' .. name, bang)
  end),
  ['forget minutes'] = {
    run = function(text, bang)
      local minutes = number(text, 'forget minutes NUMBER')
      forget({ minutes = minutes }, ('the last %s minutes'):format(minutes), bang)
    end,
  },
  ['forget all'] = {
    bare = true,
    run = function(_, bang)
      forget({ all = true }, 'everything about this project', bang)
    end,
  },
}

-- What people try first. Without these, `:Ctx task list` would make a task named "list".
for noun, verb in pairs({ mark = 'goto', snapshot = 'restore', task = 'switch' }) do
  M.all[noun .. ' list'] = { bare = true, run = M.all[noun .. ' ' .. verb].run }
end

return M
