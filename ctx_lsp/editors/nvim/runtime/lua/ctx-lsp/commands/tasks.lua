-- Tasks, modes and suggestions.
local lists = require('ctx-lsp.lists')
local request = require('ctx-lsp.request')
local status = require('ctx-lsp.status')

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

return {
  ['status'] = plain('ctx.status', status.describe),
  ['record'] = plain('ctx.file.record', status.describe),

  ['task switch'] = named(lists.tasks, 'Switch to', function(name, asked)
    asked:run('ctx.task.switch', { name = name })
  end),
  ['task new'] = {
    run = function(name, call)
      request.run('ctx.task.new', { name = name, keep = call.bang })
    end,
  },
  ['task previous'] = plain('ctx.task.previous'),
  ['task undo'] = plain('ctx.task.undo'),
  ['task rename'] = task_to('ctx.task.rename', 'New name', 'Renamed the task to '),
  ['task copy'] = task_to('ctx.task.copy', 'Name of the copy', 'Copied the task to '),
  ['task archive'] = named(lists.tasks, 'Archive', function(name, asked)
    asked:run('ctx.task.archive', { name = name }, 'Archived task ' .. name)
  end),
  ['task remove'] = named(lists.tasks, 'Remove', function(name, asked, call, task)
    local in_use = task and task.windows > 0 and ' Another window is in it.' or ''
    local question = ('Remove task %s with its trail, marks and notes?%s'):format(name, in_use)
    request.confirm(question, call.bang, function()
      asked:run('ctx.task.remove', { name = name }, 'Removed task ' .. name .. request.UNDO)
    end)
  end),

  ['mode'] = named(lists.modes, 'Switch to', function(name, asked)
    asked:run('ctx.mode.switch', { name = name }, status.describe)
  end),
  ['suggestion show'] = plain('ctx.status', function(now)
    return now.suggestion and status.describe_suggestion(now.suggestion) or 'No suggestion'
  end),
  ['suggestion accept'] = plain('ctx.suggestion.accept', status.describe),
  ['suggestion dismiss'] = plain('ctx.suggestion.dismiss'),
}
