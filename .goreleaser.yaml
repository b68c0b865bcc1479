version: 2
project_name: contain

before:
  hooks:
    - mkdir -p bin/completions
    - sh -c "go run ./tools/cmd/contain completion bash > bin/completions/contain.bash"
    - sh -c "go run ./tools/cmd/contain completion zsh > bin/completions/_contain"
    - sh -c "go run ./tools/cmd/contain completion fish > bin/completions/contain.fish"

builds:
  - &build
    id: contain
    binary: contain
    main: ./tools/cmd/contain
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: contain-helper
    binary: contain-helper
    main: ./helper/cmd/contain-helper
    goos: [linux]

archives:
  - id: contain
    ids: [contain]
    name_template: &name "{{ .Binary }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs/*
      - { src: bin/completions/*, dst: completions, strip_parent: true }
  - id: contain-helper
    ids: [contain-helper]
    name_template: *name
    files: [LICENSE, docs/programs.md]

nfpms:
  - formats: [deb, rpm]
    description: Run a program so that the kernel refuses changes outside one checkout
    maintainer: The contain authors
    license: MIT
    section: utils
    recommends: [xdg-dbus-proxy]
    overrides:
      deb:
        scripts:
          postinstall: tools/cmd/contain/package/postinst
          preremove: tools/cmd/contain/package/prerm
    contents:
      - { src: tools/cmd/contain/package/apparmor, dst: /usr/share/contain/apparmor, packager: deb }
      - { src: LICENSE, dst: /usr/share/doc/contain/copyright }
      - { src: bin/completions/contain.bash, dst: /usr/share/bash-completion/completions/contain }
      - { src: bin/completions/_contain, dst: /usr/share/zsh/vendor-completions/_contain, packager: deb }
      - { src: bin/completions/_contain, dst: /usr/share/zsh/site-functions/_contain, packager: rpm }
      - { src: bin/completions/contain.fish, dst: /usr/share/fish/vendor_completions.d/contain.fish }

checksum:
  name_template: checksums.txt
