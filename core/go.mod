module github.com/contain/contain/core

go 1.24.0
