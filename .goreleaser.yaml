version: 2
project_name: panetalk

before:
  hooks:
    - go run -tags release ./cmd/panetalk .release

# An archive is laid out like a prefix, so its install.sh has nothing to build.
builds:
  - &binary
    id: panetalk
    main: ./cmd/panetalk
    binary: bin/panetalk
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X main.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - {<<: *binary, id: resolve, main: ./cmd/resolve, binary: bin/resolve}
  - {<<: *binary, id: guard, main: ./cmd/guard, binary: libexec/panetalk/guard}
  - {<<: *binary, id: panetalk-mcp, main: ./cmd/panetalk-mcp, binary: libexec/panetalk/panetalk-mcp}
  - {<<: *binary, id: panetalk-watch, main: ./cmd/panetalk-watch, binary: libexec/panetalk/panetalk-watch}
  - {<<: *binary, id: panetalk-link, main: ./cmd/panetalk-link, binary: libexec/panetalk/panetalk-link}

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - install.sh
      - LICENSE
      - README.md
      - CHANGELOG.md
      - CONTRIBUTING.md
      - docs
      - {src: .release/share, dst: share}

nfpms:
  - formats: [deb]
    package_name: panetalk
    maintainer: The panetalk contributors
    license: MIT
    section: utils
    description: |-
      Messages between coding agents in tmux, herdr and Zellij
      Stops agents typing into each other's panes, and gives them mail with receipts.
      Run `panetalk install` to set up your own coding agents.
    recommends: [tmux]
    bindir: /usr
    contents:
      - {src: .release/, dst: /usr, type: tree}
      - {src: ../guard, dst: /usr/libexec/panetalk/shims/tmux, type: symlink}
      - {src: ../guard, dst: /usr/libexec/panetalk/shims/herdr, type: symlink}
      - {src: ../guard, dst: /usr/libexec/panetalk/shims/zellij, type: symlink}
      - {src: LICENSE, dst: /usr/share/doc/panetalk/copyright}

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "0.0.0-{{ .ShortCommit }}"

# The packages stay in dist/; nothing is uploaded.
release:
  disable: true
