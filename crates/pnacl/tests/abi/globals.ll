$group = comdat any
%unused = type { ptr }
%named = type <{ [1 x i8], [1 x i8] }>

@bytes = internal constant [3 x i8] c"abc", align 16
@listed = internal global [2 x i8] [i8 1, i8 2]
@zeros = internal dso_local global [8 x i8] zeroinitializer
@address = internal global i32 ptrtoint (ptr @_start to i32)
@offset = internal global i32 add (i32 ptrtoint (ptr @bytes to i32), i32 -9)
@pieces = internal global <{ [1 x i8], i32 }> <{ [1 x i8] c"a", i32 ptrtoint (ptr @bytes to i32) }>

@number = internal global i32 0 ; ! flatten-globals: plain bytes
@words = internal global [1 x i32] zeroinitializer ; ! flatten-globals: plain bytes
@unknown = internal global [1 x i8] undef ; ! flatten-globals: plain bytes
@pointers = internal global [2 x ptr] [ptr @missing, ptr @memset] ; ! flatten-globals: plain bytes
@long = internal global i64 ptrtoint (ptr @elsewhere to i64) ; ! flatten-globals: plain bytes
@less = internal global i32 sub (i32 ptrtoint (ptr @bytes to i32), i32 1) ; ! flatten-globals: plain bytes
@one = internal global <{ [1 x i8] }> <{ [1 x i8] c"a" }> ; ! flatten-globals: plain bytes
@loose = internal global { [1 x i8], [1 x i8] } { [1 x i8] c"a", [1 x i8] c"b" } ; ! flatten-globals: plain bytes
@mixed = internal global <{ [1 x i8], i16 }> <{ [1 x i8] c"a", i16 1 }> ; ! flatten-globals: plain bytes
@typed = internal global %named <{ [1 x i8] c"a", [1 x i8] c"b" }> ; ! flatten-globals: plain bytes

@private = private global [1 x i8] c"a" ; ! internalize: `private` linkage
@weak = weak global [1 x i8] c"a" ; ! internalize: `weak` linkage
@exported = global [1 x i8] c"a" ; ! internalize: one external symbol
@hidden = hidden global [1 x i8] c"a" ; ! internalize: one external symbol ; ! internalize: `hidden`
@dll = dllexport global [1 x i8] c"a" ; ! internalize: one external symbol ; ! strip-attributes: `dllexport`
@far = internal addrspace(1) global [1 x i8] c"a" ; ! -: address space 1
@placed = internal global [1 x i8] c"a", section "s" ; ! strip-attributes: `section`
@parted = internal global [1 x i8] c"a", partition "p" ; ! strip-attributes: `partition`
@grouped = internal global [1 x i8] c"a", comdat($group) ; ! strip-attributes: `comdat`
@merged = internal unnamed_addr global [1 x i8] c"a" ; ! strip-attributes: `unnamed_addr`
@own = internal thread_local global [1 x i8] c"a" ; ! expand-tls: `thread_local`
@late = internal externally_initialized global [1 x i8] c"a" ; ! strip-attributes: `externally_initialized`
@noted = internal global [1 x i8] c"a", !note !{} ; ! strip-metadata: `!note`
@elsewhere = external global [1 x i8] ; ! -: definition of `@elsewhere`
@maybe = extern_weak global [1 x i8] ; ! global-cleanup: definition of `@maybe`
@other = internal alias i8, ptr @bytes ; ! resolve-aliases: alias
@chosen = internal ifunc void (), ptr @resolver ; ! -: ifunc
@llvm.used = appending global [1 x ptr] [ptr @bytes], section "llvm.metadata" ; ! global-cleanup: `@llvm.used`
@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer ; ! expand-ctors: `@llvm.global_ctors`

define void @_start() { ret void }
define internal ccc void @plain() { ret void }
declare void @missing() ; ! -: definition of `@missing`
declare void @unused() ; ! strip-dead-prototypes: definition of `@unused`
declare ptr @memset(ptr, i32, i32) ; ! rewrite-library-calls: definition of `@memset`
define internal ptr @resolver() { unreachable } ; ! replace-ptrs-with-ints: `ptr` in a signature
define internal void @collected() gc "shadow-stack" { ret void } ; ! strip-attributes: `gc`
define internal void @aligned() align 4 { ret void } ; ! strip-attributes: `align`
define internal void @prefixed() prefix i8 0 prologue i8 0 { ret void } ; ! -: `prefix` ; ! -: `prologue`
define internal fastcc void @fast() { ret void } ; ! strip-attributes: calling convention
define internal void @promising() #0 { ret void } ; ! strip-attributes: `nounwind`
define internal void @tuned() "cpu"="any" { ret void } ; ! strip-attributes: `cpu`
define internal noundef i32 @result() { ret i32 0 } ; ! strip-attributes: `noundef`
define internal void @parameter(i32 inreg %x) { ret void } ; ! strip-attributes: `inreg`
define internal void @copy(ptr byval(i32) %p) { ret void } ; ! expand-byval: `byval` ; ! replace-ptrs-with-ints: `ptr`

attributes #0 = { nounwind }
!madeup = !{} ; ! strip-metadata: `!madeup`
