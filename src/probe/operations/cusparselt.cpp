// cuSPARSELt: the product of a matrix with every other element zero and a dense one.
#include "probe/components.hpp"
#include "probe/device.hpp"

#include <fmt/format.h>

namespace cudaenv::nvidia {

constexpr int CUDA_R_32F = 0;
constexpr int CUSPARSE_ORDER_ROW = 2;
constexpr int CUSPARSE_OPERATION_NON_TRANSPOSE = 0;
constexpr int CUSPARSE_OPERATION_TRANSPOSE = 1;
constexpr int CUSPARSE_COMPUTE_32F = 2;
constexpr int CUSPARSELT_SPARSITY_50_PERCENT = 0;
constexpr int CUSPARSELT_MATMUL_ALG_DEFAULT = 0;
using Extent = std::int64_t;
FUNCTION(cusparseLtGetErrorName, const char*(int));
FUNCTION(cusparseLtInit, int(void*));
FUNCTION(cusparseLtDenseDescriptorInit, int(void*, void*, Extent, Extent, Extent, unsigned, int, int));
FUNCTION(cusparseLtStructuredDescriptorInit,
         int(void*, void*, Extent, Extent, Extent, unsigned, int, int, int));
FUNCTION(cusparseLtMatmulDescriptorInit, int(void*, void*, int, int, void*, void*, void*, void*, int));
FUNCTION(cusparseLtMatmulAlgSelectionInit, int(void*, void*, void*, int));
FUNCTION(cusparseLtMatmulPlanInit, int(void*, void*, void*, void*));
FUNCTION(cusparseLtMatmulGetWorkspace, int(void*, void*, Size*));
FUNCTION(cusparseLtSpMMACompressedSize, int(void*, void*, Size*, Size*));
FUNCTION(cusparseLtSpMMACompress, int(void*, void*, const void*, void*, void*, Handle));
FUNCTION(cusparseLtMatmul,
         int(void*, void*, const void*, void*, void*, const void*, void*, void*, void*, Handle*, int));

} // namespace cudaenv::nvidia

namespace cudaenv {
namespace {

using namespace nvidia;

constexpr int k_side = 64;
constexpr int k_area = k_side * k_side;
constexpr unsigned k_alignment = 16;

/// The caller allocates cuSPARSELt's structures. The largest that a release has had takes 13,072 bytes.
struct alignas(k_alignment) Opaque {
  std::array<char, 32768> bytes{};
};

/// Both are stored by rows, and the second is transposed.
std::vector<float> multiply_on_cpu(const std::vector<float>& left, const std::vector<float>& right) {
  std::vector<float> product(k_area);
  for (int cell = 0; cell < k_area; ++cell) {
    for (int i = 0; i < k_side; ++i) {
      product[cell] += left[cell / k_side * k_side + i] * right[cell % k_side * k_side + i];
    }
  }
  return product;
}

std::string run_sparse_product(const OperationInput& input) {
  if (input.version < Version{0, 6}) { // earlier releases number the types of computation differently
    throw NotSupported{"the product needs cuSPARSELt 0.6 or later"};
  }
  if (input.capability < Version{8, 0}) {
    throw NotSupported{"cuSPARSELt needs a GPU of compute capability 8.0 or more"};
  }
  const Library library = input.library.explained_by(cusparseLtGetErrorName);
  Opaque session;
  Opaque sparse;
  Opaque dense;
  Opaque product;
  Opaque algorithm;
  Opaque plan;
  library.call(cusparseLtInit, &session);
  library.call(cusparseLtStructuredDescriptorInit, &session, &sparse, k_side, k_side, k_side, k_alignment,
               CUDA_R_32F, CUSPARSE_ORDER_ROW, CUSPARSELT_SPARSITY_50_PERCENT);
  library.call(cusparseLtDenseDescriptorInit, &session, &dense, k_side, k_side, k_side, k_alignment,
               CUDA_R_32F, CUSPARSE_ORDER_ROW);
  library.call(cusparseLtMatmulDescriptorInit, &session, &product, CUSPARSE_OPERATION_NON_TRANSPOSE,
               CUSPARSE_OPERATION_TRANSPOSE, &sparse, &dense, &dense, &dense, CUSPARSE_COMPUTE_32F);
  library.call(cusparseLtMatmulAlgSelectionInit, &session, &algorithm, &product,
               CUSPARSELT_MATMUL_ALG_DEFAULT);
  library.call(cusparseLtMatmulPlanInit, &session, &plan, &product, &algorithm);

  std::vector<float> left = random_numbers(k_area);
  for (int i = 0; i < k_area; i += 2) {
    left[i] = 0;
  }
  const std::vector<float> right = random_numbers(k_area);
  Size compressed_size = 0;
  Size buffer_size = 0;
  Size workspace_size = 0;
  library.call(cusparseLtSpMMACompressedSize, &session, &plan, &compressed_size, &buffer_size);
  library.call(cusparseLtMatmulGetWorkspace, &session, &plan, &workspace_size);
  const DeviceArray<float> a{input.runtime, left};
  const DeviceArray<float> b{input.runtime, right};
  const DeviceArray<float> c{input.runtime, std::vector<float>(k_area)};
  const DeviceArray<char> compressed{input.runtime, compressed_size};
  const DeviceArray<char> buffer{input.runtime, buffer_size};
  const DeviceArray<char> workspace{input.runtime, workspace_size};
  library.call(cusparseLtSpMMACompress, &session, &plan, a.address(), compressed.address(), buffer.address(),
               nullptr);

  const float one = 1;
  const float zero = 0;
  library.call(cusparseLtMatmul, &session, &plan, &one, compressed.address(), b.address(), &zero, c.address(),
               c.address(), workspace.address(), nullptr, 0);
  compare("the sparse product", c.read(), multiply_on_cpu(left, right));
  return fmt::format("a sparse {0}x{0} product matches the CPU's", k_side);
}

const OperationFor k_registered{"cusparselt", run_sparse_product};

} // namespace
} // namespace cudaenv
