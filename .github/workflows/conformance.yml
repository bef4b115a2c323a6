name: Conformance

# Fails when the latest Claude Code loads, offers or runs something that the recordings or the model do not.
on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:
    inputs:
      release:
        description: A version of Claude Code on npm
        default: latest

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-24.04
    env:
      RELEASE: ${{ inputs.release || 'latest' }}
    steps:
      - uses: actions/checkout@v6
      - name: Allow the empty network namespace that Claude Code runs in
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo build --release --locked
      - name: Recorded cases, of every folder
        run: |
          python3 tests/conformance/record.py --release "$RELEASE"
          python3 tests/conformance/settings.py --release "$RELEASE"
      - name: Fresh random projects
        if: ${{ !cancelled() }}
        run: python3 tests/conformance/differ.py --release "$RELEASE" --seed "${GITHUB_RUN_NUMBER}000000" --count 300
      - if: failure()
        uses: actions/upload-artifact@v6
        with: { name: differences, path: target/differences, if-no-files-found: ignore }
