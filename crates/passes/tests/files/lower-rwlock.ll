; passes: lower-pthread-locks
target triple = "arm64-apple-macosx14.0.0"

define i32 @shared(ptr %lock) {
entry:
  %read = call i32 @"\01_pthread_rwlock_rdlock"(ptr %lock)
  %again = call i32 @"\01_pthread_rwlock_tryrdlock"(ptr %lock)
  %write = call i32 @"\01_pthread_rwlock_trywrlock"(ptr %lock)
  %leave = call i32 @"\01_pthread_rwlock_unlock"(ptr %lock)
  ret i32 %write
}

declare i32 @"\01_pthread_rwlock_rdlock"(ptr)
declare i32 @"\01_pthread_rwlock_tryrdlock"(ptr)
declare i32 @"\01_pthread_rwlock_trywrlock"(ptr)
declare i32 @"\01_pthread_rwlock_unlock"(ptr)
