cmake_minimum_required(VERSION 3.16)
project(rdmakafka VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "Sends records over RDMA to Kafka, through the Kafka Connect connector")

option(RDMAKAFKA_EXAMPLES "Build the examples" OFF)
option(RDMAKAFKA_TESTS "Build the tests, with warnings as errors" OFF)
option(RDMAKAFKA_FUZZ "Build the fuzzer, which needs Clang" OFF)
option(RDMAKAFKA_LOAD "Build the load generator of the end-to-end tests" OFF)
option(RDMAKAFKA_BENCH "Build the benchmark's sender, which needs librdkafka" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)
add_subdirectory(../../native rkt EXCLUDE_FROM_ALL)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -fstack-protector-strong
  $<$<BOOL:${RDMAKAFKA_TESTS}>:-Werror>)
set(dependencies OpenSSL::Crypto ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(objects OBJECT ${sources})
target_compile_definitions(objects PRIVATE RDMAKAFKA_VERSION="${PROJECT_VERSION}")
target_include_directories(objects PUBLIC include src)
target_link_libraries(objects PUBLIC rkt ${dependencies})

add_library(rdmakafka SHARED $<TARGET_OBJECTS:objects>)
target_link_libraries(rdmakafka PRIVATE rkt ${dependencies})
target_link_options(rdmakafka PRIVATE LINKER:-z,relro,-z,now,-z,noexecstack)
# Major version 0 has no special meaning here: no release breaks a program.
set_target_properties(rdmakafka PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# One object with all but the API made local, so that no name of ours meets a program's own.
add_custom_command(OUTPUT whole.o
  COMMAND ${CMAKE_LINKER} -r -o whole.o $<TARGET_OBJECTS:objects> $<TARGET_FILE:rkt>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden whole.o
  DEPENDS objects rkt $<TARGET_OBJECTS:objects>
  COMMAND_EXPAND_LISTS)
add_library(rdmakafka_static STATIC whole.o)
target_link_libraries(rdmakafka_static PRIVATE ${dependencies})
set_target_properties(rdmakafka_static PROPERTIES OUTPUT_NAME rdmakafka LINKER_LANGUAGE C)

foreach(library rdmakafka rdmakafka_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()

include(cmake/install.cmake)

if(RDMAKAFKA_EXAMPLES)
  foreach(example first_record detector pairs)
    add_executable(${example} examples/${example}.c)
    target_link_libraries(${example} PRIVATE rdmakafka)
  endforeach()
endif()

include(cmake/checks.cmake)
