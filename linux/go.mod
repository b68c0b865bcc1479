module github.com/contain/contain/linux

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-20261228093238-e2a814479bc9
	golang.org/x/sys v0.47.0
)

replace github.com/contain/contain/core => ../core
