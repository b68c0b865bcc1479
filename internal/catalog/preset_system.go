package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// These presets open parts of the system, and not a tool's store.
var (
	gpgPreset = Preset{
		Name: "gpg", Measured: "gpg 2.2", Programs: []string{"gpg"}, Find: gpgSockets,
		Stores:  []Store{{At: gpgHome, IfMissing: Skip, Reason: "its locks, and so your keys too", Irreplaceable: whole}},
		Summary: "The agent's socket directory, `/run/user/UID/gnupg`",
	}
	gpuPreset = Preset{
		Name: "gpu", Find: gpuDevices,
		Stores:  []Store{{At: "${CUDA_CACHE_PATH:-~/.nv}", IfMissing: Skip, Reason: "compiled kernels", Irreplaceable: entries("nvidia-application-profiles-rc")}},
		Summary: "The devices `/dev/nvidia*`, `/dev/dri/renderD*`, `/dev/kfd` and `/dev/dxg`, one by one",
	}
	keychainPreset = Preset{
		Name:    "keychain",
		Stores:  []Store{{At: "${macos.keychains}", IfMissing: Skip, Reason: "all your saved passwords", Irreplaceable: whole}},
		Summary: "`~/Library/Keychains`, on macOS, so that a refreshed login can be saved",
	}
	shmPreset = Preset{Name: "shm", Measured: "Python 3.11", InDev: true, Find: sharedMemory, Summary: "`/dev/shm`, on Linux"}
)

const gpgHome Place = "${GNUPGHOME:-~/.gnupg}"

// gpgSockets lets gpg start its agent. It looks there whatever XDG_RUNTIME_DIR says.
func gpgSockets(Site) ([]Need, error) {
	dir := fmt.Sprintf("/run/user/%d/gnupg", os.Getuid())
	return []Need{{Path: dir, IfMissing: Skip, Reason: "the agent's sockets"}}, nil
}

// gpuPatterns match the devices of NVIDIA, of Mesa, of AMD's ROCm and of WSL.
// Mesa's card* devices are left out, because they drive the display.
var gpuPatterns = []string{"/dev/nvidia*", "/dev/nvidia-caps/*", "/dev/dri/renderD*", "/dev/kfd", "/dev/dxg"}

func gpuDevices(Site) ([]Need, error) { return devicesMatching(gpuPatterns, "a graphics device") }

// devicesMatching takes only devices, so that a pattern never grants a directory.
func devicesMatching(patterns []string, reason string) (needs []Need, err error) {
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			info, err := os.Lstat(path)
			if err == nil && info.Mode()&os.ModeCharDevice != 0 {
				needs = append(needs, Need{Path: path, Reason: reason})
			}
		}
	}
	return needs, nil
}

func sharedMemory(Site) ([]Need, error) {
	if runtime.GOOS != "linux" {
		return nil, nil // elsewhere, shared memory is not a file
	}
	return []Need{{Path: "/dev/shm", Reason: "shared memory and semaphores"}}, nil
}
