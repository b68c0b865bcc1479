module github.com/contain/contain/internal

go 1.25.0

require (
	github.com/BurntSushi/toml v1.6.0
	golang.org/x/sys v0.47.0
)
