module github.com/contain/contain/helper

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-20261225200407-6c34306a724d
	github.com/contain/contain/linux v0.0.0-20261226112815-5d6b257c4e7b
)

require golang.org/x/sys v0.47.0 // indirect
