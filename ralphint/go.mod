module github.com/contain/contain/ralphint

go 1.25.0

require (
	github.com/contain/contain/core v0.0.0-20261228093238-e2a814479bc9
	github.com/contain/contain/internal v0.0.0-20261229093204-442b0ee9a3d5
	golang.org/x/sys v0.47.0
)

require (
	github.com/pelletier/go-toml/v2 v2.4.3 // indirect
	github.com/contain/contain/darwin v0.0.0-20261229030203-f27ebc6b33e0 // indirect
	github.com/contain/contain/linux v0.0.0-20261229084521-88c42984c413 // indirect
	github.com/contain/contain/windowsstub v0.0.0-20261229030203-f27ebc6b33e0 // indirect
	golang.org/x/term v0.45.0 // indirect
)

replace github.com/contain/contain/core => ../core

replace github.com/contain/contain/darwin => ../darwin

replace github.com/contain/contain/linux => ../linux

replace github.com/contain/contain/windowsstub => ../windowsstub

replace github.com/contain/contain/internal => ../internal
