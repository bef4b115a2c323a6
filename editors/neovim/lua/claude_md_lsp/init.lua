local M = {}

local NAME = 'claude_md_lsp'

---@class claude_md_lsp.Loaded
---@field path string
---@field lines integer
---@field tokens integer
---@field pattern? string
---@field imported_by? string

---@class claude_md_lsp.Offered
---@field kind string
---@field name string
---@field path string
---@field tokens integer
---@field over_budget boolean

---@class claude_md_lsp.Context
---@field launch claude_md_lsp.Loaded[]
---@field on_read claude_md_lsp.Loaded[]
---@field not_loaded { path: string, message: string }[]
---@field offered claude_md_lsp.Offered[]
---@field offered_on_read claude_md_lsp.Offered[]
---@field not_offered { path: string, message: string }[]

---@param path string
---@return string
local function short(path)
  return vim.fn.fnamemodify(path, ':~:.')
end

---@param context claude_md_lsp.Context
---@param file string
local function show(context, file)
  ---@type vim.quickfix.entry[]
  local items = {}
  local tokens = 0
  for _, group in ipairs({ { 'at launch', context.launch }, { 'for this file', context.on_read } }) do
    for _, entry in ipairs(group[2]) do
      local why = entry.pattern and (', matches ' .. entry.pattern)
        or entry.imported_by and (', imported by ' .. short(entry.imported_by))
        or ''
      local size = ('%d line%s, ~%d tokens'):format(entry.lines, entry.lines == 1 and '' or 's', entry.tokens)
      table.insert(items, { filename = entry.path, lnum = 1, text = ('%s%s (%s)'):format(group[1], why, size) })
      tokens = tokens + entry.tokens
    end
  end
  local files = #items
  for _, group in ipairs({ { 'at launch', context.offered }, { 'for this file', context.offered_on_read } }) do
    for _, entry in ipairs(group[2]) do
      local cut = entry.over_budget and ', name only: over the budget' or ''
      local text = ('offered %s: %s %s (~%d tokens%s)'):format(group[1], entry.kind, entry.name, entry.tokens, cut)
      table.insert(items, { filename = entry.path, lnum = 1, text = text })
      tokens = tokens + entry.tokens
    end
  end
  local title = ('Claude Code loads %d instruction file(s), ~%d tokens, for %s'):format(files, tokens, short(file))
  for _, entry in ipairs(context.not_loaded) do
    table.insert(items, { filename = entry.path, lnum = 1, text = 'not loaded: ' .. entry.message })
  end
  for _, entry in ipairs(context.not_offered) do
    table.insert(items, { filename = entry.path, lnum = 1, text = 'not offered: ' .. entry.message })
  end
  if #items == 0 then
    return vim.notify(title)
  end
  vim.fn.setloclist(0, {}, ' ', { title = title, items = items })
  vim.cmd.lopen()
end

--- Any running server can answer for any file. The server does not attach to source files, so one may have to start.
---@return vim.lsp.Client?
local function client()
  local running = vim.lsp.get_clients({ name = NAME })[1]
  if running then
    return running
  end
  local root = vim.fs.root(0, '.git') or vim.fn.getcwd()
  local id = vim.lsp.start(vim.tbl_extend('force', vim.lsp.config[NAME], { root_dir = root }), { attach = false })
  local started = id and vim.lsp.get_client_by_id(id) or nil
  local is_ready = started ~= nil and vim.wait(5000, function()
    return started.initialized == true
  end, 10)
  return is_ready and started or nil
end

---@param command string
---@param file string
---@param on_answer fun(answer: any)
local function ask(command, file, on_answer)
  local server = client()
  if not server then
    return vim.notify('claude-md-lsp did not start. See :checkhealth claude_md_lsp', vim.log.levels.ERROR)
  end
  local params = { command = 'claude-md-lsp.' .. command, arguments = { vim.uri_from_fname(file) } }
  server:request('workspace/executeCommand', params, function(failure, answer)
    if failure then
      return vim.notify(failure.message, vim.log.levels.ERROR)
    end
    on_answer(answer)
  end)
end

---@return string?
local function current_file()
  local file = vim.api.nvim_buf_get_name(0)
  if file ~= '' and vim.bo.buftype == '' then
    return file
  end
  vim.notify('This buffer has no file.', vim.log.levels.WARN)
end

--- Lists the instruction files of the current buffer in the location list.
function M.context()
  local file = current_file()
  if file then
    ask('context', file, function(context)
      show(context, file)
    end)
  end
end

--- Shows what Claude gets for the current buffer, in a read-only one that follows unsaved edits.
function M.text()
  local file = current_file()
  if not file then
    return
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].syntax = 'markdown'
  vim.bo[buffer].modifiable = false
  ---@param text string?
  local function fill(text)
    if text and vim.api.nvim_buf_is_valid(buffer) then
      vim.bo[buffer].modifiable = true
      vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, '\r?\n'))
      vim.bo[buffer].modifiable = false
    end
  end
  ask('text', file, fill)
  vim.api.nvim_open_win(buffer, true, { vertical = true })
  vim.api.nvim_create_autocmd('User', {
    pattern = 'ClaudeContextChanged',
    callback = function()
      -- A true result deletes this autocommand.
      return not vim.api.nvim_buf_is_valid(buffer) or ask('text', file, fill)
    end,
  })
end

return M
