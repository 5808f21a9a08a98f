#ifndef ORTBIND_CPP_TENSOR_HPP
#define ORTBIND_CPP_TENSOR_HPP

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <numeric>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "ortbind/cpp/element_type.hpp"
#include "ortbind/cpp/error.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/cpp/memory.hpp"
#include "ortbind/cpp/shape.hpp"
#include "ortbind/cpp/text.hpp"
#include "ortbind/cpp/value.hpp"
#include "ortbind/ortbind.h"

struct DLManagedTensorVersioned;

namespace ortbind {

/// What a tensor may do with memory that it wraps.
enum class Access : std::int32_t {
  kReadWrite = 0,
  kReadOnly = ORTBIND_FLAG_READ_ONLY,  ///< An input only.
};

/// A tensor's host memory as a contiguous range, which keeps that memory alive. Ordering access
/// through it against runs on other threads is up to the caller.
template <class T>
class View {
 public:
  using value_type = std::remove_const_t<T>;
  using iterator = T*;
  using const_iterator = T*;

  View(const View&) = delete;
  View& operator=(const View&) = delete;
  View(View&& other) noexcept
      : owner_(std::move(other.owner_)), elements_(std::exchange(other.elements_, {})) {}

  View& operator=(View&& other) noexcept {
    owner_ = std::move(other.owner_);
    elements_ = std::exchange(other.elements_, {});
    return *this;
  }

  ~View() = default;

  [[nodiscard]] T* data() const noexcept { return elements_.data(); }
  [[nodiscard]] std::size_t size() const noexcept { return elements_.size(); }
  [[nodiscard]] bool empty() const noexcept { return elements_.empty(); }
  [[nodiscard]] T* begin() const noexcept { return data(); }
  [[nodiscard]] T* end() const noexcept { return std::to_address(elements_.end()); }
  T& operator[](std::size_t index) const noexcept { return elements_[index]; }

 private:
  friend class Tensor;

  View(Value owner, std::span<T> elements) : owner_(std::move(owner)), elements_(elements) {}

  Value owner_;
  std::span<T> elements_;
};

/// Elements of one type and shape, in the memory of any device.
///
/// Reading and writing convert by value where the C++ type is not the tensor's: floats round to
/// nearest, and a number that the target cannot hold is an error. Like a `std::span`, a const
/// Tensor does not make its elements const.
class Tensor : public Value {
 public:
  static constexpr Kind kKind = Kind::kTensor;

  using Value::Value;

  /// Zeroed; strings are empty.
  [[nodiscard]] static Tensor allocate(const Memory& memory, ElementType type, Integers shape) {
    return detail::make<Tensor>(ortbind_tensor_allocate, memory.handle(), code(type), shape.data(),
                                shape.size());
  }

  /// Allocates and writes in one call.
  template <ElementRange Range>
  [[nodiscard]] static Tensor create(const Memory& memory, ElementType type, Integers shape,
                                     const Range& elements) {
    return detail::make<Tensor>(ortbind_tensor_create, memory.handle(), code(type), shape.data(),
                                shape.size(), ORTBIND_CONVERSION_VALUE, code(kTypeIn<Range>),
                                std::ranges::data(elements), std::ranges::ssize(elements));
  }

  /// A copy of `elements`, of their own type.
  template <ElementRange Range>
  [[nodiscard]] static Tensor of(const Range& elements, Integers shape,
                                 const Memory& memory = Memory::cpu()) {
    return create(memory, kTypeIn<Range>, shape, elements);
  }

  template <Element T>
  [[nodiscard]] static Tensor of(std::initializer_list<T> elements, Integers shape,
                                 const Memory& memory = Memory::cpu()) {
    return of(std::span(elements), shape, memory);
  }

  /// A one-dimensional copy on the host.
  template <ElementRange Range>
  [[nodiscard]] static Tensor of(const Range& elements) {
    return of(elements, {std::ranges::ssize(elements)});
  }

  template <Element T>
  [[nodiscard]] static Tensor of(std::initializer_list<T> elements) {
    return of(std::span(elements));
  }

  template <Element T>
  [[nodiscard]] static Tensor scalar(T element, const Memory& memory = Memory::cpu()) {
    return of(std::span(&element, 1), {}, memory);
  }

  /// Strings may hold any bytes, and live on the host.
  template <std::ranges::input_range Range = std::initializer_list<std::string_view>>
  [[nodiscard]] static Tensor of_strings(const Range& strings, Integers shape) {
    Tensor tensor = allocate(Memory::cpu(), ElementType::kString, shape);
    tensor.write_strings(strings);
    return tensor;
  }

  template <std::ranges::sized_range Range = std::initializer_list<std::string_view>>
  [[nodiscard]] static Tensor of_strings(const Range& strings) {
    return of_strings(strings, {std::ranges::ssize(strings)});
  }

  /// Uses the caller's host memory with no copy; const elements make it an input only. The memory
  /// must stay until the tensor, its reshapes and every binding that holds one are gone.
  template <ElementRange Range>
    requires std::ranges::borrowed_range<Range>
  [[nodiscard]] static Tensor wrap(Range&& elements, Integers shape) {
    return wrap_span(std::span(std::forward<Range>(elements)), shape, nullptr);
  }

  /// Takes over a vector with no copy, and frees it after the tensor's last user.
  template <Element T>
    requires(!std::same_as<T, bool>)
  [[nodiscard]] static Tensor wrap(std::vector<T>&& elements, Integers shape) {
    const auto owner = std::make_shared<std::vector<T>>(std::move(elements));
    try {
      return wrap_span(std::span(*owner), shape, owner);
    } catch (...) {
      elements = std::move(*owner);  // A refused call changes nothing.
      throw;
    }
  }

  /// Uses `bytes` bytes at `data` in any memory. `owner`, if any, is let go after the last user.
  [[nodiscard]] static Tensor wrap(const Memory& memory, void* data, std::int64_t bytes,
                                   ElementType type, Integers shape,
                                   Access access = Access::kReadWrite,
                                   std::shared_ptr<const void> owner = nullptr) {
    using Owner = std::shared_ptr<const void>;
    std::unique_ptr<Owner> held;
    void (*let_go)(void*) = nullptr;
    if (owner.use_count() != 0) {
      held = std::make_unique<Owner>(std::move(owner));
      let_go = [](void* context) {
        const std::unique_ptr<Owner> last(static_cast<Owner*>(context));
      };
    }
    auto tensor = detail::make<Tensor>(ortbind_tensor_wrap, memory.handle(), data, bytes,
                                       code(type), shape.data(), shape.size(),
                                       static_cast<std::int32_t>(access), let_go, held.get());
    [[maybe_unused]] const Owner* const now_the_cores = held.release();
    return tensor;
  }

  /// Uses the data of a tensor of the loaded ORT, which must stay as above. Strings are copied.
  [[nodiscard]] static Tensor wrap_native(const OrtValue* value,
                                          Access access = Access::kReadWrite) {
    return detail::make<Tensor>(ortbind_tensor_wrap_native, value,
                                static_cast<std::int32_t>(access));
  }

  /// On success the tensor owns `managed` and calls its deleter.
  [[nodiscard]] static Tensor import_dlpack(DLManagedTensorVersioned* managed) {
    return detail::make<Tensor>(ortbind_tensor_import_dlpack, managed);
  }

  /// The memory lives until the consumer calls the deleter of the result.
  [[nodiscard]] DLManagedTensorVersioned* export_dlpack() const {
    return static_cast<DLManagedTensorVersioned*>(
        detail::get<void*>(ortbind_tensor_export_dlpack, handle()));
  }

  /// Another owner of the same tensor. Nothing is copied.
  [[nodiscard]] Tensor retain() const {  // NOLINT(bugprone-derived-method-shadowing-base-method)
    return detail::make<Tensor>(ortbind_value_retain, handle());
  }

  [[nodiscard]] ElementType type() const { return static_cast<ElementType>(describe().type); }

  [[nodiscard]] Shape shape() const {
    const Facts facts = describe();
    return {facts.shape.begin(), facts.shape.begin() + facts.rank};
  }

  /// The number of elements.
  [[nodiscard]] std::int64_t size() const { return describe().size(); }
  [[nodiscard]] std::int64_t size_bytes() const { return describe().bytes; }
  [[nodiscard]] Memory memory() const { return Memory(describe().memory); }

  /// Canonical, such as "cuda:0", and valid for the life of the process.
  [[nodiscard]] std::string_view memory_name() const { return describe().memory; }

  [[nodiscard]] bool is_host_accessible() const {
    return (describe().flags & ORTBIND_FLAG_HOST_ACCESSIBLE) != 0;
  }

  [[nodiscard]] bool is_read_only() const {
    return (describe().flags & ORTBIND_FLAG_READ_ONLY) != 0;
  }

  /// The host memory itself; an error for device memory. `T` is exactly the tensor's type, or
  /// `std::byte`, and is const for a read-only tensor.
  template <class T>
    requires Element<T> || std::same_as<const T, const std::byte>
  [[nodiscard]] View<T> view() const {
    Tensor owner = retain();
    const Facts facts = owner.describe();
    if (Element<T> && facts.type != code(kElementTypeOf<T>)) {
      throw Error(Code::kTypeMismatch, "cannot view a tensor of " + std::string(name_of(type())) +
                                           " as " + std::string(name_of(kElementTypeOf<T>)));
    }
    if (!std::is_const_v<T> && (facts.flags & ORTBIND_FLAG_READ_ONLY) != 0) {
      throw Error(Code::kInvalidArgument, "the tensor is read-only: view it as a const type");
    }
    auto* data = static_cast<T*>(detail::get<void*>(ortbind_tensor_get_host_data, owner.handle()));
    return {std::move(owner), {data, static_cast<std::size_t>(facts.bytes) / sizeof(T)}};
  }

  /// The device address, for the caller's own kernels, valid while the tensor lives.
  [[nodiscard]] void* device_data() const& {
    return detail::get<void*>(ortbind_tensor_get_device_data, handle());
  }
  void* device_data() const&& = delete;

  /// Replaces all elements.
  template <ElementRange Range>
  void write(const Range& elements) const {
    check(ortbind_tensor_write(handle(), ORTBIND_CONVERSION_VALUE, code(kTypeIn<Range>),
                               std::ranges::data(elements), std::ranges::ssize(elements)));
  }

  template <Element T>
  void write(std::initializer_list<T> elements) const {
    write(std::span(elements));
  }

  void write_bytes(std::span<const std::byte> bytes) const {
    check(ortbind_tensor_write(handle(), ORTBIND_CONVERSION_BYTES, 0, bytes.data(),
                               std::ssize(bytes)));
  }

  template <std::ranges::input_range Range = std::initializer_list<std::string_view>>
  void write_strings(const Range& strings) const {
    std::string joined;
    std::vector<std::int64_t> lengths;
    for (const auto& string : strings) {
      const std::string_view text = string;
      joined += text;
      lengths.push_back(std::ssize(text));
    }
    check(
        ortbind_tensor_write_strings(handle(), joined.data(), lengths.data(), std::ssize(lengths)));
  }

  /// Fills `target`, which has the tensor's size.
  template <ElementRange Range>
  void read(Range&& target) const {
    read_from(kWhole, std::span(std::forward<Range>(target)));
  }

  /// Fills `target` from the flat index `first`. No other element leaves the device.
  template <ElementRange Range>
  void read(Range&& target, std::int64_t first) const {
    read_from(checked_index(first), std::span(std::forward<Range>(target)));
  }

  void read_bytes(std::span<std::byte> target) const {
    check(ortbind_tensor_read(handle(), kWhole, ORTBIND_CONVERSION_BYTES, 0, target.data(),
                              std::ssize(target)));
  }

  template <Element T>
  [[nodiscard]] std::vector<T> to_vector() const {
    return vector_from<T>(kWhole, size());
  }

  /// `count` elements from the flat index `first`. No others leave the device.
  template <Element T>
  [[nodiscard]] std::vector<T> to_vector(std::int64_t first, std::int64_t count) const {
    // Checked here too, since the vector is allocated before the core sees the count.
    if (const std::int64_t all = size(); count < 0 || count > all) {
      throw Error(Code::kShapeMismatch, "cannot read " + std::to_string(count) +
                                            " elements of a tensor of " + std::to_string(all));
    }
    return vector_from<T>(checked_index(first), count);
  }

  /// The only element.
  template <Element T>
  [[nodiscard]] T item() const {
    T element{};
    read(std::span(&element, 1));
    return element;
  }

  [[nodiscard]] std::vector<std::byte> to_bytes() const {
    std::vector<std::byte> bytes(static_cast<std::size_t>(size_bytes()));
    read_bytes(bytes);
    return bytes;
  }

  [[nodiscard]] std::vector<std::string> to_strings() const {
    return detail::get_strings(ortbind_tensor_read_strings, handle());
  }

  /// Between any two memories. The types and shapes must be equal.
  void copy_to(const Tensor& target) const {
    check(ortbind_tensor_copy(handle(), target.handle()));
  }

  /// A new tensor in `memory` with the same contents.
  [[nodiscard]] Tensor clone(const Memory& memory) const {
    return detail::make<Tensor>(ortbind_tensor_clone, handle(), memory.handle());
  }

  /// The same memory under another shape, with no copy. One dimension may be -1.
  [[nodiscard]] Tensor reshape(Integers shape) const {
    return detail::make<Tensor>(ortbind_tensor_reshape, handle(), shape.data(), shape.size());
  }

  /// A copy of [start, end) along `axis`, in the same memory.
  [[nodiscard]] Tensor slice(std::int64_t axis, std::int64_t start, std::int64_t end) const {
    return detail::make<Tensor>(ortbind_tensor_slice, handle(), axis, start, end);
  }

 private:
  static constexpr std::int64_t kWhole = -1;

  template <class Range>
  static constexpr ElementType kTypeIn = kElementTypeOf<std::ranges::range_value_t<Range>>;

  struct Facts {
    std::int32_t type = 0;
    std::int32_t flags = 0;
    std::int64_t rank = 0;
    std::int64_t bytes = 0;
    const char* memory = nullptr;
    std::array<std::int64_t, ORTBIND_MAX_RANK> shape{};

    // Unsigned, because the dimensions before a 0 may overflow.
    [[nodiscard]] std::int64_t size() const {
      std::uint64_t count = 1;
      for (const std::int64_t extent : std::span(shape).first(static_cast<std::size_t>(rank))) {
        count *= static_cast<std::uint64_t>(extent);
      }
      return static_cast<std::int64_t>(count);
    }
  };

  static constexpr std::int32_t code(ElementType type) { return static_cast<std::int32_t>(type); }

  // The C ABI would take -1 as "the whole tensor".
  static std::int64_t checked_index(std::int64_t first) {
    if (first < 0) {
      throw Error(Code::kInvalidArgument, "cannot read from index " + std::to_string(first));
    }
    return first;
  }

  template <class T, std::size_t Extent>
  static Tensor wrap_span(std::span<T, Extent> elements, Integers shape,
                          std::shared_ptr<const void> owner) {
    // kReadOnly keeps it from being written.
    void* data = const_cast<std::remove_const_t<T>*>(elements.data());
    return wrap(Memory::cpu(), data, static_cast<std::int64_t>(elements.size_bytes()),
                kElementTypeOf<T>, shape,
                std::is_const_v<T> ? Access::kReadOnly : Access::kReadWrite, std::move(owner));
  }

  [[nodiscard]] Facts describe() const {
    Facts facts;
    check(ortbind_tensor_describe(handle(), &facts.type, facts.shape.data(), &facts.rank,
                                  &facts.bytes, &facts.flags, &facts.memory));
    return facts;
  }

  template <class T, std::size_t Extent>
  void read_from(std::int64_t first, std::span<T, Extent> target) const {
    static_assert(!std::is_const_v<T>, "read needs a writable range that outlives the call");
    check(ortbind_tensor_read(handle(), first, ORTBIND_CONVERSION_VALUE, code(kElementTypeOf<T>),
                              target.data(), std::ssize(target)));
  }

  template <class T>
  [[nodiscard]] std::vector<T> vector_from(std::int64_t first, std::int64_t count) const {
    if constexpr (std::same_as<T, bool>) {  // std::vector<bool> is not an array of bool.
      std::vector<std::uint8_t> bytes(static_cast<std::size_t>(count));
      check(ortbind_tensor_read(handle(), first, ORTBIND_CONVERSION_VALUE, ORTBIND_TYPE_BOOL,
                                bytes.data(), count));
      return std::vector<bool>(bytes.begin(), bytes.end());
    } else {
      std::vector<T> elements(static_cast<std::size_t>(count));
      read_from(first, std::span(elements));
      return elements;
    }
  }
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_TENSOR_HPP
