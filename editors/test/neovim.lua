-- editors/test.sh runs this in the workspace.
vim.opt.rtp:prepend(vim.env.EDITORS .. '/neovim')
vim.cmd('filetype plugin on')
vim.opt.shortmess:append('WF')
vim.cmd.runtime('plugin/claude_md_lsp.lua')
vim.lsp.enable('claude_md_lsp')

local function wait(what, holds)
  assert(vim.wait(10000, holds, 20), 'timed out: ' .. what)
  io.write('ok ', what, '\n')
end

local function shows(buffer, text)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n'):find(text, 1, true) ~= nil
end

local function open(name, line, column)
  vim.cmd.edit(vim.fn.fnameescape(name))
  vim.api.nvim_win_set_cursor(0, { line, column })
end

local function is_attached()
  return #vim.lsp.get_clients({ bufnr = 0 }) == 1
end

vim.fn.mkdir(vim.env.HOME .. '/.claude')
open(vim.env.HOME .. '/notes.md', 1, 0)
assert(#vim.lsp.get_clients({ _uninitialized = true }) == 0, 'it started outside a project')

open('src/api/users.ts', 1, 0)
vim.cmd.ClaudeContext()
wait(':ClaudeContext in a source file', function()
  return vim.bo.buftype == 'quickfix' and shows(0, 'for this file, matches src/**') and shows(0, 'docs/guide.md')
end)
assert(shows(0, 'offered at launch: skill release'), 'the skill is not listed')
vim.cmd.lclose()

open('.claude/rules/api.md', 3, 7)
wait('attaches to a rule', is_attached)
vim.lsp.buf.hover()
wait('the hover in a rule', function()
  local float = vim.b.lsp_floating_preview
  return float ~= nil and shows(vim.api.nvim_win_get_buf(float), 'write `/src/**` for the top one only')
end)
assert(#vim.lsp.get_clients() == 1, 'a second server started')

open('CLAUDE.md', 3, 7)
wait('a diagnostic', function()
  return is_attached() and (vim.diagnostic.get(0)[1] or {}).code == 'unresolved-import'
end)
vim.lsp.buf.definition()
wait('definition', function()
  return vim.api.nvim_get_current_line() == 'Keep handlers small.'
end)

open('CLAUDE.md', 5, 3)
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred == true
  end,
})
wait('a fix', function()
  return shows(0, '@docs/setup.md') and #vim.diagnostic.get(0) == 0
end)

vim.api.nvim_buf_set_lines(0, 5, 6, false, { '@docs/dep' })
local at = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 5, character = 9 } }
local client = vim.lsp.get_clients()[1]
local item = client:request_sync('textDocument/completion', at, 10000, vim.api.nvim_get_current_buf()).result.items[1]
vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
wait('completion', function()
  return shows(0, '@docs/deploy.md')
end)

vim.api.nvim_win_set_cursor(0, { 3, 7 })
vim.lsp.buf.rename('docs/hand book.md')
wait('rename', function()
  return shows(0, 'See @docs/hand\\ book.md here') and vim.uv.fs_stat('docs/hand book.md') ~= nil
end)

os.remove('docs/deploy.md')
wait('a file deleted outside the editor', function()
  local found = vim.diagnostic.get(0)
  return #found == 1 and found[1].lnum == 5
end)

local instructions = vim.api.nvim_get_current_buf()
vim.fn.writefile({ 'saved' }, 'src/api/users.ts')
vim.api.nvim_buf_set_lines(instructions, 0, -1, false, { '@src/api/users.ts' })
vim.cmd('hide edit src/api/users.ts')
local function hover_shows(text)
  local import = { textDocument = at.textDocument, position = { line = 0, character = 3 } }
  local response = client:request_sync('textDocument/hover', import, 10000, instructions)
  return vim.inspect(response):find(text, 1, true) ~= nil
end
for _, text in ipairs({ 'first draft', 'second draft' }) do
  vim.api.nvim_buf_set_lines(0, 0, -1, false, { text })
  wait('the ' .. text .. ' of an imported source file', function()
    return hover_shows(text)
  end)
end
assert(not is_attached(), 'it attached to a source file')
vim.cmd('bdelete!')
wait('its saved text, once it is closed', function()
  return hover_shows('saved')
end)

vim.fn.writefile({ 'Then /release.' }, 'src/ui/CLAUDE.md')
open('.claude/commands/ship.md', 1, 6)
wait('attaches to a command', is_attached)
local command = vim.api.nvim_get_current_buf()
vim.lsp.buf.definition()
wait("a skill's definition", function()
  return shows(0, 'Tag the commit.') and is_attached()
end)

---@param method string
---@param line integer
---@param character integer
---@return string
local function answer(method, line, character)
  local position = { line = line, character = character }
  local params = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = position }
  params.context = method == 'references' and { includeDeclaration = false } or nil
  return vim.inspect(client:request_sync('textDocument/' .. method, params, 10000, vim.api.nvim_get_current_buf()))
end
wait("a skill's lens", function()
  return answer('codeLens', 0, 0):find('Skill /release: offered at launch', 1, true) ~= nil
end)
wait("a skill's references, in other folders too", function()
  local found = answer('references', 1, 8)
  return found:find('commands/ship.md', 1, true) ~= nil and found:find('src/ui/CLAUDE.md', 1, true) ~= nil
end)
vim.api.nvim_buf_set_lines(0, 3, 3, false, { 'allowed_tools: Read' })
wait("a skill's diagnostic, and completion of its key", function()
  local is_reported = (vim.diagnostic.get(0)[1] or {}).code == 'ignored-key'
  return is_reported and answer('completion', 3, 5):find('allowed-tools', 1, true) ~= nil
end)

vim.api.nvim_win_set_cursor(0, { 2, 8 })
vim.lsp.buf.rename('publish')
wait("a skill's rename", function()
  local is_moved = vim.uv.fs_stat('.claude/skills/publish/SKILL.md') and not vim.uv.fs_stat('.claude/skills/release')
  return is_moved == true and shows(0, 'name: publish') and shows(command, 'Run /publish now.')
end)

open('src/api/users.ts', 1, 0)
vim.cmd.ClaudeText()
wait('the text that Claude gets', function()
  return shows(0, '==> .claude/rules/api.md (on read) <==') and not vim.bo.modifiable
end)
vim.api.nvim_buf_set_lines(instructions, 0, 0, false, { 'Not yet saved.' })
wait('an unsaved edit in that text', function()
  return shows(0, 'Not yet saved.')
end)
vim.cmd.close()

vim.fn.mkdir('kit/.claude-plugin', 'p')
vim.fn.writefile({ '{ "name": "kit" }' }, 'kit/.claude-plugin/plugin.json')
open('kit/.claude-plugin/plugin.json', 1, 0)
vim.api.nvim_buf_set_lines(0, 0, -1, false, { '{ "name": "kit", "skills": "skills/" }' })
wait("a diagnostic in a plugin's unsaved manifest", function()
  return (vim.diagnostic.get(0)[1] or {}).code == 'invalid-plugin'
end)

---@param title string
local function pick(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find(title, 1, true) ~= nil
    end,
  })
end

local function saved(name)
  return vim.uv.fs_stat(name) and table.concat(vim.fn.readfile(name), '\n') or ''
end

open('CLAUDE.md', 1, 0)
local sections = { '# Shop', '## Views', 'One view a file.', '## Routes', 'Nouns only.', '## Style', 'Tabs.' }
vim.api.nvim_buf_set_lines(0, 0, -1, false, sections)
vim.api.nvim_win_set_cursor(0, { 2, 0 })
pick('that I choose')
vim.api.nvim_input('src/iu/**<CR><C-u>src/ui/**<CR>')
wait('a prompt for the scope of a section, which asks again after a slip', function()
  return not shows(0, 'One view a file.')
end)
vim.cmd('silent write')
assert(saved('.claude/rules/views.md'):find('"src/ui/%*%*".*One view a file'), ':w left the text in no saved file')

vim.api.nvim_win_set_cursor(0, { 2, 0 })
pick('the end of `.claude/rules/api.md`')
wait('a move into a rule that exists', function()
  return not shows(0, 'Nouns only.')
end)
vim.cmd('silent write')
assert(saved('.claude/rules/api.md'):find('Nouns only'), ':w left the text in no saved file')

vim.fn.writefile({ 'No default exports.' }, '.claude/rules/exports.md')
open('.claude/rules/exports.md', 1, 0)
wait('attaches to a new rule', is_attached)
pick('Give this rule a scope')
vim.api.nvim_input('*.ts<CR>')
wait('a prompt for the scope of a rule', function()
  return shows(0, '"*.ts"')
end)

vim.lsp.config('claude_md_lsp', { cmd = { 'no-such-binary' } })
vim.cmd('silent checkhealth claude_md_lsp')
wait(':checkhealth finds a missing binary', function()
  return shows(0, '`no-such-binary` was not found')
end)
