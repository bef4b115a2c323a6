---@brief
---
--- A language server for Claude Code's instruction files: `CLAUDE.md`, its imports, rules, skills, commands and subagents.
---
--- It starts in projects that have such files, and for your own under `~/.claude`.

local MARKERS = { 'CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', '.claude', '.claude-plugin', 'claude.md', 'Claude.md' }

--- The project of a file, if that has instruction files at or above the file.
---@param path string
---@return string?
local function project_of(path)
  local home = vim.fs.normalize(vim.uv.os_homedir() or '')
  local own = vim.fs.normalize(vim.env.CLAUDE_CONFIG_DIR or (home .. '/.claude'))
  if vim.fs.relpath(own, path) then
    return vim.fs.root(vim.fn.getcwd(), '.git') or own
  end
  local repository = vim.fs.root(path, '.git')
  local top = vim.list_contains(MARKERS, vim.fs.basename(path)) and vim.fs.dirname(path) or nil
  for folder in vim.fs.parents(path) do
    -- The home folder always has a `.claude`, and is no project.
    if folder == home and folder ~= repository then
      break
    end
    for _, marker in ipairs(MARKERS) do
      top = vim.uv.fs_lstat(folder .. '/' .. marker) and folder or top
    end
    if folder == repository then
      break
    end
  end
  return top and (repository or top)
end

---@type vim.lsp.Config
return {
  cmd = { 'claude-md-lsp' },
  filetypes = { 'markdown', 'json', 'jsonc', 'toml' },
  init_options = {
    contextNotifications = true,
    importNotifications = true,
    commands = { 'claudeMdLsp.choosePaths', 'claudeMdLsp.saveTogether' },
  },
  commands = {
    ['claudeMdLsp.choosePaths'] = require('claude_md_lsp.refactor').choose_paths,
    ['claudeMdLsp.saveTogether'] = require('claude_md_lsp.refactor').save_together,
  },
  handlers = {
    ['claude-md-lsp/didChangeContext'] = function()
      vim.api.nvim_exec_autocmds('User', { pattern = 'ClaudeContextChanged', modeline = false })
    end,
    ---@param params { uris: string[] }
    ---@param context lsp.HandlerContext
    ['claude-md-lsp/didChangeImports'] = function(_, params, context)
      local client = vim.lsp.get_client_by_id(context.client_id)
      if client then
        require('claude_md_lsp.imports').follow(client, params.uris)
      end
    end,
  },
  root_dir = function(buffer, on_dir)
    local path = vim.fs.normalize(vim.api.nvim_buf_get_name(buffer))
    local is_ours = vim.bo[buffer].filetype == 'markdown'
      or path:match('/%.claude/settings[.%a]*%.json$')
      or path:match('/%.claude%-plugin/[^/]*%.json$')
      or path:match('/hooks/[^/]*%.json$')
      or vim.fs.basename(path) == '.claude-md-lsp.toml'
    local root = is_ours and path ~= '' and not path:match('^%w+://') and project_of(path)
    if root then
      on_dir(root)
    end
  end,
}
