// Package maze makes grid worlds, reads them from text, and turns them into graphs.
//
// Each open cell is a node with an id such as "cell_3_5", for row 3 and column 5, counted
// from 0 at the top left. Its type says which of the neighbours left, right, up and down are
// open: "cell_LRxx" is a stretch of level corridor. A walker moves by "L_out", "R_out",
// "U_out" or "D_out", and on arrival observes the side that it came in by, such as "L_in".
//
// [Generate] draws rooms and corridors, [Parse] reads a maze that someone typed, and [Cells]
// recovers the grid from a graph.
package maze
