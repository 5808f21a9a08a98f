# ortbind_warnings: the warnings that our own code is held to. Link it privately.

option(ORTBIND_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

add_library(ortbind_warnings INTERFACE)
if(MSVC)
  target_compile_options(ortbind_warnings INTERFACE /W4 $<$<BOOL:${ORTBIND_WARNINGS_AS_ERRORS}>:/WX>)
else()
  target_compile_options(
    ortbind_warnings
    INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
              -Wimplicit-fallthrough -Wno-missing-field-initializers
              $<$<COMPILE_LANGUAGE:CXX>:-Wnon-virtual-dtor -Woverloaded-virtual>
              $<$<BOOL:${ORTBIND_WARNINGS_AS_ERRORS}>:-Werror>)
  # GCC 12 reports overlaps that are not there in its own std::string.
  target_compile_options(ortbind_warnings INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
endif()
