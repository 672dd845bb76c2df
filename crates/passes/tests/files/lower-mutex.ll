; passes: lower-pthread-locks
define i32 @guarded(ptr %mutex, ptr %ready, ptr %deadline) {
entry:
  %init = call i32 @pthread_mutex_init(ptr %mutex, ptr null)
  %new = call i32 @pthread_cond_init(ptr %ready, ptr null)
  %lock = call i32 @pthread_mutex_lock(ptr %mutex)
  %try = call i32 @pthread_mutex_trylock(ptr %mutex)
  %wait = call i32 @pthread_cond_wait(ptr %ready, ptr %mutex)
  %timed = call i32 @pthread_cond_timedwait(ptr %ready, ptr %mutex, ptr %deadline)
  %signal = call i32 @pthread_cond_signal(ptr %ready)
  %unlock = call i32 @pthread_mutex_unlock(ptr %mutex)
  %destroy = call i32 @pthread_mutex_destroy(ptr %mutex)
  ret i32 %destroy
}

declare i32 @pthread_mutex_init(ptr, ptr)
declare i32 @pthread_mutex_lock(ptr)
declare i32 @pthread_mutex_trylock(ptr)
declare i32 @pthread_mutex_unlock(ptr)
declare i32 @pthread_mutex_destroy(ptr)
declare i32 @pthread_cond_init(ptr, ptr)
declare i32 @pthread_cond_wait(ptr, ptr)
declare i32 @pthread_cond_timedwait(ptr, ptr, ptr)
declare i32 @pthread_cond_signal(ptr)
