/* The methods of io.rdmakafka.transport.Native. Each only converts arguments and errors. */
#include <jni.h>
#include <stdio.h>

#include "rkt.h"

#define PACKAGE "io/rdmakafka/transport/"
#define STRING "Ljava/lang/String;"
#define BUFFER "Ljava/nio/ByteBuffer;"
#define EXCEPTION "L" PACKAGE "TransportException;"

_Static_assert(sizeof(struct rkt_work) == 40, "WorkBatch.java has this layout");
_Static_assert(sizeof(struct rkt_message) == 32, "GatherBatch.java has this layout");
_Static_assert(sizeof(struct rkt_event) == 48, "EventBatch.java has this layout");

static struct rkt_transport *transport_of(jlong handle) {
    return (struct rkt_transport *)(intptr_t)handle; /* NOLINT(performance-no-int-to-ptr) */
}

static jthrowable to_exception(JNIEnv *env, jobject self, const struct rkt_error *error) {
    jclass type = (*env)->GetObjectClass(env, self);
    jmethodID factory =
        (*env)->GetStaticMethodID(env, type, "exception", "(I" STRING ")" EXCEPTION);
    jstring text = factory != NULL ? (*env)->NewStringUTF(env, error->text) : NULL;
    if (text == NULL) {
        return NULL;
    }
    jthrowable exception = (*env)->CallStaticObjectMethod(env, type, factory, error->cause, text);
    return (*env)->ExceptionCheck(env) ? NULL : exception;
}

static jint check(JNIEnv *env, jobject self, int result, const struct rkt_error *error) {
    jthrowable exception = result < 0 ? to_exception(env, self, error) : NULL;
    if (exception != NULL) {
        (*env)->Throw(env, exception);
    }
    return result;
}

/* Cuts what does not fit. Returns false with an exception pending. */
static jboolean copy_string(JNIEnv *env, jstring string, char *target, size_t size) {
    const char *text = (*env)->GetStringUTFChars(env, string, NULL);
    if (text == NULL) {
        return JNI_FALSE;
    }
    (void)snprintf(target, size, "%s", text);
    (*env)->ReleaseStringUTFChars(env, string, text);
    return JNI_TRUE;
}

static uint32_t int_field(JNIEnv *env, jobject object, const char *name) {
    jfieldID field = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, object), name, "I");
    return (uint32_t)(*env)->GetIntField(env, object, field);
}

static jlong open_transport(JNIEnv *env, jobject self, jint kind, jstring local_ip, jobject given) {
    struct rkt_address local;
    if (!copy_string(env, local_ip, local.ip, sizeof local.ip)) {
        return 0;
    }
    struct rkt_options options = {
        .kind = (enum rkt_kind)kind,
        .local_ip = local.ip,
        .completion_depth = int_field(env, given, "completionDepth"),
        .receive_depth = int_field(env, given, "receiveDepth"),
        .send_depth = int_field(env, given, "sendDepth"),
        .read_depth = int_field(env, given, "readDepth"),
        .retry_count = int_field(env, given, "retryCount"),
        .rnr_delay_us = int_field(env, given, "rnrDelayMicros"),
        .ack_timeout_ms = int_field(env, given, "ackTimeoutMillis"),
        .tcp_keepalive_ms = int_field(env, given, "tcpKeepaliveMillis"),
        .request_timeout_ms = int_field(env, given, "requestTimeoutMillis"),
        .traffic_class = int_field(env, given, "trafficClass"),
    };
    struct rkt_error error;
    struct rkt_transport *transport = rkt_open(&options, &error);
    check(env, self, transport != NULL ? 0 : -1, &error);
    return (jlong)(intptr_t)transport;
}

static void close_transport(JNIEnv *env, jobject self, jlong handle) {
    (void)env, (void)self;
    rkt_close(transport_of(handle));
}

static jobject add_region(JNIEnv *env, jobject self, jlong handle, jint size, jint access,
                          jlongArray names) {
    struct rkt_error error;
    struct rkt_memory memory;
    int id = rkt_add_region(transport_of(handle), (size_t)size, (enum rkt_access)access, &memory,
                            &error);
    if (check(env, self, id, &error) < 0) {
        return NULL;
    }
    const jlong values[] = {id, (jlong)memory.remote_address, memory.remote_key};
    (*env)->SetLongArrayRegion(env, names, 0, 3, values);
    return (*env)->ExceptionCheck(env) ? NULL
                                       : (*env)->NewDirectByteBuffer(env, memory.start, size);
}

static jint borrow_region(JNIEnv *env, jobject self, jlong handle, jobject bytes) {
    struct rkt_error error;
    struct rkt_memory memory;
    int id = rkt_borrow_region(transport_of(handle), (*env)->GetDirectBufferAddress(env, bytes),
                               (size_t)(*env)->GetDirectBufferCapacity(env, bytes), RKT_ACCESS_SEND,
                               &memory, &error);
    return check(env, self, id, &error);
}

static jobject map_memory(JNIEnv *env, jobject self, jint size) {
    (void)self;
    void *start = rkt_map((size_t)size, false);
    return start == NULL ? NULL : (*env)->NewDirectByteBuffer(env, start, size);
}

static void unmap_memory(JNIEnv *env, jobject self, jobject bytes) {
    (void)self;
    rkt_unmap((*env)->GetDirectBufferAddress(env, bytes),
              (size_t)(*env)->GetDirectBufferCapacity(env, bytes));
}

static void remove_region(JNIEnv *env, jobject self, jlong handle, jint region) {
    struct rkt_error error;
    check(env, self, rkt_remove_region(transport_of(handle), (uint32_t)region, &error), &error);
}

static jint listen_on(JNIEnv *env, jobject self, jlong handle, jint port) {
    struct rkt_error error;
    return check(env, self, rkt_listen(transport_of(handle), (uint16_t)port, &error), &error);
}

static jint connect_to(JNIEnv *env, jobject self, jlong handle, jstring ip, jint port,
                       jbyteArray greeting) {
    struct rkt_address peer = {.port = (uint16_t)port};
    if (!copy_string(env, ip, peer.ip, sizeof peer.ip)) {
        return -1;
    }
    jbyte bytes[RKT_GREETING_BYTES];
    jsize size = (*env)->GetArrayLength(env, greeting);
    (*env)->GetByteArrayRegion(env, greeting, 0,
                               size < RKT_GREETING_BYTES ? size : RKT_GREETING_BYTES, bytes);
    struct rkt_error error;
    int id = rkt_connect(transport_of(handle), &peer, bytes, (size_t)size, &error);
    return check(env, self, id, &error);
}

static jint connect_reader(JNIEnv *env, jobject self, jlong handle, jstring ip, jint port,
                           jint timeout_ms, jboolean repeats) {
    struct rkt_address peer = {.port = (uint16_t)port};
    if (!copy_string(env, ip, peer.ip, sizeof peer.ip)) {
        return -1;
    }
    struct rkt_error error;
    int id = rkt_connect_reader(transport_of(handle), &peer, (uint32_t)timeout_ms, repeats, &error);
    return check(env, self, id, &error);
}

_Static_assert(sizeof(struct rkt_details) == 464, "EndpointDetails.java has this layout");

static void details_of(JNIEnv *env, jobject self, jlong handle, jint endpoint, jobject details) {
    struct rkt_error error;
    int result = rkt_details(transport_of(handle), (uint32_t)endpoint,
                             (*env)->GetDirectBufferAddress(env, details), &error);
    check(env, self, result, &error);
}

_Static_assert(sizeof(struct rkt_queue_pair) == 36, "QueuePair.java has this layout");

static jint add_inlet(JNIEnv *env, jobject self, jlong handle, jint type, jint ring, jint qkey,
                      jstring ip, jint port, jint socket_bytes, jstring provider, jobject local) {
    struct rkt_address address;
    char name[128];
    if ((ip != NULL && !copy_string(env, ip, address.ip, sizeof address.ip)) ||
        (provider != NULL && !copy_string(env, provider, name, sizeof name))) {
        return -1;
    }
    struct rkt_inlet inlet = {.type = (enum rkt_inlet_type)type,
                              .ring = ring,
                              .qkey = (uint32_t)qkey,
                              .address = ip != NULL ? address.ip : NULL,
                              .port = (uint16_t)port,
                              .socket_bytes = (uint32_t)socket_bytes,
                              .provider = provider != NULL ? name : NULL};
    struct rkt_error error;
    int id = rkt_add_inlet(transport_of(handle), &inlet, (*env)->GetDirectBufferAddress(env, local),
                           &error);
    return check(env, self, id, &error);
}

static void pair(JNIEnv *env, jobject self, jlong handle, jint endpoint, jobject peer) {
    struct rkt_error error;
    int result = rkt_pair(transport_of(handle), (uint32_t)endpoint,
                          (*env)->GetDirectBufferAddress(env, peer), &error);
    check(env, self, result, &error);
}

static jbyteArray greeting_of(JNIEnv *env, jobject self, jlong handle, jint endpoint) {
    struct rkt_error error;
    uint8_t bytes[RKT_GREETING_BYTES];
    int result = rkt_greeting(transport_of(handle), (uint32_t)endpoint, bytes, &error);
    jbyteArray array =
        check(env, self, result, &error) < 0 ? NULL : (*env)->NewByteArray(env, sizeof bytes);
    if (array != NULL) {
        (*env)->SetByteArrayRegion(env, array, 0, sizeof bytes, (const jbyte *)bytes);
    }
    return array;
}

static jstring peer_of(JNIEnv *env, jobject self, jlong handle, jint endpoint) {
    struct rkt_error error;
    struct rkt_address peer;
    int result = rkt_peer(transport_of(handle), (uint32_t)endpoint, &peer, &error);
    if (check(env, self, result, &error) < 0) {
        return NULL;
    }
    char text[sizeof peer.ip + 8];
    (void)snprintf(text, sizeof text, "%s %u", peer.ip, peer.port);
    return (*env)->NewStringUTF(env, text);
}

static void accept_request(JNIEnv *env, jobject self, jlong handle, jint endpoint) {
    struct rkt_error error;
    check(env, self, rkt_accept(transport_of(handle), (uint32_t)endpoint, &error), &error);
}

static void reject_request(JNIEnv *env, jobject self, jlong handle, jint endpoint, jstring reason) {
    char text[256];
    if (copy_string(env, reason, text, sizeof text)) {
        struct rkt_error error;
        int result = rkt_reject(transport_of(handle), (uint32_t)endpoint, text, &error);
        check(env, self, result, &error);
    }
}

static void disconnect(JNIEnv *env, jobject self, jlong handle, jint endpoint) {
    struct rkt_error error;
    check(env, self, rkt_disconnect(transport_of(handle), (uint32_t)endpoint, &error), &error);
}

static jthrowable release(JNIEnv *env, jobject self, jlong handle, jint endpoint) {
    struct rkt_error reason;
    struct rkt_error error;
    int result = rkt_release(transport_of(handle), (uint32_t)endpoint, &reason, &error);
    return check(env, self, result, &error) < 0 ? NULL : to_exception(env, self, &reason);
}

static void post(JNIEnv *env, jobject self, jlong handle, jobject work, jint count) {
    struct rkt_error error;
    const struct rkt_work *entries = (*env)->GetDirectBufferAddress(env, work);
    check(env, self, rkt_post(transport_of(handle), entries, (size_t)count, &error), &error);
}

static void send_gathered(JNIEnv *env, jobject self, jlong handle, jint endpoint, jobject messages,
                          jint count) {
    struct rkt_error error;
    const struct rkt_message *entries = (*env)->GetDirectBufferAddress(env, messages);
    int result =
        rkt_send_gathered(transport_of(handle), (uint32_t)endpoint, entries, (size_t)count, &error);
    check(env, self, result, &error);
}

static jint poll_events(JNIEnv *env, jobject self, jlong handle, jobject events, jint capacity) {
    struct rkt_error error;
    struct rkt_event *entries = (*env)->GetDirectBufferAddress(env, events);
    return check(env, self, rkt_poll(transport_of(handle), entries, capacity, &error), &error);
}

static void await(JNIEnv *env, jobject self, jlong handle, jint timeout_ms) {
    struct rkt_error error;
    check(env, self, rkt_wait(transport_of(handle), timeout_ms, &error), &error);
}

static void wake_up(JNIEnv *env, jobject self, jlong handle) {
    (void)env, (void)self;
    rkt_wake(transport_of(handle));
}

static jstring notice_text(JNIEnv *env, jobject self, jint notice) {
    (void)self;
    return (*env)->NewStringUTF(env, rkt_notice_text((uint32_t)notice));
}

static const JNINativeMethod METHODS[] = {
    {"open", "(I" STRING "L" PACKAGE "TransportOptions;)J", open_transport},
    {"close", "(J)V", close_transport},
    {"addRegion", "(JII[J)" BUFFER, add_region},
    {"borrowRegion", "(J" BUFFER ")I", borrow_region},
    {"map", "(I)" BUFFER, map_memory},
    {"unmap", "(" BUFFER ")V", unmap_memory},
    {"removeRegion", "(JI)V", remove_region},
    {"listen", "(JI)I", listen_on},
    {"connect", "(J" STRING "I[B)I", connect_to},
    {"connectReader", "(J" STRING "IIZ)I", connect_reader},
    {"addInlet", "(JIII" STRING "II" STRING BUFFER ")I", add_inlet},
    {"details", "(JI" BUFFER ")V", details_of},
    {"pair", "(JI" BUFFER ")V", pair},
    {"greeting", "(JI)[B", greeting_of},
    {"peer", "(JI)" STRING, peer_of},
    {"accept", "(JI)V", accept_request},
    {"reject", "(JI" STRING ")V", reject_request},
    {"disconnect", "(JI)V", disconnect},
    {"release", "(JI)" EXCEPTION, release},
    {"post", "(J" BUFFER "I)V", post},
    {"sendGathered", "(JI" BUFFER "I)V", send_gathered},
    {"poll", "(J" BUFFER "I)I", poll_events},
    {"await", "(JI)V", await},
    {"wakeUp", "(J)V", wake_up},
    {"noticeText", "(I)" STRING, notice_text},
};

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    (void)reserved;
    JNIEnv *env = NULL;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) != JNI_OK) {
        return JNI_ERR;
    }
    jclass native = (*env)->FindClass(env, PACKAGE "Native");
    if (native == NULL ||
        (*env)->RegisterNatives(env, native, METHODS, sizeof METHODS / sizeof *METHODS) != JNI_OK) {
        return JNI_ERR;
    }
    return JNI_VERSION_10;
}
