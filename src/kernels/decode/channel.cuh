/* What the host and the search kernel exchange. A channel holds one utterance's search, and one
 * group of threads runs it for the length of a launch. */
#ifndef WEFT_KERNELS_DECODE_CHANNEL_CUH
#define WEFT_KERNELS_DECODE_CHANNEL_CUH

#include "decode/gpu/table.h"
#include "primitives/status.cuh"

/* Arcs are read in aligned groups of this many, which may begin and end with other states' arcs. */
constexpr uint32_t QUAD = 4;

/* What decides whether an arc survives, which few do. An input epsilon costs infinity here. */
struct alignas(8) arc_head {
  int32_t column;
  float cost;
};

/* A state's key is twice its number, plus one if it has input epsilons. The bit saves many tokens a
 * read of the graph, and keys sort as states do. */
struct arc_target {
  uint32_t key;
  uint32_t first_epsilon;
  uint32_t end_epsilon;
};

/* It says where its target's epsilons lie, so that a round of them waits for one read. */
struct alignas(16) device_epsilon {
  float cost;
  arc_target target;
};

struct decode_graph_view {
  uint32_t start_key;
  float epsilon_gain;
  float least_final;
  const state_offsets *offsets;
  const arc_head *heads;
  const uint32_t *nexts; /* the key of each arc's target */
  const float *finals;
  const device_epsilon *epsilons;
  const uint32_t *epsilon_arcs; /* the number of each among all arcs */
};

/* `source` and `target` are tokens, that is, slots of their frames' hash tables. The `arc` of an
 * input epsilon counts only epsilons. In a candidate, `slack` holds the cost, and `target` holds
 * the acoustic cost until it is inserted. An epsilon that is yet to be followed, or that did not
 * survive, has its source's cost and the target NO_TOKEN. */
struct alignas(16) device_link {
  uint32_t source;
  uint32_t target;
  uint32_t arc;
  float slack;
};

/* As frame_links in decode/core/links.h. A frame's links end where the next frame's begin. */
struct alignas(16) device_frame {
  uint32_t first;
  uint32_t first_epsilon;
  uint32_t slots;
  uint32_t traced;
};

/* A token to expand. `start` is the number of quads of the active tokens before it. */
struct alignas(16) active_token {
  uint32_t start;
  uint32_t first_arc;
  uint32_t slot : 30;
  uint32_t last_in_quad : 2; /* the place of its last arc */
  float above_best;
};

/* The buffers that can run short. */
enum channel_buffer { LINKS, FRAMES, CANDIDATES, SLOTS, ACTIVE, RESULTS, NUM_BUFFERS };

struct channel_buffers {
  device_link *links;
  float *link_acoustics;
  device_frame *frames;
  device_link *candidates;
  float *candidate_acoustics;
  /* Until the next frame has a token: the last frame's keys, if it may be the utterance's last, and
   * then its cost ranks. */
  uint32_t *table;
  active_token *active;
  lattice_link *results;
  uint32_t capacity[NUM_BUFFERS];
};

/* All zeros at the start of an utterance. The state changes only when a frame is complete, so if a
 * buffer is too small the host grows it and the frame starts again. */
struct channel_state {
  uint32_t frames;
  uint32_t links;
  uint32_t pruned_frames;
  uint32_t pruned_links;
  uint32_t active;
  uint32_t active_arcs;
  uint32_t active_quads;
  uint32_t slots; /* of the last frame */
  uint32_t peak_slots;
  uint32_t best_slot;
  uint32_t best_first_arc;
  uint32_t best_arcs;
  float beam; /* of the next frame */
  float beam_before;
  float tokens_per_candidate[2]; /* lately, with a finite beam and with an infinite one */
  search_stats stats;
};

struct channel_job {
  decode_graph_view graph;
  channel_buffers buffers;
  channel_state state;
  const float *scores;
  int32_t rows;
  int32_t columns;
  bool has_last_row;
  bool is_continued; /* a later job is sure to search another row */
  search_goal goal;
  /* The kernel sets these, which the host clears. */
  int32_t rows_done;
  bool is_done;
  uint32_t num_results;
  const lattice_link *results_on_host; /* NULL if there was no room */
  channel_buffer short_buffer;
  uint64_t needed; /* the capacity that `short_buffer` needs, or 0 */
};

/* Pinned memory, of which each block takes what its results need. That saves the host a copy for
 * each utterance, and a second wait. */
struct host_results {
  lattice_link *links;
  uint64_t capacity;
  unsigned long long *taken; /* 0 before a launch */
};

struct search_launch {
  search_settings settings;
  host_results results;
  int shared_bytes;     /* of a multiprocessor */
  int carveout;         /* that as a percentage of the most */
  int fixed_bytes;      /* what each block takes of it besides its `area` */
  int clustered_blocks; /* how many the GPU runs at once in its largest clusters; may be 0 */
};

/* The most blocks on a multiprocessor, and in a cluster. */
constexpr int MAX_SHARING = 2;
constexpr int MAX_CLUSTER_BLOCKS = 8;

/* These two, in this order, fill in the sizes for the current GPU. */
weft_status prepare_search_kernel(int device, search_launch *launch, gpu_error *error);
weft_status prepare_cluster_kernel(int device, search_launch *launch, gpu_error *error);
/* `jobs` is in pinned memory. Each takes 1 / `sharing` of a multiprocessor, or `blocks` of them. */
void launch_search_kernel(const search_launch &launch, channel_job *jobs, int count, int sharing,
                          cudaStream_t stream);
void launch_cluster_kernel(const search_launch &launch, channel_job *jobs, int count, int blocks,
                           cudaStream_t stream);

#endif
