module github.com/contain/contain/helper

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-20261229231211-953d1c7b09ea
	github.com/contain/contain/linux v0.0.0-20261230001435-c05d95e858db
)

require golang.org/x/sys v0.47.0 // indirect
