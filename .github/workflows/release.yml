# A tag such as v0.1.0 makes a draft release. Started by hand, this only builds and tests. See docs/install.md.
name: Release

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
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest with WebKitGTK 4.1, since the package needs a C library as new as its builder's.
          - { os: ubuntu-22.04, installer: deb/*.deb }
          - { os: macos-15, installer: dmg/*.dmg }
          - { os: macos-15-intel, installer: dmg/*.dmg }
          - { os: windows-2025, installer: nsis/*.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile minimal --no-self-update && rustup default 1.95

      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: |
          id=$(cargo pkgid --package keylend)
          [ "$GITHUB_REF_NAME" = "v${id##*[#@]}" ] || { echo "::error::Cargo.toml says ${id##*[#@]}"; exit 1; }

      # First with no secrets about, because this step runs every dependency's build script.
      - name: Build the installer
        run: cargo xtask package

      - name: Sign and notarise for macOS
        if: runner.os == 'macOS'
        env:
          APPLE_CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          APPLE_CERTIFICATE_PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
          APPLE_SIGNING_IDENTITY: ${{ secrets.APPLE_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
        run: |
          if [ -z "$APPLE_CERTIFICATE" ]; then
            echo "::warning::There is no APPLE_CERTIFICATE, so the app is signed ad hoc and not notarised."
            exit 0
          fi
          # The bundler takes an empty variable for a given one.
          if [ -z "$APPLE_ID" ]; then
            echo "::warning::There is no APPLE_ID, so the app is not notarised."
            unset APPLE_ID APPLE_PASSWORD APPLE_TEAM_ID
          fi
          cargo xtask package --no-build

      - name: Sign for Windows
        if: runner.os == 'Windows'
        shell: pwsh
        env:
          WINDOWS_CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          if (-not $env:WINDOWS_CERTIFICATE) {
            Write-Output "::warning::There is no WINDOWS_CERTIFICATE, so the installer is not signed."
            exit 0
          }
          $file = Join-Path $env:RUNNER_TEMP certificate.pfx
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:WINDOWS_CERTIFICATE))
          $password = ConvertTo-SecureString $env:WINDOWS_CERTIFICATE_PASSWORD -AsPlainText -Force
          $certificate = Import-PfxCertificate $file Cert:\CurrentUser\My -Password $password | Where-Object HasPrivateKey
          Remove-Item $file
          $config = Join-Path $env:RUNNER_TEMP signing.json
          @{ bundle = @{ windows = @{ certificateThumbprint = $certificate.Thumbprint } } } |
            ConvertTo-Json -Depth 3 | Set-Content $config
          cargo xtask package --no-build --config $config

      - name: Install a desktop for the smoke test
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes xvfb dbus openbox xdotool
      - name: Install, use, update and remove it
        run: node tests/installed/smoke.mjs target/release/bundle/${{ matrix.installer }}

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/release/bundle/${{ matrix.installer }}
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum Keylend* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "Keylend ${GITHUB_REF_NAME#v}" \
            --generate-notes Keylend* SHA256SUMS
