module github.com/contain/contain/internal

go 1.25.0

require (
	github.com/BurntSushi/toml v1.6.0
	golang.org/x/sys v0.47.0
	golang.org/x/term v0.45.0
)

replace github.com/contain/contain/core => ../core

replace github.com/contain/contain/darwin => ../darwin

replace github.com/contain/contain/linux => ../linux

replace github.com/contain/contain/windowsstub => ../windowsstub
