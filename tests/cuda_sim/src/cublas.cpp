// The part of cuBLAS that float Gemm and MatMul use, computed on the host in stream order.
#include <cublas_v2.h>

#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "address_space.h"
#include "call.h"
#include "handles.h"
#include "kernels.h"
#include "ledger.h"
#include "scheduler.h"
#include "settings.h"

using namespace cuda_sim;

namespace {

struct Context {
  int device = 0;
  cudaStream_t stream = nullptr;
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
};

auto& contexts() { return instance<HandleTable<cublasHandle_t, Context>>(); }

template <typename Body>
cublasStatus_t blas_call(const Body& body) {
  return call(body) == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

// A column-major matrix in device memory, as it is after the optional transposition.
struct Matrix {
  const float* address;
  int64_t rows;
  int64_t columns;
  int64_t leading;
  bool transposed;

  [[nodiscard]] int64_t index(int64_t row, int64_t column) const {
    return transposed ? (row * leading) + column : (column * leading) + row;
  }

  [[nodiscard]] float* on(int device) const {
    const int64_t count = rows == 0 || columns == 0 ? 0 : index(rows - 1, columns - 1) + 1;
    return memory().floats_on(device, address, static_cast<size_t>(count));
  }
};

Matrix matrix(const float* address, int rows, int columns, int leading,
              cublasOperation_t operation = CUBLAS_OP_N) {
  return {.address = address,
          .rows = rows,
          .columns = columns,
          .leading = leading,
          .transposed = operation != CUBLAS_OP_N};
}

// The bits of an operand that a product reads. TF32 has 10 of the 23 after the binary point.
uint32_t operand_bits(cublasHandle_t handle) {
  cublasMath_t mode = CUBLAS_DEFAULT_MATH;
  cublasGetMathMode(handle, &mode);
  const std::scoped_lock lock(big_lock());
  return settings().tf32 != 0 && mode == CUBLAS_TF32_TENSOR_OP_MATH ? 0xFFFFE000 : 0xFFFFFFFF;
}

// c = alpha * a * b + beta * c
void multiply(int device, uint32_t bits, float alpha, const Matrix& a, const Matrix& b, float beta,
              const Matrix& c) {
  const auto read = [bits](float value) {
    return std::bit_cast<float>(std::bit_cast<uint32_t>(value) & bits);
  };
  const float* left = a.on(device);
  const float* right = b.on(device);
  float* result = c.on(device);
  for (int64_t column = 0; column < c.columns; ++column) {
    for (int64_t row = 0; row < c.rows; ++row) {
      float sum = 0;
      for (int64_t inner = 0; inner < a.columns; ++inner) {
        sum += read(left[a.index(row, inner)]) * read(right[b.index(inner, column)]);
      }
      // With beta 0 the old contents may be anything, NaN included.
      float& cell = result[c.index(row, column)];
      cell = (alpha * sum) + (beta == 0 ? 0 : beta * cell);
    }
  }
}

// Queues `compute(device)` on the handle's stream, counted under `total`.
cublasStatus_t issue(cublasHandle_t handle, Total total, std::function<void(int)> compute) {
  return blas_call([&] {
    const Context& context = contexts().at(handle);
    const int device = context.device;
    const std::shared_ptr<Stream> stream = scheduler().stream(context.stream);
    if (device != this_thread().device || device != stream->device) {
      violation(cudaErrorInvalidResourceHandle, "using a cuBLAS handle with another GPU");
    }
    scheduler().issue(stream, {.count = [=] { ledger().add_on(device, total); },
                               .perform = [device, run = std::move(compute)] { run(device); },
                               .is_compute = true});
  });
}

cublasStatus_t issue_as_kernel(cublasHandle_t handle, const char* name) {
  return blas_call([&] { issue_kernel(scheduler().stream(contexts().at(handle).stream), name); });
}

}  // namespace

// Products of 16-bit floats are not computed. Only their first argument is declared here.
extern "C" {
cublasStatus_t half_gemm(cublasHandle_t handle) asm("cublasGemmEx");
cublasStatus_t half_gemm_batched(cublasHandle_t handle) asm("cublasGemmBatchedEx");
cublasStatus_t half_gemm_strided(cublasHandle_t handle) asm("cublasGemmStridedBatchedEx");
}

cublasStatus_t half_gemm(cublasHandle_t handle) { return issue_as_kernel(handle, "cublasGemmEx"); }

cublasStatus_t half_gemm_batched(cublasHandle_t handle) {
  return issue_as_kernel(handle, "cublasGemmBatchedEx");
}

cublasStatus_t half_gemm_strided(cublasHandle_t handle) {
  return issue_as_kernel(handle, "cublasGemmStridedBatchedEx");
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return blas_call([&] { *handle = contexts().add({.device = this_thread().device}); });
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return blas_call([&] { contexts().remove(handle); });
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId) {
  return blas_call([&] { contexts().at(handle).stream = streamId; });
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return blas_call([&] { *mode = contexts().at(handle).math; });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return blas_call([&] { contexts().at(handle).math = mode; });
}

const char* cublasGetStatusName(cublasStatus_t status) {
  return status == CUBLAS_STATUS_SUCCESS ? "CUBLAS_STATUS_SUCCESS"
                                         : "CUBLAS_STATUS_EXECUTION_FAILED";
}

const char* cublasGetStatusString(cublasStatus_t status) { return cublasGetStatusName(status); }

cublasStatus_t cublasSgemmStridedBatched(cublasHandle_t handle, cublasOperation_t transa,
                                         cublasOperation_t transb, int m, int n, int k,
                                         const float* alpha, const float* A, int lda,
                                         long long strideA, const float* B, int ldb,
                                         long long strideB, const float* beta, float* C, int ldc,
                                         long long strideC, int batchCount) {
  const uint32_t bits = operand_bits(handle);
  return issue(handle, Total::kGemms, [=, scale = *alpha, keep = *beta](int device) {
    for (int batch = 0; batch < batchCount; ++batch) {
      multiply(device, bits, scale, matrix(A + (batch * strideA), m, k, lda, transa),
               matrix(B + (batch * strideB), k, n, ldb, transb), keep,
               matrix(C + (batch * strideC), m, n, ldc));
    }
  });
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t transa,
                           cublasOperation_t transb, int m, int n, int k, const float* alpha,
                           const float* A, int lda, const float* B, int ldb, const float* beta,
                           float* C, int ldc) {
  return cublasSgemmStridedBatched(handle, transa, transb, m, n, k, alpha, A, lda, 0, B, ldb, 0,
                                   beta, C, ldc, 0, 1);
}

// MatMul's form for batches that broadcast. The arrays of addresses are device memory too.
cublasStatus_t cublasSgemmBatched(cublasHandle_t handle, cublasOperation_t transa,
                                  cublasOperation_t transb, int m, int n, int k, const float* alpha,
                                  const float* const Aarray[], int lda, const float* const Barray[],
                                  int ldb, const float* beta, float* const Carray[], int ldc,
                                  int batchCount) {
  const uint32_t bits = operand_bits(handle);
  return issue(handle, Total::kGemms, [=, scale = *alpha, keep = *beta](int device) {
    const auto read = [](const float* const* slot) {
      const Place place = memory().find(static_cast<const void*>(slot), sizeof *slot);
      return *reinterpret_cast<const float* const*>(place.bytes);
    };
    for (int batch = 0; batch < batchCount; ++batch) {
      multiply(device, bits, scale, matrix(read(Aarray + batch), m, k, lda, transa),
               matrix(read(Barray + batch), k, n, ldb, transb), keep,
               matrix(read(Carray + batch), m, n, ldc));
    }
  });
}

// Transpose uses it for matrices: C = alpha * A + beta * B, each of them optionally transposed.
cublasStatus_t cublasSgeam(cublasHandle_t handle, cublasOperation_t transa,
                           cublasOperation_t transb, int m, int n, const float* alpha,
                           const float* A, int lda, const float* beta, const float* B, int ldb,
                           float* C, int ldc) {
  return issue(handle, Total::kGemms, [=, first = *alpha, second = *beta](int device) {
    const Matrix a = matrix(A, m, n, lda, transa);
    const Matrix b = matrix(B, m, n, ldb, transb);
    const Matrix c = matrix(C, m, n, ldc);
    const float* left = a.on(device);
    const float* right = second == 0 ? nullptr : b.on(device);
    float* result = c.on(device);
    for (int64_t column = 0; column < n; ++column) {
      for (int64_t row = 0; row < m; ++row) {
        const float added = right == nullptr ? 0 : second * right[b.index(row, column)];
        result[c.index(row, column)] = (first * left[a.index(row, column)]) + added;
      }
    }
  });
}

// Gemm spreads a scalar bias with it, by a source step of 0.
cublasStatus_t cublasScopy(cublasHandle_t handle, int n, const float* x, int incx, float* y,
                           int incy) {
  return issue(handle, Total::kMemsets, [=](int device) {
    const float* source = matrix(x, 1, n, incx).on(device);
    float* target = matrix(y, 1, n, incy).on(device);
    for (int64_t i = 0; i < n; ++i) {
      target[i * incy] = source[i * incx];
    }
  });
}
