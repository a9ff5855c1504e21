cmake_minimum_required(VERSION 3.22)
project(irgate VERSION 0.2.0 LANGUAGES C)

option(IRGATE_WERROR "Treat warnings as errors" OFF)
set(IRGATE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE IRGATE_VERSION="${PROJECT_VERSION}")
# No contraction: a result must not depend on where the compiler saw a fused multiply-add.
add_compile_options(
  -ffp-contract=off -fno-math-errno
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wundef -Wvla
  -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings
  $<$<BOOL:${IRGATE_WERROR}>:-Werror>)
# It changes no value, and lets loops that compare floats run on vectors.
set(IRGATE_VECTORIZING -fno-trapping-math)
if(IRGATE_SANITIZE)
  add_compile_options(-fsanitize=${IRGATE_SANITIZE} -fno-sanitize-recover=all -g
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${IRGATE_SANITIZE})
endif()
include_directories(harness harness/include .)

include(CTest)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
if(BUILD_TESTING)
  pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET GLOBAL cmocka)
endif()
include(ci/targets.cmake)

add_custom_target(program)  # irgate and its backends, without the tests.
set(harness_folders base tensor ir read import reference kernel net result verdict generate case suite
                    history gate bisect run builds triage fuzz cli)
foreach(folder ${harness_folders})
  add_subdirectory(harness/${folder})
endforeach()
# backends/example is a project of its own.
foreach(folder reference faulty cpu emulator hip adapter iree xla pjrt contract)
  add_subdirectory(backends/${folder})
endforeach()
add_subdirectory(reports)
add_subdirectory(suites)
if(BUILD_TESTING)
  include(ci/all_headers.cmake)
endif()
include(ci/package.cmake)
