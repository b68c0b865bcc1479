module github.com/contain/contain/tools

go 1.25.0

require (
	github.com/creack/pty v1.1.24
	github.com/pelletier/go-toml/v2 v2.4.3 // indirect
	github.com/rogpeppe/go-internal v1.14.1
	github.com/contain/contain/core v0.0.0-20261229231211-953d1c7b09ea
	github.com/contain/contain/ralphint v0.0.0-20261230001437-a7e56fe7de89
	github.com/spf13/pflag v1.0.10
	golang.org/x/sys v0.47.0
)

require (
	github.com/docker/go-units v0.5.0 // indirect
	github.com/fsnotify/fsnotify v1.10.1 // indirect
	github.com/restic/chunker v0.5.0 // indirect
	github.com/contain/contain/darwin v0.0.0-20261230001435-c05d95e858db // indirect
	github.com/contain/contain/linux v0.0.0-20261230001435-c05d95e858db // indirect
	github.com/tailscale/hujson v0.0.0-20260302212456-ecc657c15afd // indirect
	golang.org/x/term v0.45.0 // indirect
)

require (
	github.com/contain/contain/internal v0.0.0-20261230001437-77e48a0e8ad5
	github.com/contain/contain/windowsstub v0.0.0-20261230001435-c05d95e858db // indirect
	golang.org/x/tools v0.26.0 // indirect
)
