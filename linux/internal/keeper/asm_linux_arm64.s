#include "textflag.h"

// A signal handler with the C calling convention. R1 holds the siginfo.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0
	MOVD ·signalPipe(SB), R0
	MOVD $20, R2 // the size of a signalInfo
	MOVD $64, R8 // write
	SVC
	RET

// func handlerAddress() uintptr
TEXT ·handlerAddress(SB), NOSPLIT|NOFRAME, $0-8
	MOVD $handler<>(SB), R0
	MOVD R0, ret+0(FP)
	RET

// func vfork(flags uintptr, pidfd *int32) int
TEXT ·vfork(SB), NOSPLIT|NOFRAME, $0-24
	MOVD flags+0(FP), R0
	MOVD $0, R1
	MOVD pidfd+8(FP), R2
	MOVD $220, R8 // clone
	SVC
	MOVD R0, ret+16(FP)
	RET
