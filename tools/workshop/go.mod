module github.com/contain/contain/tools/workshop

go 1.25.0

require (
	github.com/creack/pty v1.1.24
	github.com/elastic/go-seccomp-bpf v1.6.0
	github.com/pelletier/go-toml/v2 v2.4.3
	github.com/contain/contain/core v0.0.0
	github.com/contain/contain/darwin v0.0.0-20261230071722-ed4237783d05
	github.com/contain/contain/internal v0.0.0-20261230075830-a72f6775b67e
	github.com/contain/contain/linux v0.0.0
	github.com/contain/contain/ralphint v0.0.0-00010101000000-000000000000
	github.com/spf13/pflag v1.0.10
	golang.org/x/mod v0.38.0
	golang.org/x/net v0.57.0
	golang.org/x/sys v0.47.0
	golang.org/x/tools v0.48.0
)

require (
	github.com/docker/go-units v0.5.0 // indirect
	github.com/fsnotify/fsnotify v1.10.1 // indirect
	github.com/restic/chunker v0.5.0 // indirect
	github.com/rogpeppe/go-internal v1.14.1 // indirect
	github.com/contain/contain/windowsstub v0.0.0-20261230071722-ed4237783d05 // indirect
	github.com/tailscale/hujson v0.0.0-20260302212456-ecc657c15afd // indirect
	golang.org/x/sync v0.22.0 // indirect
	golang.org/x/term v0.45.0 // indirect
)

// This module is never released, so it takes its siblings as they are here.
replace (
	github.com/contain/contain/core => ../../core
	github.com/contain/contain/darwin => ../../darwin
	github.com/contain/contain/helper => ../../helper
	github.com/contain/contain/internal => ../../internal
	github.com/contain/contain/linux => ../../linux
	github.com/contain/contain/ralphint => ../../ralphint
	github.com/contain/contain/tools => ../
	github.com/contain/contain/windowsstub => ../../windowsstub
)
