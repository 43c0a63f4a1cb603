package conformance

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// casePaths returns what matches pattern in one folder of cases. A data directory may
// lack a folder, but not all of them, and a folder that exists must hold cases.
func casePaths(t *testing.T, folder, pattern string) []string {
	t.Helper()
	root := cmp.Or(os.Getenv("GFSA_DATA"), filepath.Join("..", "..", "testdata"))
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(root, name))
		return err == nil
	}
	require.True(t, exists("golden") || exists("ragged") || exists("stride"), "%s holds no folder of cases", root)
	if !exists(folder) {
		t.Skipf("%s has no %s folder", root, folder)
	}
	paths, err := filepath.Glob(filepath.Join(root, folder, pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths, "no cases in %s", filepath.Join(root, folder))
	return paths
}
