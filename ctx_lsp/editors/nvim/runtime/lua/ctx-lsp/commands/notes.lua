-- Notes and the brief.
local cursor = require('ctx-lsp.cursor')
local jump = require('ctx-lsp.jump')
local links = require('ctx-lsp.links')
local lists = require('ctx-lsp.lists')
local pages = require('ctx-lsp.pages')
local request = require('ctx-lsp.request')

local function adder(here)
  return {
    run = function(given)
      request.text_for('ctx.note.add', given, 'Note', function(text, asked)
        if here then
          cursor.claim()
        end
        asked:run('ctx.note.add', { text = text, here = here }, 'Noted')
      end)
    end,
  }
end

local function read(note, asked)
  pages.follow('note', asked, 'ctx.note.list', nil, function(notes)
    local now = vim.iter(notes):find(function(other)
      return other.id == note.id
    end)
    return now and now.text
  end)
end

local function edit(note, asked)
  local function save(text)
    asked:run('ctx.note.edit', { id = note.id, text = text }, 'Noted')
  end
  if note.text:find('\n') then -- A prompt has one line.
    return pages.edit('note', note.text, save)
  end
  request.text_for('ctx.note.edit', nil, 'Note', save, note.text)
end

local function brief(arguments, asked)
  pages.follow('brief', asked, 'ctx.brief', arguments, function(result)
    return result.text
  end, function(buf)
    links.enable(buf, asked, arguments.task)
  end)
end

return {
  ['note add'] = adder(false),
  ['note here'] = adder(true),
  ['note list'] = request.picked(lists.notes, 'Open', function(note, asked)
    if note.place then
      return jump.to(note.place)
    end
    read(note, asked)
  end),
  ['note edit'] = request.picked(lists.notes, 'Edit', edit),
  ['note pin'] = {
    run = function(text)
      if text then
        return request.run('ctx.note.add', { text = text, pinned = true }, 'Pinned')
      end
      request.pick(lists.notes, 'Pin or unpin', function(note, asked)
        local outcome = note.pinned and 'Unpinned' or 'Pinned'
        asked:run('ctx.note.edit', { id = note.id, pinned = not note.pinned }, outcome)
      end)
    end,
  },
  ['note remove'] = request.picked(lists.notes, 'Remove', function(note, asked)
    asked:run('ctx.note.remove', { id = note.id }, 'Removed the note' .. request.UNDO)
  end),

  ['brief'] = {
    run = function(budget)
      local usage = 'brief [TOKENS], or :Ctx brief task [NAME]'
      brief({ budget = budget and request.number(budget, usage) }, request.here())
    end,
  },
  ['brief task'] = request.named(lists.tasks, 'Brief of', function(name, asked)
    brief({ task = name }, asked)
  end),
}
