/* Controls of the CUDA simulator, a test double of the CUDA runtime.
 *
 * They are exported by the simulator's libcudart, whose path is in ORTBIND_CUDA_SIM, next to the
 * ordinary cuda* functions. Arguments are integers, pointers and strings only, so any language can
 * call them. All are thread-safe. An unknown name or an invalid value aborts the process with a
 * message, so that a misspelt counter cannot read as "nothing happened".
 */
#ifndef ORTBIND_TESTS_CUDA_SIM_H_
#define ORTBIND_TESTS_CUDA_SIM_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads one line of the ledger. A name marked (*) also takes a GPU: "live_bytes:1".
 *
 * Totals since the last reset. Work counts when it is issued; work in a graph, at each launch.
 *   allocations (*), frees (*), allocated_bytes (*)   device memory, below ORT's arena
 *   pinned_allocations, pinned_frees
 *   host_to_device_bytes,   host_to_device_copies
 *   device_to_host_bytes,   device_to_host_copies
 *   device_to_device_bytes, device_to_device_copies   within one GPU
 *   peer_bytes,             peer_copies               between two GPUs
 *   host_to_host_bytes,     host_to_host_copies
 *   pageable_copies         copies between a GPU and host memory that is not pinned
 *   memsets, memset_bytes, gemms (*), kernel_launches
 *   stream_waits            cudaStreamSynchronize
 *   event_waits             cudaEventSynchronize
 *   device_waits            cudaDeviceSynchronize
 *   implicit_device_waits   cudaFree and cudaFreeHost, which wait for the whole device too
 *   stream_event_waits      cudaStreamWaitEvent, which does not block the host
 *   captures, graph_launches
 *   injected_faults         calls that failed because a fail_* setting said so
 *   violations              misuse of CUDA: see cuda_sim_last_violation
 *
 * Present state, which no reset changes:
 *   live_allocations (*), live_bytes (*), live_pinned_allocations, live_pinned_bytes,
 *   live_streams, live_events, live_graphs (executable ones),
 *   contexts (*)            created by cudaSetDevice, and by any call but a question about the
 *                           machine, on the calling thread's GPU
 *   queued_work             copies, fills and computations that are issued but not yet done
 *   blocked_threads         threads that are waiting for held work
 */
int64_t cuda_sim_count(const char* name);

/* Changes a setting. Each also starts from, and is reset to, the environment variable
 * CUDA_SIM_<NAME IN CAPITALS> where that is set.
 *
 *   device_count      2       0 to 8; with 0, calls fail with cudaErrorNoDevice
 *   driver_version            0 is no driver. Then, or with an older major version than the
 *                             runtime's, calls fail with cudaErrorInsufficientDriver
 *   runtime_version           both are that of the headers: 12090, or 13000 for CUDA 13
 *   capacity          8 GiB   bytes of memory on each GPU
 *   ledger_only       0       1: kernel launches, which cannot be simulated, are counted and do
 *                             nothing, where they would fail. Computed values are then garbage
 *   tf32              0       1: products drop the 13 low bits of their operands where ONNX
 *                             Runtime allows TF32, as recent GPUs may
 *   fail_allocation   0       n: the nth device or pinned allocation from now fails, once
 *   fail_copy         0       n: the nth copy from now fails, once
 *   fail_wait         0       n: the nth stream, event or device wait from now fails, once,
 *                             after its work is done
 *   keep_failing      0       1: the three above fail not once, but from the nth on
 */
void cuda_sim_set(const char* name, int64_t value);

/* Zeroes the ledger's totals. */
void cuda_sim_reset_ledger(void);

/* Releases all holds, finishes all queued work, restores the settings and zeroes the totals.
 * Memory, streams and graphs stay as they are. */
void cuda_sim_reset(void);

/* Makes work slow: until cuda_sim_release, whoever waits for it blocks.
 * cuda_sim_hold_compute holds every matrix product and kernel, on all streams, which is how a test
 * keeps a run in progress. cuda_sim_hold_stream holds all the work of one cudaStream_t. */
void cuda_sim_hold_compute(void);
void cuda_sim_hold_stream(void* stream);
void cuda_sim_release(void);

/* Returns 1 once at least `threads` threads are blocked on held work, or 0 after `timeout_ms`. */
int64_t cuda_sim_await_blocked(int64_t threads, int64_t timeout_ms);

/* Does all queued work that is not held, as time passing would. It is not counted as a wait. */
void cuda_sim_drain(void);

/* How many copies, fills and computations were issued to a cudaStream_t since it was created. */
int64_t cuda_sim_stream_work(void* stream);

/* The latest misuse, such as a copy out of bounds, a stale stream, a call that is illegal during
 * graph capture or a kernel launch; "" if there was none since the last reset. Each one also fails
 * its CUDA call and is printed to stderr. Valid until this thread calls this function again. */
const char* cuda_sim_last_violation(void);

#ifdef __cplusplus
}
#endif

#endif /* ORTBIND_TESTS_CUDA_SIM_H_ */
