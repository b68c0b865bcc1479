module github.com/contain/contain/helper

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-20261225200407-6c34306a724d
	github.com/contain/contain/linux v0.0.0-20261226232026-9011ef23c553
)

require golang.org/x/sys v0.47.0 // indirect
