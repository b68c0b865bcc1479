module github.com/contain/contain/tools

go 1.25.0

require (
	github.com/BurntSushi/toml v1.6.0
	github.com/creack/pty v1.1.24
	github.com/rogpeppe/go-internal v1.14.1
	github.com/contain/contain/core v0.0.0-20261225200407-6c34306a724d
	github.com/contain/contain/ralphint v0.0.0-20261226112817-40bc50e38a2f
	github.com/spf13/pflag v1.0.10
	golang.org/x/sys v0.47.0
)

require (
	github.com/contain/contain/darwin v0.0.0-20261226083354-6577333d1aae // indirect
	github.com/contain/contain/linux v0.0.0-20261226112815-5d6b257c4e7b // indirect
	golang.org/x/term v0.45.0 // indirect
)

require (
	github.com/contain/contain/internal v0.0.0-20261226112817-c4e13897b74c
	github.com/contain/contain/windowsstub v0.0.0-20261226083354-6577333d1aae // indirect
	golang.org/x/tools v0.26.0 // indirect
)
