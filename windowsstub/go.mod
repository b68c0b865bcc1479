module github.com/contain/contain/windowsstub

go 1.24.0

require github.com/contain/contain/core v0.0.0-20261229231211-953d1c7b09ea

replace github.com/contain/contain/core => ../core
