module github.com/contain/contain/windowsstub

go 1.24.0

require github.com/contain/contain/core v0.0.0-00010101000000-000000000000

replace github.com/contain/contain/core => ../core
