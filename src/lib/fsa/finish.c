/* The scan that every new FSA goes through: it checks the data and finds the properties. */
#include <float.h>

#include "base/threads.h"
#include "fsa/fsa.h"
#include "fsa/properties.h"

enum { STATES_PER_TASK = 1 << 13, HAS_FAULT = 1 << 30 };

typedef struct {
  weft_fsa *fsa;
  atomic_uint denied;
} scan;

/* Stores only if it must, so that the scan leaves cache lines clean. */
static inline bool tidy_cost(float *cost) {
  if (float_bits(*cost) == float_bits(-0.0F)) *cost = 0;
  return is_valid_cost(*cost);
}

static bool tidy_acoustic(weft_fsa *fsa, int32_t begin, int32_t end) {
  bool valid = true;
  for (int64_t arc = fsa->offsets[begin]; arc < fsa->offsets[end]; arc++) {
    valid &= tidy_cost(&fsa->acoustic[arc]);
  }
  for (int32_t state = begin; state < end; state++) {
    float *acoustic = &fsa->acoustic[fsa->num_arcs + state];
    valid &= tidy_cost(acoustic);
    if (*acoustic == INFINITY) fsa->finals[state] = INFINITY;
    if (valid && fsa->finals[state] == INFINITY) *acoustic = 0;
  }
  return valid;
}

/* An arc as one vector. */
typedef int32_t lanes __attribute__((vector_size(sizeof(weft_arc))));
typedef uint32_t unsigned_lanes __attribute__((vector_size(sizeof(weft_arc))));
enum { ILABEL, OLABEL, COST, NEXT };

/* A lane is not zero if that held for the field of any arc. */
typedef struct {
  lanes unlike_its_pair;
  lanes zero_with_its_pair;
  lanes zero;      /* for the cost: -0 */
  lanes too_low;   /* below the label before it, or not above the source state */
  lanes too_large; /* for the cost: infinite or NaN */
} findings;

/* What properties_denied and the checks below ask of each arc, on all four fields at once. */
static findings survey_arcs(const weft_fsa *fsa, int32_t begin, int32_t end) {
  const lanes labels = {-1, -1, 0, 0};
  const lanes zeros = {0, 0, INT32_MIN, 0};
  const unsigned_lanes largest = {INT32_MAX, INT32_MAX, float_bits(FLT_MAX),
                                  (uint32_t)fsa->num_states - 1};
  findings found = {0};
  for (int32_t state = begin; state < end; state++) {
    const lanes least_first = {0, 0, 0, state + 1};
    lanes least = least_first;
    for (int64_t index = fsa->offsets[state]; index < fsa->offsets[state + 1]; index++) {
      lanes arc;
      memcpy(&arc, &fsa->arcs[index], sizeof arc);
      const lanes swapped = {arc[OLABEL], arc[ILABEL], arc[COST], arc[NEXT]};
      found.unlike_its_pair |= arc ^ swapped;
      found.zero_with_its_pair |= (arc | swapped) == 0;
      found.zero |= arc == zeros;
      found.too_low |= arc < least;
      found.too_large |= (unsigned_lanes)(arc & ~zeros) > largest;
      least = (arc & labels) | least_first;
    }
  }
  return found;
}

static uint32_t denied_by(findings found) {
  return (found.unlike_its_pair[ILABEL] ? WEFT_ACCEPTOR : 0) |
         (found.too_low[ILABEL] ? WEFT_ILABEL_SORTED : 0) |
         (found.too_low[OLABEL] ? WEFT_OLABEL_SORTED : 0) |
         (found.zero[ILABEL] ? WEFT_NO_INPUT_EPSILONS : 0) |
         (found.zero[OLABEL] ? WEFT_NO_OUTPUT_EPSILONS : 0) |
         (found.zero_with_its_pair[ILABEL] ? WEFT_NO_EPSILONS : 0) |
         (found.too_low[NEXT] ? WEFT_TOP_SORTED : 0);
}

static weft_status scan_states(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  scan *work = data;
  weft_fsa *fsa = work->fsa;
  const findings found = survey_arcs(fsa, (int32_t)begin, (int32_t)end);
  bool valid = !(found.too_large[ILABEL] | found.too_large[OLABEL] | found.too_large[NEXT]);
  if (found.zero[COST] | found.too_large[COST]) {
    for (int64_t index = fsa->offsets[begin]; index < fsa->offsets[end]; index++) {
      valid &= tidy_cost(&fsa->arcs[index].cost);
    }
  }
  for (int64_t state = begin; state < end; state++) {
    valid &= tidy_cost(&fsa->finals[state]);
  }
  if (valid && fsa->acoustic) valid = tidy_acoustic(fsa, (int32_t)begin, (int32_t)end);
  atomic_fetch_or(&work->denied, denied_by(found) | (valid ? 0 : HAS_FAULT));
  return WEFT_OK;
}

static weft_status check_costs(weft_context *ctx, const weft_fsa *fsa, float cost, int64_t slot) {
  const float suspect = is_valid_cost(cost) && fsa->acoustic ? fsa->acoustic[slot] : cost;
  if (is_valid_cost(suspect)) return WEFT_OK;
  return FAIL(ctx, WEFT_ERROR_INPUT, "the cost is %s; expected a number or Infinity",
              isnan(suspect) ? "NaN" : "-Infinity");
}

static weft_status check_arc(weft_context *ctx, const weft_fsa *fsa, int64_t index) {
  const weft_arc arc = fsa->arcs[index];
  if (arc.next < 0 || arc.next >= fsa->num_states) {
    return FAIL(ctx, WEFT_ERROR_INPUT, "leads to state %d, but there are only %d states", arc.next,
                fsa->num_states);
  }
  if (arc.ilabel < 0 || arc.olabel < 0) {
    return FAIL(ctx, WEFT_ERROR_INPUT, "has the labels %d:%d; a label cannot be negative",
                arc.ilabel, arc.olabel);
  }
  return check_costs(ctx, fsa, arc.cost, index);
}

/* A second, serial pass, so that the fault named does not depend on the threads. */
static weft_status name_first_fault(weft_context *ctx, const weft_fsa *fsa) {
  for (int32_t state = 0; state < fsa->num_states; state++) {
    for (int64_t arc = fsa->offsets[state]; arc < fsa->offsets[state + 1]; arc++) {
      TRY(error_at(ctx, check_arc(ctx, fsa, arc), "state %d, arc %" PRId64, state,
                   arc - fsa->offsets[state]));
    }
    const weft_status status = check_costs(ctx, fsa, fsa->finals[state], fsa->num_arcs + state);
    TRY(error_at(ctx, status, "state %d, final weight", state));
  }
  return WEFT_OK;
}

weft_status fsa_finish(weft_context *ctx, weft_fsa *fsa) {
  if (fsa->start < WEFT_NO_STATE || fsa->start >= fsa->num_states) {
    return FAIL(ctx, WEFT_ERROR_INPUT, "the start is state %d, but there are only %d states",
                fsa->start, fsa->num_states);
  }
  scan work = {fsa, 0};
  TRY(parallel_for(ctx, fsa->num_states, STATES_PER_TASK, scan_states, &work));
  const uint32_t denied = atomic_load(&work.denied);
  fsa->properties = ALL_PROPERTIES & ~denied;
  return denied & HAS_FAULT ? name_first_fault(ctx, fsa) : WEFT_OK;
}
