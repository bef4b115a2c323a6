name: Release

# A tag builds everything and drafts a release. A run by hand only builds.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    name: The tag names the version
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - if: github.ref_type == 'tag'
        run: |
          version=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag must be v$version, as Cargo.toml has it." && exit 1
          fi

  test:
    uses: ./.github/workflows/test.yml

  musl-speed:
    name: The static Linux build is about as fast as the usual one
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          rustup target add x86_64-unknown-linux-musl
          cargo build --release --locked
          cargo build --release --locked --target x86_64-unknown-linux-musl
          python3 benches/compare.py --at-most 1.25 \
            target/release/claude-md-lsp target/x86_64-unknown-linux-musl/release/claude-md-lsp |
            tee -a "$GITHUB_STEP_SUMMARY"

  build:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, vscode: linux-x64 alpine-x64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, vscode: linux-arm64 alpine-arm64 }
          - { os: macos-15, target: x86_64-apple-darwin, vscode: darwin-x64 }
          - { os: macos-15, target: aarch64-apple-darwin, vscode: darwin-arm64 }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, vscode: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: claude-md-lsp${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with: { node-version: 24 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - name: Wheel
        run: |
          rustup target add "$TARGET"
          pip install 'maturin>=1.9,<2'
          # A static binary runs on every Linux, so its wheel has the tags of both kinds.
          tags=()
          if [ "$RUNNER_OS" = Linux ]; then tags=(--compatibility manylinux_2_17 musllinux_1_1); fi
          maturin build --release --target "$TARGET" --out dist ${tags[@]+"${tags[@]}"}
      - name: The Windows binary needs no C runtime
        if: runner.os == 'Windows'
        run: if grep -qai vcruntime140.dll "target/$TARGET/release/$BINARY"; then exit 1; fi
      - name: Archive
        run: |
          cp "target/$TARGET/release/$BINARY" .
          tar -czf "dist/claude-md-lsp-$TARGET.tar.gz" "$BINARY" LICENSE README.md
      - name: VS Code extension
        working-directory: editors/vscode
        env:
          PLATFORMS: ${{ matrix.vscode }}
        run: |
          npm ci
          for platform in $PLATFORMS; do node package.mjs "$platform" "../../$BINARY"; done
          mv ./*.vsix ../../dist/
      - name: npm package
        env:
          PLATFORMS: ${{ matrix.vscode }}
        run: |
          python npm/pack.py dist "${PLATFORMS%% *}=$BINARY"
          # One job keeps the launcher's package, which is the same for all.
          if [ "$TARGET" != x86_64-unknown-linux-musl ]; then rm dist/claude-md-lsp-[0-9]*.tgz; fi
      - uses: actions/upload-artifact@v6
        with: { name: "${{ matrix.target }}", path: dist }

  draft:
    if: github.ref_type == 'tag'
    needs: [test, musl-speed, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with: { path: dist, merge-multiple: true }
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          (cd dist && sha256sum -- *) >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/* SHA256SUMS
