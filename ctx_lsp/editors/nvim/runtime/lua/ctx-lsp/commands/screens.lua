-- Restoring, displaced screens and snapshots.
local buffers = require('ctx-lsp.buffers')
local lists = require('ctx-lsp.lists')
local request = require('ctx-lsp.request')
local ui = require('ctx-lsp.ui')

local function restore(arguments)
  buffers.refresh()
  request.run('ctx.restore', arguments, function(result)
    local missing = #result.missing > 0 and ('; %d missing'):format(#result.missing) or ''
    if #result.opened == 0 then
      return 'Nothing to restore' .. missing
    end
    return 'Restored ' .. ui.count(#result.opened, 'file') .. missing
  end)
end

return {
  ['restore'] = {
    complete = lists.snapshots,
    run = function(snapshot)
      restore({ snapshot = snapshot })
    end,
  },
  ['screen'] = request.picked(lists.screens, 'Restore', function(screen, asked)
    restore(asked:with({ screen = screen.id }))
  end),
  ['snapshot save'] = {
    run = function(name)
      request.run('ctx.snapshot.save', { name = name }, function(snapshot)
        local undo = snapshot.replaced and '; :Ctx trash restore brings back the old one' or ''
        return 'Saved snapshot ' .. snapshot.name .. undo
      end)
    end,
  },
  ['snapshot restore'] = request.named(lists.snapshots, 'Restore', function(name, asked)
    restore(asked:with({ snapshot = name }))
  end),
  ['snapshot remove'] = request.named(lists.snapshots, 'Remove', function(name, asked)
    local outcome = 'Removed snapshot ' .. name .. request.UNDO
    asked:run_in_task('ctx.snapshot.remove', { name = name }, outcome)
  end),
}
