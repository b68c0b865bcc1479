package catalog

import "runtime"

const (
	cargoHome Place = "${CARGO_HOME:-~/.cargo}" // as a whole it holds bin and credentials
	goPath    Place = "${go.GOPATH:-~/go}"
	npmCache  Place = "${npm.cache:-~/.npm}"
)

// Presets are the everyday tools, in alphabetical order.
var Presets = []Preset{
	{Name: "cargo", Measured: "cargo 1.95", Programs: []string{"cargo"}, InDev: true, GrantedWhole: true, Stores: []Store{
		{At: cargoHome + "/registry", IfMissing: CreateDir, Reason: "downloaded crates"},
		{At: cargoHome + "/git", IfMissing: CreateDir, Reason: "git dependencies"},
		{At: cargoHome + "/.package-cache", IfMissing: CreateFile, Reason: "the download lock"},
		{At: cargoHome + "/.package-cache-mutate", IfMissing: CreateFile, Reason: "the build lock"},
	}},
	gitPreset,
	{Name: "go", Measured: "go 1.26", Programs: []string{"go"}, InDev: true, GrantedWhole: true, Stores: []Store{
		{At: "${go.GOMODCACHE:-" + goPath + "/pkg/mod}", IfMissing: CreateDir, Reason: "downloaded modules"},
		{At: goPath + "/pkg/sumdb", IfMissing: CreateDir, Reason: "the checksum database's state"},
	}},
	{Name: "npm", Measured: "npm 11", Programs: []string{"npm"}, InDev: true, GrantedWhole: true, Stores: []Store{
		{At: npmCache, IfMissing: CreateDir, Reason: "the shared cache and logs"},
	}},
	{Name: "shm", Measured: "Python 3.11", InDev: true, Find: sharedMemory, Summary: "`/dev/shm`, on Linux"},
	{Name: "tmp", InDev: true, PrivateTemp: true, Summary: "A private `/tmp` and `/dev/shm`, which needs namespaces"},
}

func sharedMemory(Site) ([]Need, error) {
	if runtime.GOOS != "linux" {
		return nil, nil // elsewhere, shared memory is not a file
	}
	return []Need{{Path: "/dev/shm", Reason: "shared memory and semaphores"}}, nil
}
