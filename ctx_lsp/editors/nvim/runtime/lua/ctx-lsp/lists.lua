-- The things that can be picked or completed: the command that lists each, and how one reads.
local ui = require('ctx-lsp.ui')

local function current(item)
  return (item.active and '* ' or '  ') .. item.name
end

local function places(noun, command, arguments)
  return { noun = noun, command = command, arguments = arguments, describe = ui.place }
end

return {
  trail = places('stop', 'ctx.trail', { limit = 100 }),
  recent = places('recent file', 'ctx.recent', { limit = 100 }),
  likely = places('recent file', 'ctx.recent', { limit = 100, order = 'likely' }),
  reviewed = places('reviewed file', 'ctx.review.list'),
  marks = {
    noun = 'mark',
    command = 'ctx.mark.list',
    key = 'name',
    describe = function(mark)
      return mark.name .. '  ' .. ui.place(mark)
    end,
  },
  tasks = {
    noun = 'task',
    command = 'ctx.task.list',
    key = 'name',
    describe = function(task)
      return ('%s  (%s)'):format(current(task), ui.count(task.files, 'file'))
    end,
  },
  modes = {
    noun = 'mode',
    command = 'ctx.mode.list',
    key = 'name',
    extra = { name = 'auto', description = 'Follow what the editor is doing.' },
    describe = function(mode)
      return current(mode) .. '  ' .. mode.description
    end,
  },
  snapshots = {
    noun = 'snapshot',
    command = 'ctx.snapshot.list',
    key = 'name',
    describe = function(snapshot)
      local time = os.date('%Y-%m-%d %H:%M', math.floor(snapshot.time / 1000))
      return ('%s  (%s, %s)'):format(snapshot.name, ui.count(snapshot.files, 'file'), time)
    end,
  },
  notes = {
    noun = 'note',
    command = 'ctx.note.list',
    describe = function(note)
      local place = note.place and '  │ ' .. ui.where(note.place) or ''
      return (note.pinned and '[pinned] ' or '') .. note.text .. place
    end,
  },
  values = {
    noun = 'value',
    command = 'ctx.value.list',
    key = 'key',
    describe = function(item)
      return ('%s = %s  (%s)'):format(item.key, vim.json.encode(item.value), item.scope)
    end,
  },
}
