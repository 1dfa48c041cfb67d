-- Runs server commands for the user: says how they went, and asks for what they need.
local buffers = require('ctx-lsp.buffers')
local ctx = require('ctx-lsp')
local folders = require('ctx-lsp.folders')
local picker = require('ctx-lsp.picker')
local ui = require('ctx-lsp.ui')

local M = {}

M.UNDO = '; :Ctx trash restore brings it back'

--- `outcome` is what to say on success, or a function of the result that may return that.
function M.run(command, arguments, outcome)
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

local function current_project()
  local roots = vim.tbl_map(function(folder)
    return vim.uri_to_fname(folder.uri)
  end, folders.list())
  local root = folders.around(vim.api.nvim_buf_get_name(0), roots)
  return folders.implied() or vim.uri_from_fname(root or roots[1])
end

--- The project and the task that a question is asked in. By the time of its answer the user may
--- be in another project, and a checkout may have switched task.
---@class ctx.Asked
---@field project string
---@field status table? Known before the reply to any command that was run through it.
local Asked = {}
Asked.__index = Asked

---@param known? fun(asked: ctx.Asked) Called once its status is known.
---@return ctx.Asked
function M.here(known)
  local asked = setmetatable({ project = current_project() }, Asked)
  ctx.run('ctx.status', { project = asked.project }, function(problem, now)
    asked.status = now
    if known and problem then
      ui.warn(problem)
    elseif known then
      known(asked)
    end
  end)
  return asked
end

function Asked:with(arguments)
  return vim.tbl_extend('keep', arguments or {}, { project = self.project })
end

function Asked:run(command, arguments, outcome)
  M.run(command, self:with(arguments), outcome)
end

--- For a command that names something of the task's, such as a slot.
function Asked:in_task(arguments)
  return vim.tbl_extend('keep', self:with(arguments), { ifTask = self.status and self.status.task })
end

function Asked:run_in_task(command, arguments, outcome)
  M.run(command, self:in_task(arguments), outcome)
end

--- Passes on `given`, or else what the user types. Nobody is asked for a text that `command`
--- would then refuse.
---@param answered fun(text: string, asked: ctx.Asked)
function M.text_for(command, given, prompt, answered, default)
  if given then
    return answered(given, M.here())
  end
  M.here(function(asked)
    if vim.list_contains(asked.status.refused or {}, command) then
      return ui.warn(('the mode %s does not allow %s'):format(asked.status.mode, command))
    end
    ui.ask(nil, prompt, function(text)
      answered(text, asked)
    end, default)
  end)
end

--- Passes on the items of one of lists.lua.
function M.items(list, asked, done)
  buffers.refresh() -- As for a jump.
  asked:run(list.command, list.arguments, function(items)
    items = list.keep and vim.tbl_filter(list.keep, items) or items
    items[#items + 1] = list.extra
    if #items == 0 then
      return list.empty or ('No %ss yet'):format(list.noun)
    end
    done(items)
  end)
end

---@param chosen fun(item: table, asked: ctx.Asked)
function M.pick(list, verb, chosen)
  local asked = M.here()
  M.items(list, asked, function(items)
    picker.open({
      prompt = verb .. ' ' .. list.noun,
      list = list,
      items = items,
      chosen = function(item)
        chosen(item, asked)
      end,
    })
  end)
end

function M.confirm(question, bang, act)
  if bang or vim.fn.confirm(ui.plain(question), '&Yes\n&No', 2) == 1 then
    act()
  end
end

function M.number(text, usage)
  return tonumber(text or '') or error('usage: :Ctx ' .. usage, 0)
end

--- A `:Ctx` command on one of a list's items, which is picked unless it was named.
---@param act fun(name: string, asked: ctx.Asked, call: ctx.Call, item: table?)
---@return ctx.Command
function M.named(list, verb, act)
  return {
    complete = list,
    run = function(name, call)
      if name then
        return act(name, M.here(), call)
      end
      M.pick(list, verb, function(item, asked)
        act(item[list.key], asked, call, item)
      end)
    end,
  }
end

--- A `:Ctx` command on an item that has no name to type.
---@return ctx.Command
function M.picked(list, verb, act)
  return {
    bare = true,
    run = function()
      M.pick(list, verb, act)
    end,
  }
end

--- A `:Ctx` command that needs nothing.
---@return ctx.Command
function M.plain(command, outcome)
  return {
    bare = true,
    run = function()
      M.run(command, nil, outcome)
    end,
  }
end

return M
