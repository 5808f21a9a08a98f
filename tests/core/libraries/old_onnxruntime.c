/* Answers as ONNX Runtime 1.17 does. Its table is empty, so calling any slot of it crashes. */
#include <onnxruntime_c_api.h>
#include <stddef.h>
#include <stdint.h>

enum { kNewestApi = 17 };

static const OrtApi* ORT_API_CALL get_api(uint32_t version) {
  static const OrtApi kEmptyTable;
  return version <= kNewestApi ? &kEmptyTable : NULL;
}

static const char* ORT_API_CALL get_version(void) { return "1.17.3"; }

const OrtApiBase* ORT_API_CALL OrtGetApiBase(void) {
  static const OrtApiBase kBase = {get_api, get_version};
  return &kBase;
}
