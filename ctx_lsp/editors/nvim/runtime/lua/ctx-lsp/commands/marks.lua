-- Marks and slots.
local ctx = require('ctx-lsp')
local cursor = require('ctx-lsp.cursor')
local jump = require('ctx-lsp.jump')
local lists = require('ctx-lsp.lists')
local request = require('ctx-lsp.request')
local ui = require('ctx-lsp.ui')

local function with_replaced(text, mark)
  return mark.replaced and text .. '; :Ctx trash restore brings back the old one' or text
end

local function set(command, arguments, outcome)
  cursor.claim()
  request.run(command, arguments, function(mark)
    return with_replaced(outcome:format(ui.where(mark), mark.name), mark)
  end)
end

local function with_hint(problem)
  local slot = problem:match('^Slot (%d) is empty')
  local hint = ' `:Ctx slot add` fills the next with this file, `:Ctx mark %s` this one.'
  return slot and problem .. hint:format(slot) or problem
end

local function go_to(name, asked, _, mark)
  -- A name that was typed may be in any root.
  local arguments = mark and asked:with({ name = name, scope = mark.scope }) or { name = name }
  jump.by('ctx.mark.goto', arguments, { refused = with_hint })
end

local function remove(name, asked, _, mark)
  local outcome = 'Removed mark ' .. name .. request.UNDO
  if mark then
    return asked:run_in_task('ctx.mark.remove', { name = name, scope = mark.scope }, outcome)
  end
  request.run('ctx.mark.remove', { name = name }, outcome)
end

--- Splits "the total sum" into the name of a mark and what follows, since both may have spaces.
local function old_and_new(line)
  local old = ''
  for _, mark in ipairs(ctx.call(lists.marks.command)) do
    if vim.startswith(line .. ' ', mark.name .. ' ') and #mark.name > #old then
      old = mark.name
    end
  end
  if old == '' then
    error(('there is no mark called %s'):format(line), 0)
  end
  return old, line:sub(#old + 1):match('%S.*')
end

local function rename(line, asked, _, mark)
  local name, given = line, nil
  if not mark then
    name, given = old_and_new(line)
  end
  request.text_for('ctx.mark.rename', given, 'New name', function(to)
    local arguments = { name = name, to = to, scope = mark and mark.scope }
    asked:run_in_task('ctx.mark.rename', arguments, function(renamed)
      return with_replaced(('Renamed %s to %s'):format(name, renamed.name), renamed)
    end)
  end, name)
end

local go_to_slot = request.named(lists.slots, 'Go to', go_to)

return {
  ['mark set'] = {
    run = function(name, call)
      set('ctx.mark.set', { name = name, wholeFile = call.bang or nil }, 'Marked %s as %s')
    end,
  },
  ['mark goto'] = request.named(lists.marks, 'Go to', go_to),
  ['mark next'] = jump.step('ctx.mark.next', 'No other mark'),
  ['mark previous'] = jump.step('ctx.mark.previous', 'No other mark'),
  ['mark rename'] = request.named(lists.marks, 'Rename', rename),
  ['mark remove'] = request.named(lists.marks, 'Remove', remove),

  ['slot add'] = {
    bare = true,
    run = function()
      set('ctx.slot.add', nil, '%s is in slot %s')
    end,
  },
  ['slot here'] = {
    bare = true,
    run = function()
      set('ctx.slot.add', { wholeFile = false }, '%s is in slot %s')
    end,
  },
  ['slot goto'] = {
    counted = true,
    complete = lists.slots,
    run = function(name, call)
      go_to_slot.run(name or call.count and tostring(call.count), call)
    end,
  },
  ['slot edit'] = {
    bare = true,
    run = function()
      require('ctx-lsp.slots').edit()
    end,
  },
}
