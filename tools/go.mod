module github.com/contain/contain/tools

go 1.25.0

require (
	github.com/BurntSushi/toml v1.6.0
	github.com/creack/pty v1.1.24
	github.com/rogpeppe/go-internal v1.14.1
	github.com/contain/contain/core v0.0.0-20261225200407-6c34306a724d
	github.com/contain/contain/ralphint v0.0.0-20261226234718-df433b264e22
	github.com/spf13/pflag v1.0.10
	golang.org/x/sys v0.47.0
)

require (
	github.com/contain/contain/darwin v0.0.0-20261226083354-6577333d1aae // indirect
	github.com/contain/contain/linux v0.0.0-20261226232026-9011ef23c553 // indirect
	golang.org/x/term v0.45.0 // indirect
)

require (
	github.com/contain/contain/internal v0.0.0-20261226234717-a996179e97a4
	github.com/contain/contain/windowsstub v0.0.0-20261226165432-c22a8e152364 // indirect
	golang.org/x/tools v0.26.0 // indirect
)
