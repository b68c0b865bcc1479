module github.com/contain/contain/linux

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-20261230011040-e83d8d50d3bf
	golang.org/x/sys v0.47.0
)

replace github.com/contain/contain/core => ../core
