-- Has the server move the cursor, and says where that led.
local buffers = require('ctx-lsp.buffers')
local ctx = require('ctx-lsp')
local ui = require('ctx-lsp.ui')

local M = {}

local function is_warned_of(place)
  return place.name and (place.status == 'gone' or place.status == 'missing')
end

---@param words? {nowhere: string?, refused: (fun(problem: string): string)?}
---@param arrived? fun()
function M.by(command, arguments, words, arrived)
  words = words or {}
  buffers.refresh() -- The server looks places up in our buffers, so they must not be stale.
  ctx.run(command, arguments, function(problem, place)
    if problem then
      ui.warn(words.refused and words.refused(problem) or problem)
    elseif not place then
      ui.say(words.nowhere)
    elseif not is_warned_of(place) then -- By the server. A second line would ask for Enter.
      ui.say((place.name and place.name .. '  ' or '') .. ui.where(place))
    end
    if place and arrived then
      arrived()
    end
  end)
end

function M.to(place)
  M.by('ctx.goto', { uri = place.uri, position = place.position, task = place.task })
end

--- A `:Ctx` command that goes [count] steps.
---@return ctx.Command
function M.step(command, nowhere)
  return {
    bare = true,
    counted = true,
    run = function(_, call)
      M.by(command, { count = call.count }, { nowhere = nowhere })
    end,
  }
end

return M
