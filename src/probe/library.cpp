#include "probe/library.hpp"

#include <fmt/format.h>

#include <dlfcn.h>

namespace cudaenv {

Library Library::open(const std::string& name) {
  Library library;
  // Lazily, as a linked program does: some releases of cuSOLVER leave OpenMP's symbols undefined.
  library.m_handle = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!library) {
    throw Failure{::dlerror(), "dlopen"};
  }
  return library;
}

void* Library::symbol(const char* name) const {
  return m_handle != nullptr ? ::dlsym(m_handle, name) : nullptr;
}

Library Library::explained_by(nvidia::Function<const char*(int)> function) const {
  Library library = *this;
  library.m_explain = function;
  return library;
}

const char* Library::meaning_of(int status) const {
  using namespace nvidia;
  if (m_explain) {
    return find(*m_explain) != nullptr ? find(*m_explain)(status) : nullptr;
  }
  for (const auto& explain :
       {cudnnGetErrorString, cublasGetStatusName, nvrtcGetErrorString, cudaGetErrorString}) {
    if (auto* const address = find(explain)) {
      return address(status);
    }
  }
  const char* meaning = nullptr;
  status_of(cuGetErrorName, status, &meaning);
  return meaning;
}

Failure Library::failure(const char* function, int status) const {
  if (status == k_missing) {
    return Failure{fmt::format("the library has no function {}", function)};
  }
  const char* meaning = meaning_of(status);
  const std::string words = meaning != nullptr ? fmt::format(" ({})", meaning) : "";
  return Failure{fmt::format("{} gave error {}{}", function, status, words), function, status};
}

} // namespace cudaenv
