#include "select/unusable.hpp"

#include <fmt/format.h>

namespace cudaenv {

Unusable::Unusable(const Toolkit& registered, const Checked<Toolkit>& checked)
    : m_title{"CUDA"}, m_name{registered.name}, m_version{registered.version}, m_root{registered.root},
      m_condition{checked.condition}, m_cause{checked.cause} {}

Unusable::Unusable(const Component& registered, const Checked<Component>& checked)
    : m_title{registered.kind->title}, m_name{registered.name}, m_version{registered.version},
      m_root{registered.root}, m_condition{checked.condition}, m_cause{checked.cause} {}

Error Unusable::error(const Origin& origin, const std::string& getting) const {
  const std::string message = fmt::format("{} {} (requested by {}) is registered at {}, but {}", m_title,
                                          m_version.text(), describe(origin), m_root.string(), m_cause);
  if (m_condition == Condition::unreachable) {
    return Error{message, Hint{"try again when it is back, or select one that lies elsewhere"}};
  }
  if (m_condition == Condition::damaged) {
    return Error{message,
                 Hint{fmt::format("install it again, or run 'cudaenv remove {}' to do without it", m_name)},
                 ErrorKind::not_installed};
  }
  return Error{message, Hint{getting}, ErrorKind::not_installed};
}

std::string Unusable::warning(const std::string& instead) const {
  const std::string cure =
      may_be_passed_over() ? fmt::format("; if it is gone for good, run 'cudaenv remove {}'", m_name) : "";
  return fmt::format("{} {} is registered at {}, but {}, so {} is selected{}", m_title, m_version.text(),
                     m_root.string(), m_cause, instead, cure);
}

} // namespace cudaenv
