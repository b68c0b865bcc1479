module github.com/contain/contain/helper

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-20261225122816-26ff0ec6c15d
	github.com/contain/contain/linux v0.0.0-20261225151434-af29ef5c3bfd
)

require golang.org/x/sys v0.47.0 // indirect
