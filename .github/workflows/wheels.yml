# Builds the wheels for x86-64 and Arm when a version is tagged, and keeps them as artifacts.
# It passes actionlint, but has never yet been run.
name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    container:
      image: debian:12
      options: --privileged # scripts/test-wheel mounts /proc in its own root
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates curl debootstrap git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/wheel dist
      - run: scripts/test-wheel dist/*.whl bookworm
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: dist/*.whl
