cmake_minimum_required(VERSION 3.16)
project(rkt C)

option(RKT_CHECKS "Treat warnings as errors, and build the tests under ASan and UBSan" OFF)
option(RKT_TESTS "Build the tests, without those sanitizers" OFF)
set(RKT_JAVA_HOME "" CACHE PATH "The JDK to build the JNI library against; empty builds none")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -fstack-protector-strong)

if(RKT_CHECKS)
  add_compile_options(-Werror -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# Only the headers are needed: the libraries themselves are loaded at run time.
include(CheckIncludeFile)
foreach(header infiniband/verbs.h rdma/rdma_cma.h rdma/fabric.h)
  string(MAKE_C_IDENTIFIER "HAVE_${header}" found)
  check_include_file(${header} ${found})
  if(NOT ${found})
    unset(${found} CACHE)
    message(FATAL_ERROR "${header} is missing. Install libibverbs-dev, librdmacm-dev and "
      "libfabric-dev (Debian, Ubuntu) or rdma-core-devel and libfabric-devel (Red Hat).")
  endif()
endforeach()

find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS src/main/c/core/*.c src/main/c/verbs/*.c src/main/c/fabric/*.c)
add_library(rkt STATIC ${sources})
target_include_directories(rkt PUBLIC src/main/c/include PRIVATE src/main/c)
target_link_libraries(rkt PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# libfabric 2 deprecates wait sets, but they are the only way to sleep that also works in 1.17.
set_source_files_properties(src/main/c/fabric/domain.c src/main/c/fabric/queues.c
  PROPERTIES COMPILE_OPTIONS -Wno-deprecated-declarations)

if(RKT_JAVA_HOME)
  add_library(rdmakafka_jni SHARED src/main/c/jni/native.c)
  target_include_directories(rdmakafka_jni SYSTEM PRIVATE
    ${RKT_JAVA_HOME}/include ${RKT_JAVA_HOME}/include/linux)
  target_link_libraries(rdmakafka_jni PRIVATE rkt)
  target_link_options(rdmakafka_jni PRIVATE LINKER:-z,relro,-z,now,-z,noexecstack)
  if(NOT RKT_CHECKS)
    target_compile_options(rkt PUBLIC -include ${PROJECT_SOURCE_DIR}/src/main/c/jni/old_glibc.h)
  endif()

  # The Java tests run these, here and in integration-tests.
  add_executable(fabric_peer EXCLUDE_FROM_ALL src/test/c/peer/main.c src/test/c/peer/operations.c)
  target_link_libraries(fabric_peer PRIVATE fabric)
  add_executable(rdm_sender EXCLUDE_FROM_ALL src/test/c/peer/rdm_sender.c)
  target_link_libraries(rdm_sender PRIVATE fabric)
endif()

if(RKT_CHECKS OR RKT_TESTS)
  file(GLOB fake_card CONFIGURE_DEPENDS src/test/c/fake/*.c)
  add_executable(fake_card_test ${fake_card})
  target_include_directories(fake_card_test PRIVATE src/main/c)
  target_link_libraries(fake_card_test PRIVATE rkt cmocka)

  add_executable(rkt_test src/test/c/transport_test.c src/test/c/known_leaks.c)
  target_include_directories(rkt_test PRIVATE src/main/c)
  target_link_libraries(rkt_test PRIVATE rkt cmocka ibverbs)
  set_target_properties(rkt_test PROPERTIES ENABLE_EXPORTS ON)
endif()
