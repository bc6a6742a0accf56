# Builds a wheel and an archive for each platform. A tag such as v0.2.0 also makes a draft release of them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # Slower to build than what `cargo install` makes, and a little quicker to run.
  CARGO_PROFILE_RELEASE_OPT_LEVEL: "3"
  CARGO_PROFILE_RELEASE_LTO: fat
  CARGO_PROFILE_RELEASE_CODEGEN_UNITS: "1"
  CARGO_TARGET_DIR: target

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build needs a C library as new as its builder's, so these are the oldest on offer.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal
          scripts/archive dist
          python -m pip install "maturin>=1.16,<2"
          maturin build --release --out dist
      - name: Run the main job from the wheel
        run: |
          python -m pip install dist/*.whl
          cd "$RUNNER_TEMP"
          ironhide test --reference safe --samples 1
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: dist/
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz *.whl >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." -- *.tar.gz *.whl SHA256SUMS
