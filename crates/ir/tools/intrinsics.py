"""Generates `src/intrinsic/generic.txt` and `target.txt` by querying the shared library of each LLVM version.

    python3 tools/intrinsics.py 22=/usr/lib/llvm-22/lib/libLLVM.so 23=$(rustc --print sysroot)/lib/libLLVM.so.23.*

`src/intrinsic/mod.rs` describes the table format, and the verifier's `signature.rs` the type patterns. The script calls
C++ functions of the libraries, so it needs x86-64 Linux, and a new LLVM version needs an entry in `DESCRIPTOR_KINDS`.
"""

import ctypes
import os
import pathlib
import re
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

POINTER = ctypes.c_void_p
SIMPLE_KINDS = "void ... mmx token metadata half bfloat float double fp128 integer vector pointer struct"
# The enumerators of `IITDescriptor::IITDescriptorKind`, in order.
DESCRIPTOR_KINDS: dict[int, list[str]] = {
    22: f"{SIMPLE_KINDS} overload wide narrow part lanes pointers element halves quarters bits "
    "x86_amx ppc_fp128 aarch64.svcount".split(),
    23: f"{SIMPLE_KINDS} x86_amx ppc_fp128 aarch64.svcount wasm.externref wasm.funcref "
    "overload same wide narrow part lanes element halves quarters bits pointers".split(),
}
OVERLOADS_22 = {0: "any:any", 1: "any:int", 2: "any:float", 3: "vector:any", 4: "scalar:ptr"}
MEMORY_LOCATIONS = ["argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1", "other"]
ACCESS_KINDS = ["none", "read", "write", "readwrite"]


class StringRef(ctypes.Structure):
    _fields_ = [("data", POINTER), ("length", ctypes.c_size_t)]


@dataclass
class Intrinsic:
    is_target: bool
    results: list[str]
    params: list[str]
    attributes: str = ""

    def format_signature(self) -> str:
        return f"{','.join(self.results)}<-{','.join(self.params)}"


class Llvm:
    def __init__(self, version: int, path: str) -> None:
        self.version = version
        self.library = ctypes.CDLL(path, mode=os.RTLD_LOCAL | os.RTLD_DEEPBIND)
        self.context = self.call("LLVMContextCreate", POINTER)

    def call(self, name: str, result_type: Any, *arguments: Any) -> Any:
        function = getattr(self.library, name)
        function.restype = result_type
        result = function(*arguments)
        return POINTER(result) if result_type is POINTER else result

    def read_intrinsics(self) -> dict[str, Intrinsic]:
        intrinsics: dict[str, Intrinsic] = {}
        # The last target's last intrinsic: the libraries do not export the count.
        while "xcore.zext" not in intrinsics:
            number = len(intrinsics) + 1
            name = self.call("_ZN4llvm9Intrinsic11getBaseNameEj", StringRef, number)
            descriptors, overloads = self.read_descriptors(number), []
            result, params = self.decode_type(descriptors, overloads), []
            while descriptors:
                params += self.decode_type(descriptors, overloads)
            intrinsic = Intrinsic(self.call("_ZN4llvm9Intrinsic17isTargetIntrinsicEj", ctypes.c_bool, number), result, params)
            self.add_attributes(intrinsic, number, overloads)
            intrinsics[ctypes.string_at(name.data, name.length).decode().removeprefix("llvm.")] = intrinsic
        return intrinsics

    def read_descriptors(self, number: int) -> list[tuple[int, int, int]]:
        vector = ctypes.create_string_buffer(16 + 12 * 256)
        struct.pack_into("<QII", vector, 0, ctypes.addressof(vector) + 16, 0, 256)
        returned = [] if self.version == 22 else [ctypes.create_string_buffer(64)]
        symbol = "_ZN4llvm9Intrinsic28getIntrinsicInfoTableEntriesEjRNS_15SmallVectorImplINS0_13IITDescriptorEEE"
        self.call(symbol, None, *returned, number, vector)
        count = struct.unpack_from("<I", vector, 8)[0]
        return [struct.unpack_from("<IIB", vector, 16 + 12 * index) for index in range(count)]

    def decode_type(self, descriptors: list[tuple[int, int, int]], overloads: list[str]) -> list[str]:
        """Takes one type from `descriptors`, and returns its pattern, or a pattern for each field of a struct."""
        code, value, is_scalable = descriptors.pop(0)
        is_22 = self.version == 22
        index = value >> 3 if is_22 else value & 0xFF
        match kind := DESCRIPTOR_KINDS[self.version][code]:
            case "void":
                return []
            case "struct":
                return [field for _ in range(value) for field in self.decode_type(descriptors, overloads)]
            case "mmx":
                return ["<1 x i64>"]
            case "integer":
                return [f"i{value}"]
            case "pointer":
                return [f"ptr addrspace({value})" if value else "ptr"]
            case "vector":
                return [f"<{'vscale x ' * is_scalable}{value} x {self.decode_type(descriptors, overloads)[0]}>"]
            case "overload" if is_22 and value & 7 == 7:
                return [f"same:{index}"]
            case "overload":
                shape, element = ["any", "vector", "scalar"][value >> 12], ["any", "int", "float", "ptr"][value >> 8 & 3]
                overloads.append(OVERLOADS_22[value & 7] if is_22 else f"{shape}:{element}")
                return [overloads[-1]]
            case "pointers":
                overloads.append("vector:ptr")
                return [f"pointers:{value & 0xFFFF if is_22 else value >> 16}"]
            case "part":
                return [f"part:{value & 0xFFFF}:{value >> 16}"]
            case "lanes":
                return [f"lanes:{index}:{self.decode_type(descriptors, overloads)[0]}"]
            case "same" | "wide" | "narrow" | "element" | "halves" | "quarters" | "bits":
                return [f"{kind}:{index}"]
            case _:
                return [f'target("{kind}")' if "." in kind.strip(".") else kind]

    def make_overload_type(self, pattern: str) -> POINTER:
        shape, element = pattern.split(":")
        if element == "ptr":
            scalar = self.call("LLVMPointerTypeInContext", POINTER, self.context, 0)
        else:
            scalar = self.call(f"LLVM{'Float' if element == 'float' else 'Int32'}TypeInContext", POINTER, self.context)
        # 840 lanes divide into any number of parts up to 8.
        return scalar if shape == "scalar" else self.call("LLVMVectorType", POINTER, scalar, 840)

    def add_attributes(self, intrinsic: Intrinsic, number: int, overloads: list[str]) -> None:
        module = self.call("LLVMModuleCreateWithNameInContext", POINTER, b"", self.context)
        types = (POINTER * len(overloads))(*map(self.make_overload_type, overloads))
        self.call("LLVMGetIntrinsicDeclaration", POINTER, module, number, types, ctypes.c_size_t(len(types)))
        text = self.call("LLVMPrintModuleToString", ctypes.c_char_p, module).decode()
        self.call("LLVMDisposeModule", None, module)
        result, params = re.search(r"declare (.*) @[^(]+\((.*)\)", text).groups()
        params = re.split(r", (?![^(]*\))", params) if params else []
        for index, param in enumerate(params):
            if "immarg" in param:
                bounds = re.search(r"range\(i\d+ (-?\d+), (-?\d+)\)", param)
                intrinsic.params[index] += f"#{bounds[1]}..{bounds[2]}" if bounds else "#"
        group = re.search(r"attributes #0 = \{ (.*) \}", text)
        sets = [re.sub(r"memory\((.*?)\)", encode_memory, group[1] if group else ""), result, *params]
        intrinsic.attributes = "|".join(" ".join(self.filter_attributes(text)) for text in sets)

    def filter_attributes(self, text: str) -> Iterator[str]:
        """Yields the attributes in `text` that the table keeps: flags, `memory` and `captures(none)`."""
        for word in re.sub(r"range\(.*?\)|align \d+", "", text).split():
            kind = self.call("LLVMGetEnumAttributeKindForName", ctypes.c_uint, word.encode(), ctypes.c_size_t(len(word)))
            if kind and word != "immarg" or word == "captures(none)" or word.startswith("memory="):
                yield word

    def parse_in_child(self, text: str) -> str | None:
        """Returns the module as LLVM prints it after its upgrades, or `None` if LLVM rejects it or crashes."""
        output = os.memfd_create("output")
        if not (child := os.fork()):
            os.close(2)
            data, module, message = text.encode(), POINTER(), ctypes.c_char_p()
            buffer = self.call("LLVMCreateMemoryBufferWithMemoryRangeCopy", POINTER, data, ctypes.c_size_t(len(data)), b"")
            if self.call("LLVMParseIRInContext", ctypes.c_int, self.context, buffer, ctypes.byref(module), ctypes.byref(message)):
                os._exit(1)
            if "define" in text and self.call("LLVMVerifyModule", ctypes.c_int, module, 2, ctypes.byref(message)):
                os._exit(1)
            os.write(output, self.call("LLVMPrintModuleToString", ctypes.c_char_p, module))
            os._exit(0)
        status = os.waitpid(child, 0)[1]
        os.lseek(output, 0, os.SEEK_SET)
        with os.fdopen(output) as printed:
            return None if status else printed.read()

    def find_upgraded(self, candidates: list[tuple[str, Intrinsic]]) -> Iterator[tuple[str, Intrinsic]]:
        """Yields the candidates, which have distinct names, whose outdated signature LLVM upgrades."""
        declarations = [f"declare {format_call(name, candidate, '')}\n" for name, candidate in candidates]
        printed = self.parse_in_child("".join(declarations))
        if printed is None and len(candidates) > 1:
            yield from self.find_upgraded(candidates[: len(candidates) // 2])
            yield from self.find_upgraded(candidates[len(candidates) // 2 :])
            return
        unchanged = set((printed or "").splitlines(keepends=True))
        for declaration, (name, candidate) in zip(declarations, candidates):
            caller = f"define void @f() {{\ncall {format_call(name, candidate, ' zeroinitializer')}\nret void\n}}"
            if declaration not in unchanged and self.parse_in_child(declaration + caller):
                yield name, candidate


def encode_memory(match: re.Match[str]) -> str:
    """`memory=N`, with the bits of `AttrForm::Memory`."""
    accesses = dict.fromkeys(MEMORY_LOCATIONS, 0)
    for *key, access in (item.split(": ") for item in match[1].split(", ")):
        accesses |= {location: ACCESS_KINDS.index(access) for location in accesses if location.startswith("".join(key))}
    return f"memory={sum(access << 2 * index for index, access in enumerate(accesses.values()))}"


def format_call(name: str, intrinsic: Intrinsic, argument: str) -> str:
    results = intrinsic.results
    result = "void" if not results else results[0] if len(results) == 1 else f"{{ {', '.join(results)} }}"
    return f"{result} @llvm.{name}({', '.join(param.split('#')[0] + argument for param in intrinsic.params)})"


def is_probeable(intrinsic: Intrinsic) -> bool:
    """Whether it is a target intrinsic that `format_call` can write a call of."""
    return intrinsic.is_target and not re.search(r":|\.\.\.|metadata|token", intrinsic.format_signature())


def make_outdated_signatures(intrinsic: Intrinsic) -> list[Intrinsic]:
    """The signatures that earlier versions may have given a target intrinsic, by the usual kinds of change."""
    results, params = intrinsic.results, intrinsic.params

    def substitute(pattern: str, replacement: Any, patterns: list[str]) -> list[str]:
        return [re.sub(pattern, replacement, item) for item in patterns]

    def pack_into_i32(match: re.Match[str]) -> str:
        return f"<{int(match[1]) // (4 if match[2] == 'i8' else 2)} x i32>"

    def convert_to_mask(match: re.Match[str]) -> str:
        return f"i{max(int(match[1]), 8)}"

    everywhere = [("bfloat", "i16"), ("<2 x i1>", "<4 x i1>"), (r"<(\d+) x i1>", convert_to_mask), (r"addrspace\(7\)", "addrspace(3)")]
    in_params = [("^i8#", "i32#"), ("^i32#", "i8#"), ("^i32#", "i64#"), ("<2 x i64>", "<4 x float>"), (r"<(\d+) x (i8|i16|bfloat)>", pack_into_i32)]
    in_params += [(r"<\d+ x i(32|64)>", results[0])] if results else []
    candidates = [(substitute(*rule, results), substitute(*rule, params)) for rule in everywhere]
    candidates += [(results, substitute(*rule, params)) for rule in in_params]
    candidates += [(results, params[:-count]) for count in (1, 2)] + [(results, params + params[-1:])]
    return [Intrinsic(True, *candidate) for candidate in candidates if candidate != (results, params)]


def main() -> None:
    # For each name: the intrinsic of the newest version that has it, and the versions that accept each signature.
    newest: dict[str, Intrinsic] = {}
    signatures: dict[str, dict[tuple[str, str], list[int]]] = {}
    for version, path in (argument.split("=", 1) for argument in sys.argv[1:]):
        llvm = Llvm(int(version), path)
        intrinsics = llvm.read_intrinsics()
        outdated = {name: make_outdated_signatures(it) for name, it in intrinsics.items() if is_probeable(it)}
        for name, earlier in newest.items():
            is_changed = name not in intrinsics or intrinsics[name].format_signature() != earlier.format_signature()
            if is_changed and is_probeable(earlier):
                outdated.setdefault(name, []).append(earlier)
        for name, intrinsic in intrinsics.items():
            signatures.setdefault(name, {}).setdefault(("=", intrinsic.format_signature()), []).append(llvm.version)
        for index in range(max(map(len, outdated.values()))):
            batch = [(name, candidates[index]) for name, candidates in outdated.items() if index < len(candidates)]
            for name, candidate in llvm.find_upgraded(batch):
                signatures[name].setdefault(("~", candidate.format_signature()), []).append(llvm.version)
        newest |= intrinsics
    for table, is_target in (("generic", False), ("target", True)):
        definitions: dict[str, int] = {}
        rows: list[str] = []
        for name in sorted(name for name, intrinsic in newest.items() if intrinsic.is_target == is_target):
            row = [name, str(definitions.setdefault(newest[name].attributes, len(definitions)))]
            for (mark, signature), versions in sorted(signatures[name].items(), key=lambda item: item[0][0]):
                is_universal = len(set(versions)) == len(sys.argv) - 1
                prefix = "" if is_universal else "+".join(map(str, sorted(set(versions))))
                row.append(f"{prefix}{mark}{definitions.setdefault(signature, len(definitions))}")
            rows.append(" ".join(row))
        path = pathlib.Path(__file__).parent.parent / "src" / "intrinsic" / f"{table}.txt"
        path.write_text("\n".join([*rows, "", *definitions, ""]))


main()
