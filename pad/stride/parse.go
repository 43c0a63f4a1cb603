package stride

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// MaxEntries is the most entries that [Parse] reads, and the highest rank that
// [ExtendMask] extends to. NumPy's arrays have at most 64 axes.
const MaxEntries = 1 << 10

// Parse reads NumPy index text, such as "[1, None, ..., ::-2]". The brackets are optional,
// "[()]" has no entries, and np.newaxis and Ellipsis may be spelled out. Lists and masks,
// NumPy's advanced indexing, are not slices.
func Parse(text string) (Slice, error) {
	body := unwrap(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")), "[", "]")
	if body == "" {
		return nil, fmt.Errorf("%w: it is empty; write [...] to keep everything", ErrSyntax)
	}
	if body = unwrap(body, "(", ")"); body == "" {
		return Slice{}, nil
	}
	var s Slice
	for part := range strings.SplitSeq(strings.TrimSuffix(body, ","), ",") {
		if len(s) == MaxEntries {
			return nil, fmt.Errorf("%w: the limit is %d entries", ErrSyntax, MaxEntries)
		}
		part = strings.TrimSpace(part)
		e, ok := parseEntry(part)
		if !ok {
			return nil, fmt.Errorf("%w: entry %d is %.40q; write a whole number, start:stop:step, None or ..., with commas between entries",
				ErrSyntax, len(s)+1, part)
		}
		s = append(s, e)
	}
	if err := s.validate(); err != nil {
		return nil, err
	}
	return s, nil
}

// unwrap removes one pair of brackets from around text, if it has them.
func unwrap(text, left, right string) string {
	if strings.HasPrefix(text, left) && strings.HasSuffix(text, right) {
		return strings.TrimSpace(text[len(left) : len(text)-len(right)])
	}
	return text
}

func parseEntry(text string) (Entry, bool) {
	switch strings.ToLower(text) {
	case "...", "…", "ellipsis":
		return Ellipsis(), true
	case "none", "newaxis", "np.newaxis", "numpy.newaxis", "jnp.newaxis", "tf.newaxis":
		return NewAxis(), true
	}
	fields := strings.SplitN(text, ":", 3)
	if len(fields) == 1 {
		i, ok := parseInt(text)
		return Index(i), ok
	}
	numbers, open := [3]int64{0, 0, 1}, [3]bool{}
	for i, field := range fields {
		field = strings.TrimSpace(field)
		if open[i] = field == "" || strings.EqualFold(field, "None"); open[i] {
			continue
		}
		var ok bool
		if numbers[i], ok = parseInt(field); !ok {
			return Entry{}, false
		}
	}
	return Entry{Begin: numbers[0], End: numbers[1], Step: numbers[2], OpenBegin: open[0], OpenEnd: open[1]}, true
}

// parseInt reads a decimal integer. Like Python's slices, it clamps one that is too large.
func parseInt(text string) (int64, bool) {
	text = strings.Replace(text, "−", "-", 1) // the typeset minus sign
	n, err := strconv.ParseInt(text, 10, 64)
	// ParseInt reports overflow without reading on to the end.
	return n, err == nil || errors.Is(err, strconv.ErrRange) && strings.Trim(text[1:], "0123456789") == ""
}
