#include "algo/push_special.h"

#include "algo/optimize_rules.h"
#include "algo/sweep_plan.h"
#include "base/context.h"
#include "base/prefetch.h"

/* Kaldi's 200 rounds for a large FSA, and more for one whose rounds are cheap. */
enum { FEWEST_ROUNDS = 200, MOST_ROUNDS = 10000, TERMS_ALLOWED = 1 << 28, LOOKAHEAD = 24 };

/* The share of its change that a head takes. Less than all, or cycles could make sweeps swing. */
#define DAMPING 0.9
/* A leap moves no head by more than this cost, and its noise needs these rounds to fade. */
#define LONGEST_LEAP 4.0
enum { ROUNDS_PER_LEAP = 4 };
/* The share of delta that is left for rounding the new costs to floats. */
#define MARGIN 0.1

typedef struct {
  double potential;
  double slope; /* how fast the potential falls as the common sum's cost rises */
} estimate;

typedef struct {
  sweep_plan plan;
  estimate *estimates; /* by place */
  estimate *changes;   /* by head: how far it was from what the last sweep computed for it */
  double *drifts;      /* by head: the change that a Newton step has left unexplained */
  double floor;        /* the true sum's cost is at least this */
  double sum_cost;     /* -ln of the eigenvalue */
} iteration;

/* The log sum over a state's terms, with the mean of their slopes. */
static inline estimate sum_terms(const iteration *work, int32_t place) {
  const sweep_term *first = work->plan.terms + work->plan.offsets[place];
  const sweep_term *end = work->plan.terms + work->plan.offsets[place + 1];
  const sweep_term *last = work->plan.terms + work->plan.offsets[work->plan.count] - 1;
  const estimate *estimates = work->estimates;
  double least = INFINITY;
  for (const sweep_term *term = first; term < end; term++) {
    prefetch(&estimates[term[LESSER(LOOKAHEAD, last - term)].place]);
    least = LESSER(least, term->cost + estimates[term->place].potential);
  }
  if (end - first == 1) return (estimate){least, estimates[first->place].slope};
  double total = 0;
  double slope = 0;
  for (const sweep_term *term = first; term < end; term++) {
    const double gap = term->cost + estimates[term->place].potential - least;
    const double share = gap < 80 ? exp_of_negated((float)gap) : 0;
    total += share;
    slope += share * estimates[term->place].slope;
  }
  return (estimate){least + cost_of_shares(0, (int64_t)(total * 0x1p32)), slope / total};
}

/* A state's sum is off by no more than the heads that it read have changed since, so the range of
 * those changes, which is returned, bounds the spread. */
static double sweep(iteration *work) {
  estimate *change = work->changes;
  double least = 0;
  double most = 0;
  for (int32_t place = 0; place < work->plan.count; place++) {
    const estimate sum = sum_terms(work, place);
    const estimate fresh = {sum.potential - work->sum_cost, sum.slope + 1};
    estimate *own = &work->estimates[place];
    if (!work->plan.is_head[place]) {
      *own = fresh;
      continue;
    }
    *change = (estimate){fresh.potential - own->potential, fresh.slope - own->slope};
    own->potential += DAMPING * change->potential;
    own->slope += DAMPING * change->slope;
    least = LESSER(least, change->potential);
    most = GREATER(most, change->potential);
    change++;
  }
  work->floor = GREATER(work->floor, work->sum_cost + least);
  return most - least;
}

/* The change to the sum's cost that would have held the fastest growing head still. That head lies
 * on the cycles that set the eigenvalue, which may be few and rarely reached. */
static double newton_step(const iteration *work) {
  const int64_t count = work->plan.heads.count;
  double total = 0;
  for (int64_t i = 0; i < count; i++) {
    total += fabs(work->changes[i].slope);
  }
  const double mean = GREATER(total / (double)count, 1);
  double step = INFINITY;
  for (int64_t i = 0; i < count; i++) {
    const estimate change = work->changes[i];
    step = LESSER(step, change.potential / GREATER(change.slope, mean));
  }
  return GREATER(step, work->floor - work->sum_cost);
}

/* For how many more rounds the drifts will last, going by how they fell in this one. */
static double rounds_to_skip(iteration *work, double step) {
  double along = 0;
  double square = 0;
  double largest = 0;
  for (int64_t i = 0; i < work->plan.heads.count; i++) {
    const double drift = work->changes[i].potential - step * work->changes[i].slope;
    const double decay = work->drifts[i] - drift;
    along += drift * decay;
    square += decay * decay;
    largest = GREATER(largest, fabs(drift));
    work->drifts[i] = drift;
  }
  if (!(square > 0 && largest > 0)) return 0;
  /* Drifts that swing give -1 to 0. Below that they still grow, which will not last. */
  const double rounds = along / square;
  return LESSER(rounds < -1 ? -rounds : rounds, LONGEST_LEAP / largest);
}

/* Puts the heads where they would be had the sum's cost always been `step` more. */
static void move_heads(iteration *work, double step, double skipped) {
  const sweep_plan *plan = &work->plan;
  const estimate origin = work->estimates[plan->count - 1];
  work->sum_cost += step;
  for (int64_t i = 0; i < plan->heads.count; i++) {
    estimate *head = &work->estimates[plan->heads.data[i]];
    head->slope -= origin.slope;
    head->potential += skipped * DAMPING * work->drifts[i] - origin.potential - step * head->slope;
  }
}

static double measure_spread(const iteration *work) {
  double least = INFINITY;
  double most = -INFINITY;
  for (int32_t place = 0; place < work->plan.count; place++) {
    const double cost = sum_terms(work, place).potential - work->estimates[place].potential;
    least = LESSER(least, cost);
    most = GREATER(most, cost);
  }
  return most - least;
}

static void iterate(weft_context *ctx, iteration *work, float delta, special_potentials *out) {
  const int64_t affordable = TERMS_ALLOWED / work->plan.offsets[work->plan.count];
  const int64_t most_rounds = GREATER(FEWEST_ROUNDS, LESSER(affordable, MOST_ROUNDS));
  for (out->rounds = 1;; out->rounds++) {
    out->spread = sweep(work);
    if (out->spread <= (1 - MARGIN) * delta) return;
    if (out->rounds == most_rounds) break;
    const double step = newton_step(work);
    const double skipped = rounds_to_skip(work, step);
    move_heads(work, step, out->rounds % ROUNDS_PER_LEAP == 0 ? skipped : 0);
    report_progress(ctx, "rounds of pushing", out->rounds, 0);
  }
  out->spread = measure_spread(work);
}

weft_status find_special_potentials(arena *memory, const weft_fsa *in, float delta,
                                    special_potentials *out) {
  SCRATCH(scratch, memory->ctx);
  iteration work = {.floor = -INFINITY};
  TRY(plan_sweeps(&scratch, in, &work.plan));
  TRY(ALLOC_ZERO(&scratch, work.estimates, in->num_states));
  TRY(ALLOC(&scratch, work.changes, work.plan.heads.count));
  TRY(ALLOC_ZERO(&scratch, work.drifts, work.plan.heads.count));
  iterate(memory->ctx, &work, delta, out);
  TRY(ALLOC(memory, out->potentials, in->num_states));
  const double start = work.estimates[work.plan.places[in->start]].potential;
  for (int32_t state = 0; state < in->num_states; state++) {
    out->potentials[state] = work.estimates[work.plan.places[state]].potential - start;
  }
  return WEFT_OK;
}
