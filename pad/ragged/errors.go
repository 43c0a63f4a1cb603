package ragged

import "errors"

// Errors wrap the rule that was broken; test for one with [errors.Is].
var (
	ErrPartition       = errors.New("invalid row partition")
	ErrRank            = errors.New("wrong number of axes")
	ErrAxis            = errors.New("no such axis")
	ErrNegative        = errors.New("negative size")
	ErrRowCount        = errors.New("wrong number of row lengths")
	ErrRaggedOutermost = errors.New("axis 0 cannot be ragged")
	ErrMismatch        = errors.New("shapes do not match")
	ErrInnerShape      = errors.New("inner axes cannot be cropped or padded")
	ErrDefaultShape    = errors.New("the default does not fit an element")
	ErrGradShape       = errors.New("the gradient does not have the output's shape")
)
