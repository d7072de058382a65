// cuDSS: solves a small sparse system whose solution is known.
#include "probe/components.hpp"
#include "probe/device.hpp"

#include <fmt/format.h>

#include <cmath>

namespace cudaenv::nvidia {

constexpr int CUDA_R_32F = 0;
constexpr int CUDA_R_32I = 10;
constexpr int CUDSS_MTYPE_GENERAL = 0;
constexpr int CUDSS_MVIEW_FULL = 0;
constexpr int CUDSS_BASE_ZERO = 0;
constexpr int CUDSS_LAYOUT_COL_MAJOR = 0;
constexpr int CUDSS_PHASE_ANALYSIS = 3;
constexpr int CUDSS_PHASE_FACTORIZATION = 4;
constexpr int CUDSS_PHASE_SOLVE = 0x3f0;
using Extent = std::int64_t;
FUNCTION(cudssCreate, int(Handle*));
FUNCTION(cudssConfigCreate, int(Handle*));
FUNCTION(cudssDataCreate, int(Handle, Handle*));
FUNCTION(cudssMatrixCreateDn, int(Handle*, Extent, Extent, Extent, void*, int, int));
FUNCTION(cudssMatrixCreateCsr,
         int(Handle*, Extent, Extent, Extent, void*, void*, void*, void*, int, int, int, int, int));
FUNCTION(cudssExecute, int(Handle, int, Handle, Handle, Handle, Handle, Handle));

} // namespace cudaenv::nvidia

namespace cudaenv {
namespace {

using namespace nvidia;

constexpr int k_unknowns = 64;

struct SparseSystem {
  std::vector<int> row_starts{0};
  std::vector<int> columns;
  std::vector<float> values;
  std::vector<float> right_side;
};

/// Three diagonals, of which the middle one dominates.
SparseSystem system_solved_by(const std::vector<float>& solution) {
  SparseSystem system;
  for (int row = 0; row < k_unknowns; ++row) {
    float sum = 0;
    for (int column = std::max(row - 1, 0); column < std::min(row + 2, k_unknowns); ++column) {
      system.columns.push_back(column);
      system.values.push_back(column == row ? 4.0F : 1.0F);
      sum += system.values.back() * solution[column];
    }
    system.right_side.push_back(sum);
    system.row_starts.push_back(static_cast<int>(system.columns.size()));
  }
  return system;
}

std::string run_sparse_solve(const OperationInput& input) {
  if (!input.version.starts_with({0, 7})) { // its phases and parameters differ before and after
    throw NotSupported{"a system is solved only with cuDSS 0.7"};
  }
  const std::vector<float> solution = random_numbers(k_unknowns);
  const SparseSystem system = system_solved_by(solution);
  const DeviceArray<int> row_starts{input.runtime, system.row_starts};
  const DeviceArray<int> columns{input.runtime, system.columns};
  const DeviceArray<float> values{input.runtime, system.values};
  const DeviceArray<float> right_side{input.runtime, system.right_side};
  const DeviceArray<float> unknowns{input.runtime, std::vector<float>(k_unknowns)};

  const Library& cudss = input.library;
  Handle session = nullptr;
  Handle settings = nullptr;
  Handle factors = nullptr;
  Handle a = nullptr;
  Handle b = nullptr;
  Handle x = nullptr;
  cudss.call(cudssCreate, &session);
  cudss.call(cudssConfigCreate, &settings);
  cudss.call(cudssDataCreate, session, &factors);
  cudss.call(cudssMatrixCreateCsr, &a, k_unknowns, k_unknowns, std::ssize(system.values),
             row_starts.address(), nullptr, columns.address(), values.address(), CUDA_R_32I, CUDA_R_32F,
             CUDSS_MTYPE_GENERAL, CUDSS_MVIEW_FULL, CUDSS_BASE_ZERO);
  cudss.call(cudssMatrixCreateDn, &b, k_unknowns, 1, k_unknowns, right_side.address(), CUDA_R_32F,
             CUDSS_LAYOUT_COL_MAJOR);
  cudss.call(cudssMatrixCreateDn, &x, k_unknowns, 1, k_unknowns, unknowns.address(), CUDA_R_32F,
             CUDSS_LAYOUT_COL_MAJOR);
  for (const int phase : {CUDSS_PHASE_ANALYSIS, CUDSS_PHASE_FACTORIZATION, CUDSS_PHASE_SOLVE}) {
    cudss.call(cudssExecute, session, phase, settings, factors, a, x, b);
  }

  std::vector<float> found = unknowns.read();
  for (float& value : found) {
    value = std::round(value * 1024) / 1024; // its divisions are not exact
  }
  compare("the solution", found, solution);
  return fmt::format("a sparse system of {} unknowns is solved", k_unknowns);
}

const OperationFor k_registered{"cudss", run_sparse_solve};

} // namespace
} // namespace cudaenv
