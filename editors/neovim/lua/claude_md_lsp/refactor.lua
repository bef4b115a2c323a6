--- The commands that the server's code actions have the editor run.
local M = {}

--- Writes the buffer that has gained text before the one that has lost it, so that the text is always in a saved file.
---@param command lsp.Command
function M.save_together(command)
  local files = command.arguments[1] --[[@as { from: string, to: string }]]
  local gainer = vim.uri_to_bufnr(files.to)
  vim.api.nvim_create_autocmd('BufWritePre', {
    buffer = vim.uri_to_bufnr(files.from),
    nested = true,
    callback = function()
      if vim.api.nvim_buf_is_loaded(gainer) then
        vim.api.nvim_buf_call(gainer, function()
          vim.cmd('update ++p')
        end)
      end
      -- A true result deletes this autocommand. After an error it stays, and so does the old file.
      return true
    end,
  })
end

--- Asks for patterns, and again for as long as the server refuses them.
---@param command lsp.Command
---@param context { client_id: integer }
function M.choose_paths(command, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local question = command.arguments[1] --[[@as { title: string }]]

  ---@param name string
  ---@param typed string
  ---@return table
  local function ask(name, typed)
    local params = { command = 'claude-md-lsp.' .. name, arguments = { question, typed } }
    local response = client:request_sync('workspace/executeCommand', params, 30000)
    return response and response.result or { refusal = 'claude-md-lsp did not answer.' }
  end

  ---@param label string
  ---@param default string
  local function prompt(label, default)
    vim.ui.input({ prompt = label .. ' Patterns: ', default = default, completion = 'dir' }, function(typed)
      if not typed or vim.trim(typed) == '' then
        return
      end
      local preview = ask('previewPaths', typed)
      local answer = preview.refusal and preview or ask('editForPaths', typed)
      if answer.refusal then
        return prompt(answer.refusal, typed)
      end
      vim.lsp.util.apply_workspace_edit(answer.edit, client.offset_encoding)
      if type(answer.command) == 'table' then
        M.save_together(answer.command)
      end
      vim.notify(table.concat({ preview.message, unpack(answer.notes) }, '\n'))
    end)
  end
  prompt(question.title .. '.', '')
end

return M
