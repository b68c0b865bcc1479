module github.com/contain/contain/helper

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-20261225200407-6c34306a724d
	github.com/contain/contain/linux v0.0.0-20261226163817-f49a8e238809
)

require golang.org/x/sys v0.47.0 // indirect
