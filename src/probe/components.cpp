#include "probe/components.hpp"

namespace cudaenv {
namespace {

using nvidia::Function;

std::map<std::string_view, Operation>& operations() {
  static std::map<std::string_view, Operation> by_key;
  return by_key;
}

std::string no_operation(const OperationInput& /*input*/) {
  throw NotSupported{"the probe has no operation for it"};
}

} // namespace

Version stated_version(const Library& library, const ComponentKind* kind) {
  const char* name = kind->identity.function.name.c_str();
  if (library.find(Function<void()>{name}) == nullptr) {
    return {};
  }
  std::array<int, 3> parts{};
  switch (kind->identity.function.form) {
  case VersionFunction::Form::returns_packed:
    return Version::from_packed_number(library.find(Function<int()>{name})());
  case VersionFunction::Form::writes_packed:
    library.status_of(Function<int(int*)>{name}, &parts[0]);
    return Version::from_packed_number(parts[0]);
  case VersionFunction::Form::writes_parts:
    library.find(Function<void(int*, int*, int*)>{name})(&parts[0], &parts[1], &parts[2]);
    break;
  case VersionFunction::Form::writes_each_part:
    for (int index = 0; index < 3; ++index) {
      library.status_of(Function<int(int, int*)>{name}, index, &parts.at(index));
    }
    break;
  }
  return {parts[0], parts[1], parts[2]};
}

Version stated_cuda(const Library& library, const ComponentKind* kind) {
  auto* const function = library.find(Function<int()>{kind->identity.cuda_function.c_str()});
  return function != nullptr ? Version::from_cuda_number(function()) : Version{};
}

Operation find_operation(const ComponentKind* kind) {
  const auto found = operations().find(kind->key);
  return found != operations().end() ? found->second : no_operation;
}

OperationFor::OperationFor(std::string_view key, Operation operation) noexcept {
  operations().emplace(key, operation);
}

} // namespace cudaenv
