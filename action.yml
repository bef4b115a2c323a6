name: claude-md-lsp
description: Review a change for what it does to Claude Code's instructions
branding: { icon: book-open, color: orange }

inputs:
  base:
    description: The branch or commit to compare with, or `none` to report every finding. The default is what the event changes
    default: ""
  path:
    description: The folder to check, in a checkout
    default: .
  fail-on:
    description: The lowest level that fails the job, `error` or `warning`
    default: error
  binary:
    description: A claude-md-lsp that is installed already. Without it, this version is built with cargo and cached
    default: ""

outputs:
  report:
    description: A Markdown file that says what the change does, for a comment. It is empty if nothing changes
    value: ${{ steps.review.outputs.report }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/source-hash.sh"'
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/claude-md-lsp/bin
        key: claude-md-lsp-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: inputs.binary == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/build.sh"'
    # At once, since a job that fails on a finding runs no later step.
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/claude-md-lsp/bin
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: history
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        BASE: ${{ inputs.base || github.base_ref || github.event.merge_group.base_sha }}
        BEFORE_PUSH: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: '"$GITHUB_ACTION_PATH/action/fetch-history.sh"'
    - id: review
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        BINARY: ${{ inputs.binary }}
        SINCE: ${{ steps.history.outputs.since }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: '"$GITHUB_ACTION_PATH/action/review.sh"'
