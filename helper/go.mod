module github.com/contain/contain/helper

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-20261228093238-e2a814479bc9
	github.com/contain/contain/linux v0.0.0-20261229084521-88c42984c413
)

require golang.org/x/sys v0.47.0 // indirect
