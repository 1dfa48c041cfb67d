-- Tasks, modes and suggestions.
local lists = require('ctx-lsp.lists')
local request = require('ctx-lsp.request')
local status = require('ctx-lsp.status')
local ui = require('ctx-lsp.ui')

local named, plain = request.named, request.plain

local function task_to(command, prompt, outcome)
  return {
    run = function(given)
      request.text_for(command, given, prompt, function(to, asked)
        asked:run(command, { name = asked.status and asked.status.task, to = to }, outcome .. to)
      end)
    end,
  }
end

local function if_new(now)
  return now.created and ('New task %s; :Ctx task undo goes back'):format(now.task) or nil
end

local function archived(tasks)
  local names = vim.tbl_map(function(task)
    return task.name
  end, tasks)
  return #tasks == 0 and 'No task to archive has a merged or deleted branch'
    or ('Archived %s: %s'):format(ui.count(#tasks, 'task'), table.concat(names, ', '))
end

local function switch_mode(name, asked)
  asked:run('ctx.mode.switch', { name = name }, status.describe_mode)
end

--- In the private mode the way out comes first, since picking any other mode would hold it.
local function pick_mode(asked)
  request.items(lists.modes, asked, function(modes)
    local leave = { name = 'leave private', description = 'Record again, as before.' }
    for _, mode in ipairs(modes) do
      mode.held = mode.active and asked.status.held
    end
    if asked.status.mode == 'private' then
      table.insert(modes, 1, leave)
    end
    ui.pick('Switch to mode', modes, lists.modes.describe, function(mode)
      if mode == leave then
        return asked:run('ctx.mode.leavePrivate', nil, status.describe_mode)
      end
      switch_mode(mode.name, asked)
    end)
  end)
end

return {
  ['status'] = plain('ctx.status', status.describe),
  ['record'] = plain('ctx.file.record', status.describe),

  ['task switch'] = named(lists.tasks, 'Switch to', function(name, asked)
    asked:run('ctx.task.switch', { name = name }, if_new)
  end),
  ['task new'] = {
    run = function(name, call)
      request.run('ctx.task.new', { name = name, keep = call.bang }, if_new)
    end,
  },
  ['task previous'] = plain('ctx.task.previous'),
  ['task undo'] = plain('ctx.task.undo'),
  ['task rename'] = task_to('ctx.task.rename', 'New name', 'Renamed the task to '),
  ['task copy'] = task_to('ctx.task.copy', 'Name of the copy', 'Copied the task to '),
  ['task archive'] = named(lists.tasks, 'Archive', function(name, asked)
    asked:run('ctx.task.archive', { name = name }, 'Archived task ' .. name)
  end),
  ['task archive-finished'] = plain('ctx.task.archiveFinished', archived),
  ['task remove'] = named(lists.tasks, 'Remove', function(name, asked, call, task)
    local in_use = task and task.windows > 0 and ' Another window is in it.' or ''
    local question = ('Remove task %s with its trail, marks and notes?%s'):format(name, in_use)
    request.confirm(question, call.bang, function()
      asked:run('ctx.task.remove', { name = name }, 'Removed task ' .. name .. request.UNDO)
    end)
  end),

  ['mode'] = {
    complete = lists.modes,
    run = function(name)
      if name then
        return switch_mode(name, request.here())
      end
      pick_mode(request.here())
    end,
  },
  ['mode leave-private'] = plain('ctx.mode.leavePrivate', status.describe_mode),
  ['suggestion show'] = plain('ctx.status', function(now)
    return now.suggestion and status.describe_suggestion(now.suggestion) or 'No suggestion'
  end),
  ['suggestion accept'] = {
    bare = true,
    run = function()
      local asked = request.here()
      asked:run('ctx.suggestion.accept', nil, function(now)
        return now.task == asked.status.task and status.describe_mode(now) or nil
      end)
    end,
  },
  ['suggestion dismiss'] = plain('ctx.suggestion.dismiss'),
}
