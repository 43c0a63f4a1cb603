package stride

import "errors"

// Errors wrap the rule that was broken; test for one with [errors.Is].
var (
	ErrSyntax           = errors.New("invalid slice")
	ErrLength           = errors.New("wrong number of entries")
	ErrMultipleEllipses = errors.New("a slice may have only one ellipsis")
	ErrTooManyIndices   = errors.New("too many indices")
	ErrZeroStride       = errors.New("a step cannot be 0")
	ErrShrinkStride     = errors.New("the stride of an index must be positive")
	ErrIndexRange       = errors.New("index out of range")
	ErrTooShort         = errors.New("the list is too short")
	ErrRank             = errors.New("invalid rank")
)
