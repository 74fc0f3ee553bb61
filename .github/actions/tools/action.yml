name: Tools
description: Installs Node, and the Rust that RUSTUP_TOOLCHAIN names. The launchers see to the rest.

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 22
    - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      shell: bash
