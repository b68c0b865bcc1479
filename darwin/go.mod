module github.com/contain/contain/darwin

go 1.24.0

require github.com/contain/contain/core v0.0.0-20261230011040-e83d8d50d3bf

replace github.com/contain/contain/core => ../core
