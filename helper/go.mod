module github.com/contain/contain/helper

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-20261230011040-e83d8d50d3bf
	github.com/contain/contain/linux v0.0.0-20261230075828-2f4da98cf54b
)

require golang.org/x/sys v0.47.0 // indirect
