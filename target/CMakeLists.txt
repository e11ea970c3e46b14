# The sampler, for a firmware's build: add_subdirectory(), then link scfw::sampler.
cmake_minimum_required(VERSION 3.16)
project(scfw_sampler LANGUAGES C)

# A port for another architecture compiles to nothing, and the linker takes only what is used.
file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(scfw_sampler STATIC ${sources})
add_library(scfw::sampler ALIAS scfw_sampler)
target_include_directories(scfw_sampler PUBLIC include)
target_compile_features(scfw_sampler PUBLIC c_std_99)
target_compile_options(scfw_sampler PRIVATE
  $<$<C_COMPILER_ID:GNU,Clang>:-ffreestanding -ffunction-sections -fdata-sections>)
