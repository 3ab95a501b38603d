/* Narrowing: a finite beam in place of an infinite one, widened until the result is the same.
 *
 * When a frame has at most --min-active tokens, decode/core/rule.h makes the next frame's beam
 * infinite. With peaky scores that frame can have a hundred thousand tokens. Unless it is the last,
 * all that matters is the tokens that are expanded, and the links that reach them within the
 * lattice beam. Such a link costs at most the costliest expanded token + the lattice beam + the
 * graph's `epsilon_gain`. So the frame is made with a finite `width` as its beam, and made again
 * with a greater one until its cutoff covers that sum. */
#ifndef WEFT_DECODE_CORE_NARROWING_RULE_H
#define WEFT_DECODE_CORE_NARROWING_RULE_H

#include "decode/core/rule.h"

/* Among costs up to this size, the rounding of one link's sums is far below the allowance. */
#define MAX_NARROWED_COST 1024.0F
#define ROUNDING_ALLOWANCE (1.0F / 64)
/* Widens a frame that has too few tokens to bound the width. Their number rises steeply with it. */
#define WIDTH_GROWTH 1.3F
enum { FEW_ARCS = 4096 };

/* A frame that was made with a finite width. */
typedef struct {
  float width;
  float least; /* the best candidate's cost */
  float best;  /* the best token's cost */
  float last;  /* the costliest token to expand, or more */
  uint32_t tokens;
} narrowed_frame;

/* Two infinite beams in a row mark a small graph, in which there is nothing to save. */
SHARED_INLINE bool is_worth_narrowing(float beam, float beam_before) {
  return beam == INFINITY && beam_before != INFINITY;
}

/* The width that a frame needs if the costliest token to expand lies `spread` above the best. */
SHARED_INLINE float width_for(search_settings settings, float epsilon_gain, float spread) {
  return spread + settings.lattice_beam + epsilon_gain + 2 * ROUNDING_ALLOWANCE;
}

/* `arcs` are those of the active tokens. If they are few, a second try costs more than too great a
 * width, so the guess is a generous one from the frame before. Else the first try is kept small,
 * and mostly serves to find the width. */
SHARED_INLINE float first_width(search_settings settings, float epsilon_gain, float beam_before,
                                uint64_t arcs) {
  const float generous = MAX(settings.beam, beam_before) + settings.beam / 4;
  return width_for(settings, epsilon_gain, arcs < FEW_ARCS ? generous : settings.beam);
}

/* Returns frame.width if that width lost nothing, and else the width to try next. */
SHARED_INLINE float next_width(search_settings settings, float epsilon_gain, narrowed_frame frame) {
  if (!(fabsf(frame.least) + frame.width <= MAX_NARROWED_COST)) return INFINITY;
  if (frame.tokens <= settings.min_active) {
    const bool may_grow = frame.width < 2 * width_for(settings, epsilon_gain, settings.beam);
    return may_grow ? WIDTH_GROWTH * frame.width : INFINITY;
  }
  const float expanded = MAX(frame.last, frame.best + settings.beam);
  const float needed = expanded + settings.lattice_beam + epsilon_gain + ROUNDING_ALLOWANCE;
  if (needed <= frame_cutoff(frame.least, frame.width)) return frame.width;
  return needed - frame.least + ROUNDING_ALLOWANCE;
}

/* The same for an utterance's last frame. `ending` is the least cost + final cost among its tokens,
 * and `least_final` the graph's least final cost. A link of the lattice leads to an ending that is
 * at most the lattice beam above `ending`. */
SHARED_INLINE float last_width(search_settings settings, float epsilon_gain, float least_final,
                               narrowed_frame frame, float ending) {
  const float size = fabsf(frame.least) + frame.width + fabsf(ending) + fabsf(least_final);
  if (!(size <= MAX_NARROWED_COST)) return INFINITY;
  const float needed =
      ending - least_final + settings.lattice_beam + epsilon_gain + ROUNDING_ALLOWANCE;
  if (needed <= frame_cutoff(frame.least, frame.width)) return frame.width;
  return needed - frame.least + ROUNDING_ALLOWANCE;
}

#endif
