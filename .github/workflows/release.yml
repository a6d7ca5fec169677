name: Release builds
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: |
          ./dev package
          sudo apt-get install -y ./dist/*.deb
          salesdeck demo --screenshot demo.png
      - if: runner.os != 'Linux'
        run: |
          uv venv
          uv pip install --constraints constraints.txt --editable ".[oracle,postgresql]" --group package
          uv run --no-sync python packaging/build.py
      - if: runner.os == 'Windows'
        run: |
          Start-Process -Wait (Get-Item dist\*-setup.exe) /VERYSILENT, /ALLUSERS
          & "$env:ProgramFiles\Salesdeck\salesdeck.exe" demo --screenshot demo.png
      - if: runner.os == 'macOS'
        run: dist/Salesdeck.app/Contents/MacOS/salesdeck demo --screenshot demo.png
      - run: test -s demo.png
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: |
            demo.png
            dist/*.deb
            dist/*.dmg
            dist/*-setup.exe
