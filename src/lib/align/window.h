/* A stretch of frames that is searched on its own, with the part of the graph that it can reach. */
#ifndef WEFT_ALIGN_WINDOW_H
#define WEFT_ALIGN_WINDOW_H

#include "align/path.h"

typedef struct {
  int64_t first_frame;
  int64_t end_frame;
  int64_t kept_end; /* the frames after it only show which path is right before it */
  const weft_matrix *scores;
  /* Unless the window is the whole utterance, an arc's output is its index in the whole graph plus
   * one. */
  const weft_fsa *graph;
} window;

/* The window that goes on from the first `first_frame` arcs of the path. A wider beam gets more
 * frames, since it takes longer for a wrong path to fall that far behind. */
weft_status window_open(weft_context *ctx, const frame_path *path, int64_t first_frame, float beam,
                        window *out);
/* Puts the best path of the window's search in place of the path's arcs from its first frame on. */
weft_status window_take_path(arena *memory, const window *part, const weft_fsa *best,
                             frame_path *path);
/* Leaves it all zeros, which may be closed again. */
void window_close(window *part);

#endif
