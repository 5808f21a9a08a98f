#ifndef ORTBIND_CPP_OPTIONS_HPP
#define ORTBIND_CPP_OPTIONS_HPP

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ortbind/cpp/text.hpp"

namespace ortbind {

/// A key with its value, which may be text, a path, an integer or a boolean.
struct Option {
  Option(std::string name, std::string_view text) : key(std::move(name)), value(text) {}

  template <std::same_as<std::filesystem::path> Path>
  Option(std::string name, const Path& path) : key(std::move(name)), value(detail::to_utf8(path)) {}

  template <std::integral Integer>
  Option(std::string name, Integer number) : key(std::move(name)) {
    if constexpr (std::same_as<Integer, bool>) {
      value = number ? "true" : "false";
    } else {
      value = std::to_string(number);
    }
  }

  bool operator==(const Option&) const = default;

  std::string key;
  std::string value;
};

/// Options in order, as in `{{"device", "cuda:0"}, {"intra_op_threads", 2}}`. The keys that a call
/// takes are listed at its function in ortbind.h; any other is an error.
class Options {
 public:
  Options() = default;
  Options(std::initializer_list<Option> options) : options_(options) {}

  template <class T>
  Options& add(std::string key, const T& value) & {
    options_.emplace_back(std::move(key), value);
    return *this;
  }

  template <class T>
  [[nodiscard]] Options add(std::string key, const T& value) && {
    return std::move(add(std::move(key), value));
  }

  [[nodiscard]] auto begin() const noexcept { return options_.begin(); }
  [[nodiscard]] auto end() const noexcept { return options_.end(); }

 private:
  std::vector<Option> options_;
};

namespace detail {

/// Options as the C ABI takes them. They must outlive this object.
class FlatOptions {
 public:
  explicit FlatOptions(const Options& options) {
    for (const Option& option : options) {
      refuse_nul(option.key);
      refuse_nul(option.value);
      strings_.push_back(option.key.c_str());
      strings_.push_back(option.value.c_str());
    }
  }

  [[nodiscard]] const char* const* data() const noexcept { return strings_.data(); }
  [[nodiscard]] std::int64_t count() const noexcept { return std::ssize(strings_) / 2; }

 private:
  std::vector<const char*> strings_;
};

}  // namespace detail
}  // namespace ortbind

#endif  // ORTBIND_CPP_OPTIONS_HPP
