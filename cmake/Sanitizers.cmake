# Instruments every target of this project when ORTBIND_SANITIZE is set.

set(ORTBIND_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(ORTBIND_SANITIZE)
  add_compile_options(-fsanitize=${ORTBIND_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ORTBIND_SANITIZE})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()
