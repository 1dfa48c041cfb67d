-- Values.
local lists = require('ctx-lsp.lists')
local pages = require('ctx-lsp.pages')
local request = require('ctx-lsp.request')

local SCOPES = { 'window', 'task', 'project', 'global' }

--- Splits off a leading `--task`, `--global` and so on.
local function scoped(line)
  local scope, rest = (line or ''):match('^%-%-(%a+)%s*(.*)')
  if vim.list_contains(SCOPES, scope) then
    return scope, rest
  end
  return nil, line or ''
end

local function unset(item, asked)
  asked:run_in_task('ctx.value.unset', { key = item.key, scope = item.scope }, 'Unset ' .. item.key)
end

return {
  ['value list'] = request.plain('ctx.value.list', function(values)
    if #values == 0 then
      return 'No values yet'
    end
    pages.show('values', '- ' .. table.concat(vim.tbl_map(lists.values.describe, values), '\n- '))
  end),
  ['value get'] = request.named(lists.values, 'Show', function(line, asked)
    local scope, key = scoped(line)
    asked:run('ctx.value.get', { key = key, scope = scope }, function(found)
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
      request.run('ctx.value.set', arguments, ('Set %s (%s)'):format(key, arguments.scope))
    end,
  },
  ['value unset'] = {
    complete = lists.values,
    run = function(line)
      if not line then
        return request.pick(lists.values, 'Unset', unset)
      end
      local scope, key = scoped(line)
      unset({ key = key, scope = scope or 'project' }, request.here())
    end,
  },
}
