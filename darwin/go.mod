module github.com/contain/contain/darwin

go 1.24.0

require github.com/contain/contain/core v0.0.0-20261225200407-6c34306a724d

replace github.com/contain/contain/core => ../core
