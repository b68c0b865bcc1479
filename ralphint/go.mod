module github.com/contain/contain/ralphint

go 1.25.0

require (
	github.com/BurntSushi/toml v1.6.0
	github.com/contain/contain/core v0.0.0-20261225122816-26ff0ec6c15d
	github.com/contain/contain/darwin v0.0.0-20261225151434-af29ef5c3bfd
	github.com/contain/contain/linux v0.0.0-20261225151434-af29ef5c3bfd
	github.com/contain/contain/windowsstub v0.0.0-20261225151434-af29ef5c3bfd
	golang.org/x/sys v0.47.0
)

replace github.com/contain/contain/core => ../core

replace github.com/contain/contain/darwin => ../darwin

replace github.com/contain/contain/linux => ../linux

replace github.com/contain/contain/windowsstub => ../windowsstub

replace github.com/contain/contain/internal => ../internal
