module github.com/contain/contain/darwin

go 1.24.0

require github.com/contain/contain/core v0.0.0-20261228093238-e2a814479bc9

replace github.com/contain/contain/core => ../core
