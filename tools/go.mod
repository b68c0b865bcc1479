module github.com/contain/contain/tools

go 1.25.0

require (
	github.com/creack/pty v1.1.24
	github.com/pelletier/go-toml/v2 v2.4.3 // indirect
	github.com/rogpeppe/go-internal v1.14.1
	github.com/contain/contain/core v0.0.0-20261230011040-e83d8d50d3bf
	github.com/contain/contain/ralphint v0.0.0-20261230075831-3c8d3a5d5c89
	github.com/spf13/pflag v1.0.10
	golang.org/x/sys v0.47.0
)

require (
	github.com/docker/go-units v0.5.0 // indirect
	github.com/fsnotify/fsnotify v1.10.1 // indirect
	github.com/restic/chunker v0.5.0 // indirect
	github.com/contain/contain/darwin v0.0.0-20261230071722-ed4237783d05 // indirect
	github.com/contain/contain/linux v0.0.0-20261230075828-2f4da98cf54b // indirect
	github.com/tailscale/hujson v0.0.0-20260302212456-ecc657c15afd // indirect
	golang.org/x/term v0.45.0 // indirect
)

require (
	github.com/contain/contain/internal v0.0.0-20261230075830-a72f6775b67e
	github.com/contain/contain/windowsstub v0.0.0-20261230071722-ed4237783d05 // indirect
	golang.org/x/tools v0.26.0 // indirect
)
