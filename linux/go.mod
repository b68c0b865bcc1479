module github.com/contain/contain/linux

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-20261229231211-953d1c7b09ea
	golang.org/x/sys v0.47.0
)

replace github.com/contain/contain/core => ../core
