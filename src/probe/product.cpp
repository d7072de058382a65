#include "probe/product.hpp"

#include "probe/device.hpp"
#include "probe/journal.hpp"

#include <fmt/format.h>

#include <chrono>

namespace cudaenv {
namespace {

using namespace nvidia;

constexpr std::size_t k_checked_side = 32;

/// Square matrices in cuBLAS's order, column by column.
class MatrixProduct {
public:
  MatrixProduct(const Library& cublas, const Library& runtime, std::size_t side)
      : m_cublas{cublas}, m_runtime{runtime}, m_side{side}, m_left{random_numbers(side * side)},
        m_right{random_numbers(side * side)}, m_a{runtime, m_left}, m_b{runtime, m_right}, m_c{runtime,
                                                                                               side * side} {
    cublas.call(cublasCreate_v2, &m_session);
  }

  /// Returns the seconds that it took.
  double multiply() const {
    const float one = 1;
    const float zero = 0;
    const auto n = static_cast<int>(m_side);
    const auto start = std::chrono::steady_clock::now();
    m_cublas.call(cublasSgemm_v2, m_session, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, m_a.address(), n,
                  m_b.address(), n, &zero, m_c.address(), n);
    m_runtime.call(cudaDeviceSynchronize);
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
  }

  void check_corner() const {
    const std::vector<float> result = m_c.read();
    std::vector<float> gpu;
    std::vector<float> cpu;
    for (std::size_t column = 0; column < k_checked_side; ++column) {
      for (std::size_t row = 0; row < k_checked_side; ++row) {
        float sum = 0;
        for (std::size_t i = 0; i < m_side; ++i) {
          sum += m_left[i * m_side + row] * m_right[column * m_side + i];
        }
        cpu.push_back(sum);
        gpu.push_back(result[column * m_side + row]);
      }
    }
    compare("cuBLAS", gpu, cpu);
  }

private:
  const Library& m_cublas;
  const Library& m_runtime;
  std::size_t m_side;
  std::vector<float> m_left;
  std::vector<float> m_right;
  DeviceArray<float> m_a;
  DeviceArray<float> m_b;
  DeviceArray<float> m_c;
  Handle m_session = nullptr;
};

} // namespace

std::string check_product(const Library& cublas, const Library& runtime) {
  const MatrixProduct product{cublas, runtime, k_checked_side};
  product.multiply();
  product.check_corner();
  return fmt::format("a {0}x{0} product matches the CPU's", k_checked_side);
}

std::string time_product(const Library& cublas, const Library& runtime) {
  constexpr std::size_t k_side = 8192;
  const MatrixProduct product{cublas, runtime, k_side};
  product.multiply(); // the first call loads kernels and wakes the clocks
  std::array<double, 9> seconds{};
  for (double& one : seconds) {
    one = product.multiply();
  }
  product.check_corner();
  std::ranges::sort(seconds);
  const double tflops = 2.0 * k_side * k_side * k_side / seconds[seconds.size() / 2] / 1e12;
  note("tflops", tflops);
  return fmt::format("{0:.1f} TFLOP/s in FP32, the median of {2} products of {1}x{1}", tflops, k_side,
                     seconds.size());
}

} // namespace cudaenv
