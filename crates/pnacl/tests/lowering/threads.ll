; returns i32 42
; With atomics there may be other threads, so volatiles and thread-locals are lowered in full.
@first = thread_local global i8 1
@second = thread_local global i32 2
@shared = global i32 30
@link = global ptr null

define i32 @_start() {
  %two = load volatile i32, ptr @second
  %one = load i8, ptr @first
  %wide = zext i8 %one to i32
  atomicrmw add ptr @shared, i32 %two monotonic
  atomicrmw umax ptr @shared, i32 40 acq_rel
  fence acquire
  call void asm sideeffect "", "~{memory}"()
  %pair = cmpxchg weak ptr @link, ptr null, ptr @shared release monotonic
  %won = extractvalue { ptr, i1 } %pair, 1
  %more = zext i1 %won to i32
  %at = load atomic ptr, ptr @link acquire, align 4
  %forty = load atomic i32, ptr %at unordered, align 4
  store atomic float 1.0, ptr @shared release, align 4
  %sum = add i32 %forty, %more
  %result = add i32 %sum, %wide
  ret i32 %result
}
