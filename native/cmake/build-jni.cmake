# Builds the JNI library for this host, and for each other processor that has a cross compiler.
# Maven runs it: cmake -DJAVA_HOME=... -DHOST=<os.arch> -DBUILD=<target> -DOUTPUT=<folder> -P this
cmake_minimum_required(VERSION 3.16)

# By Java's name for each processor: GCC's name for it, and Debian's packages.
set(amd64_cpu x86_64)
set(amd64_packages "gcc-x86-64-linux-gnu and libc6-dev-amd64-cross")
set(aarch64_cpu aarch64)
set(aarch64_packages "gcc-aarch64-linux-gnu and libc6-dev-arm64-cross")

function(run)
  execute_process(COMMAND ${ARGV} RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "The native library cannot be built. See above.")
  endif()
endfunction()

function(build processor folder)
  run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/.. -B ${folder} -DCMAKE_BUILD_TYPE=Release
    -DRKT_JAVA_HOME=${JAVA_HOME} -DCMAKE_LIBRARY_OUTPUT_DIRECTORY=${folder} ${ARGN})
  run(${CMAKE_COMMAND} --build ${folder} --parallel)
  file(COPY ${folder}/librdmakafka_jni.so DESTINATION ${OUTPUT}/linux-${processor})
  set(platforms ${platforms} linux-${processor} PARENT_SCOPE)
endfunction()

# An earlier build may have had a compiler that this one lacks.
file(GLOB earlier ${OUTPUT}/linux-*)
file(REMOVE_RECURSE ${earlier} ${OUTPUT}/platforms.properties)

build(${HOST} ${BUILD}/cmake)

set(others amd64 aarch64)
list(REMOVE_ITEM others ${HOST})
foreach(processor ${others})
  set(compiler ${${processor}_cpu}-linux-gnu-gcc)
  # A cross compiler can be installed without a C library, or not see the host's RDMA headers.
  file(WRITE ${BUILD}/probe.c "#include <infiniband/verbs.h>\nint main(void) { return 0; }\n")
  execute_process(COMMAND ${compiler} ${BUILD}/probe.c -o ${BUILD}/probe
    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    message(STATUS "[WARNING] This build will not run on linux-${processor}, because ${compiler} "
      "is missing or cannot build a program. To add it, install ${${processor}_packages}.")
  else()
    # CFLAGS and LDFLAGS are meant for the host's compiler.
    unset(ENV{CFLAGS})
    unset(ENV{LDFLAGS})
    build(${processor} ${BUILD}/cmake-${processor} -DCMAKE_SYSTEM_NAME=Linux
      -DCMAKE_SYSTEM_PROCESSOR=${${processor}_cpu} -DCMAKE_C_COMPILER=${compiler})
  endif()
endforeach()

# NativeLibrary's error and the plugin's manifest quote this.
list(JOIN platforms " and " platforms)
file(WRITE ${OUTPUT}/platforms.properties "native.platforms=${platforms}\n")
message(STATUS "The native library is built for ${platforms}.")
