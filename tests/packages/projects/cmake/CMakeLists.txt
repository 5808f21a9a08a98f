# A user's project. It takes ortbind from the git URL ORTBIND_GIT, or else finds an installed one.
cmake_minimum_required(VERSION 3.24)
project(app LANGUAGES CXX)

if(ORTBIND_GIT)
  include(FetchContent)
  FetchContent_Declare(ortbind GIT_REPOSITORY "${ORTBIND_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(ortbind)
else()
  find_package(ortbind 1.0 REQUIRED)
endif()

add_executable(app main.cpp)
target_compile_features(app PRIVATE cxx_std_20)
target_link_libraries(app PRIVATE ortbind::ortbind)
install(TARGETS app)
