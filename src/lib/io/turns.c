#include "io/turns.h"

#include "base/context.h"

/* A turn takes tens of microseconds, as does waking a thread, unless it waits for a slow pipe. */
#define SPIN_SECONDS 500e-6

void turn_await(turns *order, int64_t index) {
  const double deadline = clock_seconds() + SPIN_SECONDS;
  while (clock_seconds() < deadline) {
    if (atomic_load(&order->next) == index) return;
    sched_yield();
  }
  pthread_mutex_lock(&order->lock);
  while (atomic_load(&order->next) != index) {
    pthread_cond_wait(&order->passed, &order->lock);
  }
  pthread_mutex_unlock(&order->lock);
}

void turn_pass(turns *order) {
  pthread_mutex_lock(&order->lock);
  atomic_fetch_add(&order->next, 1);
  pthread_mutex_unlock(&order->lock);
  pthread_cond_broadcast(&order->passed);
}
