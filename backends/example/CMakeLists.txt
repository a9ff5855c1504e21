# A backend that is built outside irgate's tree, against an installed irgate:
#
#   cmake -S backends/example -B example-build -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build example-build
#   irgate run model.mlir --backend plugin:path=example-build/libexample.so
cmake_minimum_required(VERSION 3.22)
project(irgate_example LANGUAGES C)

find_package(irgate REQUIRED)

add_library(example MODULE example.c)
target_link_libraries(example PRIVATE irgate::backend)
set_target_properties(example PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
