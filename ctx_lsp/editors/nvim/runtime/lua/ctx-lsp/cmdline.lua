-- Reads and completes the `:Ctx` command line.
local commands = require('ctx-lsp.commands')
local ctx = require('ctx-lsp')
local ui = require('ctx-lsp.ui')

local M = {}

local COMPLETION_TIMEOUT = 500

local function first_word(text)
  return text:match('^%s*(%S*)%s*(.*)')
end

--- The words that can follow `prefix` in a command's name.
local function words_after(prefix)
  local words = {}
  for name in pairs(commands.all) do
    if vim.startswith(name, prefix) then
      words[first_word(name:sub(#prefix + 1))] = true
    end
  end
  return vim.fn.sort(vim.tbl_keys(words))
end

---@return string? name
---@return string rest
local function parse(line)
  local noun, rest = first_word(line)
  local verb, after_verb = first_word(rest)
  if commands.all[noun .. ' ' .. verb] then
    return noun .. ' ' .. verb, after_verb
  elseif commands.all[noun] then
    return noun, rest
  end
  return commands.default_verbs[noun] and noun .. ' ' .. commands.default_verbs[noun], rest
end

local function execute(line, call)
  local name, rest = parse(line)
  local command, noun = commands.all[name], first_word(line)
  if command and call.count and not command.counted then
    error((':Ctx %s takes no count'):format(name), 0)
  elseif command and not (command.bare and rest ~= '') then
    return command.run(rest ~= '' and rest or nil, call)
  end
  local verbs = words_after(noun .. ' ')
  if command and vim.startswith(line, name) then
    error((':Ctx %s takes no argument'):format(name), 0)
  elseif #verbs > 0 then
    error(('usage: :Ctx %s %s'):format(noun, table.concat(verbs, '|')), 0)
  end
  error(('no command "%s"; see :help :Ctx'):format(noun), 0)
end

---@param count? integer 0 for none.
function M.execute(line, bang, count)
  line = vim.trim(line)
  if line == '' then
    return ui.pick('Ctx', vim.fn.sort(vim.tbl_keys(commands.all)), tostring, M.execute)
  end
  local call = { bang = bang or false, count = count ~= 0 and count or nil }
  local done, problem = pcall(execute, line, call)
  if not done then
    ui.warn(problem)
  end
end

local function names(list)
  if list.names then
    return list.names()
  end
  local listed, items = pcall(ctx.call, list.command, list.arguments, COMPLETION_TIMEOUT)
  items = listed and items or {}
  items = list.keep and vim.tbl_filter(list.keep, items) or items
  items[#items + 1] = list.extra
  return vim.tbl_map(function(item)
    return item[list.key]
  end, items)
end

function M.complete(before_cursor)
  local line = before_cursor:match('Ctx!?%s+(.*)') or ''
  local finished, partial = line:match('^(.-)(%S*)$')
  local name, rest = parse(finished)
  local candidates = words_after(finished:gsub('%s+', ' '))
  if name and commands.all[name].complete then
    -- Neovim replaces only the last word, and a name may have several.
    for _, candidate in ipairs(names(commands.all[name].complete)) do
      if vim.startswith(candidate, rest) then
        table.insert(candidates, candidate:sub(#rest + 1))
      end
    end
  end
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, partial)
  end, candidates)
end

return M
