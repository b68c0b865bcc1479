#include "textflag.h"

// A signal handler with the C calling convention. R1 holds the siginfo.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0
	MOVD ·signalPipe(SB), R0
	MOVD $20, R2 // sizeof(caught)
	MOVD $64, R8 // write
	SVC
	RET

// func handlerAddress() uintptr
TEXT ·handlerAddress(SB), NOSPLIT|NOFRAME, $0-8
	MOVD $handler<>(SB), R0
	MOVD R0, ret+0(FP)
	RET

// func vfork(flags uintptr) int
TEXT ·vfork(SB), NOSPLIT|NOFRAME, $0-16
	MOVD flags+0(FP), R0
	MOVD $0, R1
	MOVD $220, R8 // clone
	SVC
	MOVD R0, ret+8(FP)
	RET
