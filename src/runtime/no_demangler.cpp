// The C++ runtime inside the library would bring a demangler of 100 kB, only to name the type of an
// exception that ends the process. With this in its place, that name is printed as it is mangled.
#include <cstddef>

#if defined(_LIBCPP_VERSION) && !defined(__APPLE__)
extern "C" char* __cxa_demangle(const char* /*name*/, char* /*buffer*/, std::size_t* /*length*/,
                                int* status) {
  constexpr int kNotAValidName = -2;
  if (status != nullptr) {
    *status = kNotAValidName;
  }
  return nullptr;
}
#endif
