#include "textflag.h"

// A signal handler with the C calling convention. SI holds the siginfo.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ ·signalPipe(SB), DI
	MOVQ $20, DX // the size of a signalInfo
	MOVQ $1, AX  // write
	SYSCALL
	RET

// func handlerAddress() uintptr
TEXT ·handlerAddress(SB), NOSPLIT, $0-8
	LEAQ handler<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// func vfork(flags uintptr, pidfd *int32) int
TEXT ·vfork(SB), NOSPLIT|NOFRAME, $0-24
	MOVQ  flags+0(FP), DI
	XORQ  SI, SI
	MOVQ  pidfd+8(FP), DX
	MOVQ  $56, AX // clone
	POPQ  R12     // the child will overwrite the return address
	SYSCALL
	PUSHQ R12
	MOVQ  AX, ret+16(FP)
	RET
