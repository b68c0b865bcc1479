module github.com/contain/contain/ralphint

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-20261225200407-6c34306a724d
	github.com/contain/contain/internal v0.0.0-20261226234717-a996179e97a4
	golang.org/x/sys v0.47.0
)

require (
	github.com/BurntSushi/toml v1.6.0 // indirect
	github.com/contain/contain/darwin v0.0.0-20261226083354-6577333d1aae // indirect
	github.com/contain/contain/linux v0.0.0-20261226232026-9011ef23c553 // indirect
	github.com/contain/contain/windowsstub v0.0.0-20261226165432-c22a8e152364 // indirect
	golang.org/x/term v0.45.0 // indirect
)

replace github.com/contain/contain/core => ../core

replace github.com/contain/contain/darwin => ../darwin

replace github.com/contain/contain/linux => ../linux

replace github.com/contain/contain/windowsstub => ../windowsstub

replace github.com/contain/contain/internal => ../internal
