/* The C ABI from plain C99, on any platform. It runs the model linear.onnx of tests/models, in the
 * folder ORTBIND_TEST_MODELS, on ORTBIND_TEST_DEVICE or the CPU. The exit status is the result. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ortbind/ortbind.h"

static void require(int holds, const char* what, int line) {
  if (!holds) {
    (void)fprintf(stderr, "line %d: %s\n", line, what);
    exit(EXIT_FAILURE);
  }
}

static void require_code(ortbind_error* error, int32_t code, int line) {
  if (error == NULL) {
    require(code == 0, "the call succeeded", line);
    return;
  }
  const char* message = ortbind_error_get_message(error);
  require(ortbind_error_get_code(error) == code && message[0] != '\0', message, line);
  ortbind_error_free(error);
}

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define SUCCEEDS(call) require_code(call, 0, __LINE__)
#define FAILS(call, code) require_code(call, ORTBIND_CODE_##code, __LINE__)

static const char* variable(const char* name, const char* otherwise) {
  const char* value = getenv(name);
  return value != NULL ? value : otherwise;
}

static ortbind_session open_linear(void) {
  const char* options[] = {"device", variable("ORTBIND_TEST_DEVICE", "cpu"), "intra_op_threads",
                           "1"};
  char path[4096];
  ortbind_session session = 0;
  (void)snprintf(path, sizeof path, "%s/linear.onnx", variable("ORTBIND_TEST_MODELS", "."));
  SUCCEEDS(ortbind_session_open(path, options, 2, &session));
  return session;
}

static ortbind_value make_row(ortbind_memory memory, float first, float second) {
  const int64_t shape[] = {1, 2};
  const float row[] = {first, second};
  ortbind_value tensor = 0;
  SUCCEEDS(ortbind_tensor_create(memory, ORTBIND_TYPE_FLOAT32, shape, 2, ORTBIND_CONVERSION_WIDTH,
                                 ORTBIND_TYPE_FLOAT32, row, 2, &tensor));
  return tensor;
}

static int holds_row(ortbind_value tensor, double first, double second) {
  double row[2] = {0};
  SUCCEEDS(ortbind_tensor_read(tensor, -1, ORTBIND_CONVERSION_VALUE, ORTBIND_TYPE_FLOAT64, row, 2));
  return row[0] == first && row[1] == second;
}

static void a_model_describes_its_input(ortbind_session session) {
  int32_t kind = 0;
  int32_t type = 0;
  int64_t shape[ORTBIND_MAX_RANK];
  int64_t rank = 0;
  ortbind_strings* texts = NULL;
  SUCCEEDS(
      ortbind_session_get_port(session, ORTBIND_ROLE_INPUT, 0, &kind, &type, shape, &rank, &texts));
  REQUIRE(kind == ORTBIND_KIND_TENSOR && type == ORTBIND_TYPE_FLOAT32);
  REQUIRE(rank == 2 && shape[0] == -1 && shape[1] == 2);
  REQUIRE(ortbind_strings_get_count(texts) == 5);
  REQUIRE(strcmp(ortbind_strings_get_data(texts, 1), "float32[n, 2]") == 0);
  REQUIRE(ortbind_strings_get_data(texts, 5) == NULL &&
          ortbind_strings_get_data(texts, -1) == NULL);
  REQUIRE(ortbind_strings_get_length(texts, 0) == 1 && ortbind_strings_get_length(texts, 5) == -1);
  ortbind_strings_free(texts);
  FAILS(
      ortbind_session_get_port(session, ORTBIND_ROLE_INPUT, 1, &kind, &type, shape, &rank, &texts),
      INVALID_ARGUMENT);
  FAILS(ortbind_session_get_port_count(session, 3, &rank), INVALID_ARGUMENT);
}

static void count_release(void* count) { ++*(int*)count; }

static void inputs_are_fresh_and_results_stay(ortbind_session session) {
  const int64_t shape[] = {1, 2};
  float row[] = {1, 2};
  int releases = 0;
  ortbind_binding binding = 0;
  ortbind_value x = 0;
  ortbind_value first = 0;
  ortbind_value second = 0;
  SUCCEEDS(ortbind_binding_create(session, NULL, 0, &binding));
  SUCCEEDS(ortbind_tensor_wrap(0, row, sizeof row, ORTBIND_TYPE_FLOAT32, shape, 2, 0, count_release,
                               &releases, &x));
  FAILS(ortbind_binding_run(binding), INVALID_STATE);
  FAILS(ortbind_binding_bind_input(binding, "z", x), UNKNOWN_NAME);
  SUCCEEDS(ortbind_binding_bind_input(binding, "x", x));
  SUCCEEDS(ortbind_value_close(x));
  SUCCEEDS(ortbind_binding_run(binding));
  SUCCEEDS(ortbind_binding_get_output(binding, "y", &first, NULL));

  row[1] = 0;
  SUCCEEDS(ortbind_binding_set_timeout(binding, INT64_MAX));
  SUCCEEDS(ortbind_binding_start(binding));
  FAILS(ortbind_binding_run(binding), BUSY);
  SUCCEEDS(ortbind_binding_wait(binding));
  SUCCEEDS(ortbind_binding_get_output(binding, "y", &second, NULL));
  REQUIRE(releases == 0);
  SUCCEEDS(ortbind_binding_close(binding));
  REQUIRE(releases == 1);
  REQUIRE(holds_row(first, 7, 10) && holds_row(second, 1, 2));
  SUCCEEDS(ortbind_value_close(first));
  SUCCEEDS(ortbind_value_close(second));
}

static void halves_round_to_nearest(void) {
  /* More than a vector's worth. 2049 and 2051 are ties, which go to the even neighbour. */
  const float numbers[] = {1, -2, 0.5F, 65504, 2049, 2051, 0, 0x1p-24F, 1, -2, 0.5F};
  const uint16_t expected[] = {0x3c00, 0xc000, 0x3800, 0x7bff, 0x6800, 0x6802,
                               0,      1,      0x3c00, 0xc000, 0x3800};
  const int64_t count = sizeof numbers / sizeof *numbers;
  uint16_t bits[sizeof expected / sizeof *expected];
  ortbind_value tensor = 0;
  SUCCEEDS(ortbind_tensor_create(0, ORTBIND_TYPE_FLOAT16, &count, 1, ORTBIND_CONVERSION_WIDTH,
                                 ORTBIND_TYPE_FLOAT32, numbers, count, &tensor));
  SUCCEEDS(ortbind_tensor_read(tensor, -1, ORTBIND_CONVERSION_BYTES, 0, bits, sizeof bits));
  REQUIRE(memcmp(bits, expected, sizeof bits) == 0);
  SUCCEEDS(ortbind_value_close(tensor));
}

static void bad_handles_are_errors(ortbind_session session) {
  const ortbind_value closed = make_row(0, 1, 2);
  int32_t kind = 0;
  SUCCEEDS(ortbind_value_close(closed));
  SUCCEEDS(ortbind_value_close(closed));
  FAILS(ortbind_value_get_kind(closed, &kind), CLOSED);
  FAILS(ortbind_value_get_kind(session, &kind), INVALID_ARGUMENT);
  FAILS(ortbind_value_get_kind(0, &kind), INVALID_ARGUMENT);
  FAILS(ortbind_value_get_kind(-1, &kind), INVALID_ARGUMENT);
  FAILS(ortbind_binding_run(INT64_MAX), INVALID_ARGUMENT);
}

static void null_pointers_and_negative_counts_are_errors(ortbind_session session) {
  const char* half_an_option[] = {"strict", NULL};
  const ortbind_value tensor = make_row(0, 1, 2);
  const int64_t one = 1;
  int64_t out = 0;
  ortbind_binding binding = 0;
  SUCCEEDS(ortbind_binding_create(session, NULL, 0, &binding));
  FAILS(ortbind_binding_create(session, NULL, 1, &out), INVALID_ARGUMENT);
  FAILS(ortbind_binding_create(session, half_an_option, 1, &out), INVALID_ARGUMENT);
  FAILS(ortbind_binding_create(session, half_an_option, -1, &out), INVALID_ARGUMENT);
  FAILS(ortbind_binding_create(session, NULL, 0, NULL), INVALID_ARGUMENT);
  FAILS(ortbind_binding_bind_input(binding, NULL, tensor), INVALID_ARGUMENT);
  FAILS(ortbind_binding_get_counter(binding, ORTBIND_COUNTER_LIVE_BYTES, &out), INVALID_ARGUMENT);
  FAILS(ortbind_session_open(NULL, NULL, 0, &out), INVALID_ARGUMENT);
  FAILS(ortbind_session_open_bytes(NULL, 1, NULL, 0, &out), INVALID_ARGUMENT);
  FAILS(ortbind_session_open_bytes(&one, -1, NULL, 0, &out), INVALID_ARGUMENT);
  FAILS(ortbind_session_wrap_native(NULL, 0, &out), INVALID_ARGUMENT);
  FAILS(ortbind_memory_open(NULL, &out), INVALID_ARGUMENT);
  FAILS(ortbind_tensor_allocate(0, ORTBIND_TYPE_FLOAT32, NULL, 1, &out), INVALID_ARGUMENT);
  FAILS(ortbind_tensor_allocate(0, ORTBIND_TYPE_FLOAT32, &one, -1, &out), INVALID_ARGUMENT);
  FAILS(ortbind_tensor_allocate(0, ORTBIND_TYPE_FLOAT32, &one, 1, NULL), INVALID_ARGUMENT);
  FAILS(ortbind_tensor_write(tensor, ORTBIND_CONVERSION_BYTES, 0, NULL, 8), INVALID_ARGUMENT);
  FAILS(ortbind_tensor_write(tensor, 3, ORTBIND_TYPE_FLOAT32, &one, 2), INVALID_ARGUMENT);
  FAILS(ortbind_tensor_read(tensor, -1, ORTBIND_CONVERSION_BYTES, 0, NULL, 8), INVALID_ARGUMENT);
  FAILS(ortbind_tensor_wrap_native(NULL, 0, &out), INVALID_ARGUMENT);
  FAILS(ortbind_tensor_import_dlpack(NULL, &out), INVALID_ARGUMENT);
  FAILS(ortbind_sequence_create(NULL, 1, 0, &out), INVALID_ARGUMENT);
  FAILS(ortbind_runtime_adopt(NULL, 23), INVALID_ARGUMENT);
  FAILS(ortbind_runtime_get_counter(-1, &out), INVALID_ARGUMENT);
  SUCCEEDS(ortbind_tensor_describe(tensor, NULL, NULL, NULL, NULL, NULL, NULL));
  ortbind_error_free(NULL);
  ortbind_strings_free(NULL);
  SUCCEEDS(ortbind_binding_close(binding));
  SUCCEEDS(ortbind_value_close(tensor));
}

int main(void) {
  int64_t live = -1;
  ortbind_session session = 0;
  FAILS(ortbind_session_open("absent.onnx", NULL, 0, &session), INVALID_MODEL);
  session = open_linear();
  a_model_describes_its_input(session);
  inputs_are_fresh_and_results_stay(session);
  halves_round_to_nearest();
  bad_handles_are_errors(session);
  null_pointers_and_negative_counts_are_errors(session);
  SUCCEEDS(ortbind_session_close(session));
  SUCCEEDS(ortbind_runtime_get_counter(ORTBIND_COUNTER_LIVE_OBJECTS, &live));
  REQUIRE(live == 0);
  (void)printf("ortbind %s: the C ABI works\n", ortbind_library_get_version());
  return EXIT_SUCCESS;
}
