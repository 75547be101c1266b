# Gives rdmakafka::rdmakafka and rdmakafka::rdmakafka_static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(OpenSSL COMPONENTS Crypto)
find_dependency(ZLIB)
include(${CMAKE_CURRENT_LIST_DIR}/rdmakafka-targets.cmake)
