name: Bundle

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle needs a C library at least as new as its builder's, so this is the oldest runner.
          - { system: ubuntu-24.04, command: scripts/bundle }
          - { system: windows-latest, command: scripts\bundle.cmd }
          - { system: macos-latest, command: scripts/bundle }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install NSIS, for the installer
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Build and try the application
        run: ${{ matrix.command }}
      # The archive is uploaded, not the folder, whose links and permissions an upload would lose.
      - uses: actions/upload-artifact@v7
        with:
          name: logitlab-${{ matrix.system }}
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/*-setup.exe
          if-no-files-found: error
