/* The queue has no thread of its own. One that waits for a ticket, and finds a GPU idle, runs all
 * that has been submitted by then. So batches grow as large as the GPU is slow. */
#include "base/context.h"
#include "ops/ticket.h"

enum { MOST_ENTRIES = 4096, MOST_BATCH_BYTES = 256 << 20 };

typedef struct {
  batch_runner runner;
  bool is_busy;
  weft_ticket *batch[MOST_ENTRIES];
} gpu_slot;

struct weft_queue {
  object_header base;
  const operation *op;
  operation_options options;
  int num_slots; /* 0 unless the device is "cuda" */
  gpu_slot *slots;
  pthread_mutex_t lock;
  pthread_cond_t batch_ended;
  weft_ticket *waiting; /* oldest first, retained */
  weft_ticket **end;
};

static void close_queue(void *self) {
  weft_queue *queue = self;
  while (queue->waiting) {
    weft_ticket *ticket = queue->waiting;
    queue->waiting = ticket->next;
    weft_release(ticket);
  }
  for (int slot = 0; slot < queue->num_slots; slot++) {
    runner_close(&queue->slots[slot].runner);
  }
  pthread_cond_destroy(&queue->batch_ended);
  pthread_mutex_destroy(&queue->lock);
}

weft_status weft_queue_create(weft_context *ctx, weft_operation kind, const void *options,
                              weft_queue **out) {
  static const operation *const operations[] = {
      [WEFT_OPERATION_ARCSORT] = &arcsort_operation,
      [WEFT_OPERATION_CONNECT] = &connect_operation,
      [WEFT_OPERATION_RMSYMBOLS] = &rmsymbols_operation,
      [WEFT_OPERATION_COMPOSE] = &compose_operation,
      [WEFT_OPERATION_INTERSECT] = &intersect_operation,
      [WEFT_OPERATION_DETERMINIZE] = &determinize_operation,
      [WEFT_OPERATION_MINIMIZE] = &minimize_operation,
      [WEFT_OPERATION_TOPSORT] = &topsort_operation,
      [WEFT_OPERATION_RMEPSILON] = &rmepsilon_operation,
      [WEFT_OPERATION_BEST_PATH] = &best_path_operation,
      [WEFT_OPERATION_PRUNE] = &prune_operation,
      [WEFT_OPERATION_SHORTEST_DISTANCE] = &distance_operation};
  if ((size_t)kind >= COUNT_OF(operations)) {
    return FAIL(ctx, WEFT_ERROR_ARGUMENT, "there is no operation %d", (int)kind);
  }
  OWNED weft_queue *queue = NULL;
  TRY(OBJECT_CREATE(ctx, queue, close_queue));
  pthread_mutex_init(&queue->lock, NULL);
  pthread_cond_init(&queue->batch_ended, NULL);
  queue->op = operations[kind];
  queue->end = &queue->waiting;
  TRY(queue->op->take_options(ctx, options, &queue->options));
  if (weft_context_device(ctx) == WEFT_DEVICE_CUDA) {
    TRY(ALLOC_ZERO(object_arena(ctx, queue), queue->slots, device_slots(ctx)));
    queue->num_slots = device_slots(ctx);
  }
  *out = weft_retain(queue);
  return WEFT_OK;
}

static void enqueue(weft_queue *queue, weft_ticket *ticket) {
  pthread_mutex_lock(&queue->lock);
  ticket->next = NULL;
  ticket->has_run = false;
  *queue->end = weft_retain(ticket);
  queue->end = &ticket->next;
  pthread_mutex_unlock(&queue->lock);
}

weft_status weft_queue_submit(weft_context *ctx, weft_queue *queue, const weft_fsa *in,
                              const weft_fsa *right, weft_ticket **out) {
  const operation *op = queue->op;
  if (op->has_two_inputs != (right != NULL)) {
    return FAIL(ctx, WEFT_ERROR_ARGUMENT, "a composition takes two inputs, and all else one");
  }
  const request asked = {&queue->options, {in, right}};
  if (op->check) TRY(op->check(ctx, &asked));
  if (queue->num_slots == 0) return ticket_create(ctx, &asked, out);
  OWNED weft_ticket *ticket = NULL;
  TRY(ticket_create(ctx, &asked, &ticket));
  if (op->before_gpu) TRY(op->before_gpu(ctx, &asked, &ticket->in_use));
  enqueue(queue, ticket);
  *out = weft_retain(ticket);
  return WEFT_OK;
}

/* An input that the ticket shares with the first of its batch goes to the GPU only once. */
static int64_t bytes_added(const weft_ticket *ticket, const weft_ticket *first) {
  int64_t bytes = 0;
  for (int input = 0; input < 2; input++) {
    const weft_fsa *fsa = ticket->asked.in[input];
    if (fsa != first->asked.in[input] || !first->asked.in[1]) bytes += weft_object_bytes(fsa);
  }
  return bytes;
}

static int32_t take_batch(weft_queue *queue, weft_ticket **batch) {
  int32_t count = 0;
  int64_t bytes = 0;
  weft_ticket **link = &queue->waiting;
  while (*link && count < MOST_ENTRIES) {
    weft_ticket *ticket = *link;
    if (count > 0 && !can_share_batch(batch[0], ticket)) {
      link = &ticket->next;
      continue;
    }
    bytes += count > 0 ? bytes_added(ticket, batch[0]) : 0;
    if (bytes > MOST_BATCH_BYTES) break;
    batch[count++] = ticket;
    *link = ticket->next;
  }
  if (!*link) queue->end = link;
  return count;
}

/* Called with the lock, which it lets go of meanwhile. */
static void serve(weft_context *ctx, weft_queue *queue, int index) {
  gpu_slot *slot = &queue->slots[index];
  slot->is_busy = true;
  weft_status status = WEFT_OK;
  if (!slot->runner.session) {
    pthread_mutex_unlock(&queue->lock);
    status = device_session_open(ctx, index, 0, &slot->runner.session);
    pthread_mutex_lock(&queue->lock);
  }
  const int32_t count = take_batch(queue, slot->batch);
  pthread_mutex_unlock(&queue->lock);
  if (status != WEFT_OK) {
    fail_batch(ctx, status, slot->batch, count);
  } else if (count > 0) {
    run_batch(ctx, queue->op, &slot->runner, slot->batch, count);
    report_count(ctx, "gpu_batches", 1);
  }
  pthread_mutex_lock(&queue->lock);
  for (int32_t i = 0; i < count; i++) {
    slot->batch[i]->has_run = true;
    weft_release(slot->batch[i]);
  }
  slot->is_busy = false;
  pthread_cond_broadcast(&queue->batch_ended);
}

static void await_batch(weft_context *ctx, weft_queue *queue, const weft_ticket *ticket) {
  pthread_mutex_lock(&queue->lock);
  while (!ticket->has_run) {
    int idle = 0;
    while (idle < queue->num_slots && queue->slots[idle].is_busy) {
      idle++;
    }
    if (idle < queue->num_slots && queue->waiting) {
      serve(ctx, queue, idle);
    } else {
      pthread_cond_wait(&queue->batch_ended, &queue->lock);
    }
  }
  pthread_mutex_unlock(&queue->lock);
}

weft_status weft_queue_wait(weft_context *ctx, weft_queue *queue, weft_ticket *ticket, void *out) {
  if (ticket->is_claimed) return FAIL(ctx, WEFT_ERROR_ARGUMENT, "a ticket is waited for only once");
  ticket->is_claimed = true;
  if (queue->num_slots == 0) return run_request(ctx, queue->op, &ticket->asked, out);
  for (;;) {
    await_batch(ctx, queue, ticket);
    TRY(ticket_redeem(ctx, queue->op, ticket, out));
    if (*(void **)out) return WEFT_OK;
    enqueue(queue, ticket);
  }
}
