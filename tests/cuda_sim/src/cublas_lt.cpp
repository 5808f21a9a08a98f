// The CUDA provider makes a cuBLASLt handle for each thread, whether a model needs one or not.
#include <cublasLt.h>

#include "call.h"

cublasStatus_t cublasLtCreate(cublasLtHandle_t* lightHandle) {
  const std::scoped_lock lock(cuda_sim::big_lock());
  *lightHandle = cuda_sim::new_handle<cublasLtHandle_t>();
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t /*lightHandle*/) { return CUBLAS_STATUS_SUCCESS; }
