/* Preloaded under ThreadSanitizer, this tells it of the order that GLib's locks and reference
 * counts give. GLib is not instrumented and locks with futexes of its own, so otherwise every
 * correctly locked access would be reported. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

/* Declares `real`, the library's own function. */
#define REAL(name)                                                                                 \
    static typeof(name) *_Atomic found;                                                            \
    if (!found)                                                                                    \
        found = (typeof(name) *)dlsym(RTLD_NEXT, #name);                                           \
    typeof(name) *real = found

void g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock);
    real(mutex);
    __tsan_acquire(mutex);
}

gboolean g_mutex_trylock(GMutex *mutex)
{
    REAL(g_mutex_trylock);
    gboolean locked = real(mutex);
    if (locked)
        __tsan_acquire(mutex);
    return locked;
}

void g_mutex_unlock(GMutex *mutex)
{
    REAL(g_mutex_unlock);
    __tsan_release(mutex);
    real(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    REAL(g_cond_wait);
    __tsan_release(mutex);
    real(cond, mutex);
    __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    REAL(g_cond_wait_until);
    __tsan_release(mutex);
    gboolean signalled = real(cond, mutex, end_time);
    __tsan_acquire(mutex);
    return signalled;
}

gboolean(g_once_init_enter)(volatile void *location)
{
    REAL(g_once_init_enter);
    gboolean first = real(location);
    __tsan_acquire((void *)location);
    return first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    REAL(g_once_init_leave);
    __tsan_release((void *)location);
    real(location, result);
}

typedef struct {
    GOnce *once;
    GThreadFunc func;
    gpointer arg;
} OnceCall;

static gpointer call_and_release(gpointer data)
{
    OnceCall *call = data;
    gpointer result = call->func(call->arg);
    __tsan_release((void *)&call->once->status);
    return result;
}

gpointer g_once_impl(GOnce *once, GThreadFunc func, gpointer arg)
{
    REAL(g_once_impl);
    gpointer result = real(once, call_and_release, &(OnceCall){once, func, arg});
    __tsan_acquire((void *)&once->status);
    return result;
}

static thread_local GDestroyNotify clear_box;

static void acquire_and_clear(gpointer box)
{
    __tsan_acquire(box);
    if (clear_box)
        clear_box(box);
}

void g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
    REAL(g_atomic_rc_box_release_full);
    __tsan_release(mem_block);
    clear_box = clear_func;
    real(mem_block, acquire_and_clear);
}

gboolean g_atomic_ref_count_dec(gatomicrefcount *arc)
{
    REAL(g_atomic_ref_count_dec);
    __tsan_release(arc);
    gboolean last = real(arc);
    if (last)
        __tsan_acquire(arc);
    return last;
}

void gst_mini_object_unref(GstMiniObject *mini_object)
{
    REAL(gst_mini_object_unref);
    __tsan_release(mini_object);
    __tsan_acquire(mini_object);
    real(mini_object);
}
