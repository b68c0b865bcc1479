module github.com/contain/contain/helper

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-00010101000000-000000000000
	github.com/contain/contain/linux v0.0.0-00010101000000-000000000000
	golang.org/x/sys v0.47.0
)
