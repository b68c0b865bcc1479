module github.com/contain/contain/tools

go 1.25.0

require (
	github.com/creack/pty v1.1.24
	github.com/pelletier/go-toml/v2 v2.4.3 // indirect
	github.com/rogpeppe/go-internal v1.14.1
	github.com/contain/contain/core v0.0.0-20261228093238-e2a814479bc9
	github.com/contain/contain/ralphint v0.0.0-20261229093206-f5e23b700987
	github.com/spf13/pflag v1.0.10
	golang.org/x/sys v0.47.0
)

require (
	github.com/contain/contain/darwin v0.0.0-20261229030203-f27ebc6b33e0 // indirect
	github.com/contain/contain/linux v0.0.0-20261229084521-88c42984c413 // indirect
	golang.org/x/term v0.45.0 // indirect
)

require (
	github.com/contain/contain/internal v0.0.0-20261229093204-442b0ee9a3d5
	github.com/contain/contain/windowsstub v0.0.0-20261229030203-f27ebc6b33e0 // indirect
	golang.org/x/tools v0.26.0 // indirect
)
