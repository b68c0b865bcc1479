module github.com/contain/contain/darwin

go 1.24.0

require github.com/contain/contain/core v0.0.0-20261225122816-26ff0ec6c15d

replace github.com/contain/contain/core => ../core
